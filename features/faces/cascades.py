"""OpenCV's Haar cascades, used in two ways: to propose faces in a whole picture, and to verify one proposal."""

import re
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box
from shotseek.features.classical.grid import resized

WINDOW = 20
"""The side of the face cascades' window, in pixels."""
SMALLEST_WINDOW = 26
"""The smallest window tried, in the picture's pixels. It frames a face 20 pixels wide."""
PYRAMID_STEP = 1.25
"""The ratio of neighbouring pyramid levels. A shortened cascade tolerates that much error in size."""
WINDOW_STEP = 1.1
"""The ratio of window sizes within OpenCV's search: the smallest that gives a 20 px window a new size."""
MARGIN = 4
"""Pixels of padding around a small level, so that a face may fill the picture or cross its edge."""
SMALL_LEVEL = 100
"""Only levels whose shorter side has fewer pixels than this are padded. On larger ones it would only cost time."""
LIFT_SHADOWS = (255 * np.linspace(0, 1, 256) ** 0.7).astype(np.uint8)
"""A gamma table that brightens shadows, because cascades skip windows of low contrast."""
PATCH = 42
"""The side of the patch in which a proposal is verified, in pixels."""
PATCH_FACE = 26
"""The side of the proposal within that patch, in pixels."""
CONTRAST = 45
"""The standard deviation, in grey levels, to which a proposal is normalised."""
MAX_GAIN = 3
"""The most by which contrast is raised. More would amplify noise."""


def load_cascade(name: str, dropped_stages: int = 0) -> Any:
    """OpenCV's cascade of that `name`. Without its last `dropped_stages`, it also passes turned and tilted faces."""
    text = (files("cv2.data") / f"haarcascade_{name}.xml").read_text()
    if dropped_stages:
        stages = [stage.start() for stage in re.finditer(r"<_>\s*<maxWeakCount>", text)]
        text = text[: stages[-dropped_stages]] + text[text.index("</stages>") :]
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def propose_windows(cascade: Any, grey: Array) -> Array:
    """(n, 4) x, y, w, h: every window of the grey picture that the cascade passes, at any scale.

    The pyramid is built here because OpenCV then steps by 2 px on every level, which is quicker than its own search.
    """
    lifted = cv2.LUT(grey, LIFT_SHADOWS)
    height, width = grey.shape
    found = [np.empty((0, 4))]
    scale = SMALLEST_WINDOW / WINDOW  # the picture's pixels to one of the level's
    while min(height, width) / scale >= WINDOW - 2 * MARGIN:
        level = resized(lifted, (round(width / scale), round(height / scale)))
        margin = MARGIN if min(level.shape) < SMALL_LEVEL else 0
        level = cv2.copyMakeBorder(level, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        found.append((_windows(cascade, level, WINDOW) - [margin, margin, 0, 0]) * scale)
        scale *= PYRAMID_STEP
    return np.concatenate(found)


def surroundings(grey: Array, box: Box) -> Array:
    """(52, 52): the square of twice the box's side around it, with the contrast of the box normalised."""
    centre = (box.x + box.w / 2 - 0.5, box.y + box.h / 2 - 0.5)
    side = round(2 * box.w)
    square = cv2.getRectSubPix(grey, (side, side), centre)
    square = resized(square, (2 * PATCH_FACE,) * 2)
    face = square[PATCH_FACE // 2 : -PATCH_FACE // 2, PATCH_FACE // 2 : -PATCH_FACE // 2]
    gain = CONTRAST / max(float(face.std()), CONTRAST / MAX_GAIN)
    return cv2.addWeighted(square, gain, square, 0, 128 - gain * float(face.mean()))


def verify(cascade: Any, square: Array, roll: float, mirrored: bool, shape: Array) -> Array:
    """(n, points, 2): the (points, 2) `shape`, placed in each window of the square that the cascade passes.

    `square` comes from `surroundings`, and is first rotated by `roll` degrees and, if asked, mirrored. `shape` is in
    units of the window's side, and the result in units of the proposal's side, both from the centre.
    """
    cos = np.cos(np.radians(roll))
    sin = np.sin(np.radians(roll))
    rotation = np.array([[cos, -sin], [sin, cos]]) * [-1 if mirrored else 1, 1]
    shift = PATCH_FACE - 0.5 - rotation.sum(1) * (PATCH - 1) / 2  # keeps the centre at the centre
    to_square = np.column_stack([rotation, shift])
    patch = cv2.warpAffine(square, to_square, (PATCH, PATCH), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    windows = _windows(cascade, patch, PATCH - 6)[:, None]
    in_patch = windows[..., :2] + windows[..., 2:] * (shape + 0.5)
    points: Array = (in_patch - PATCH / 2) @ rotation.T / PATCH_FACE
    return points


def _windows(cascade: Any, grey: Array, max_side: int) -> Array:
    """(n, 4) x, y, w, h: the windows that pass, without OpenCV's grouping of neighbours."""
    windows = cascade.detectMultiScale(grey, WINDOW_STEP, minNeighbors=0, maxSize=(max_side, max_side))
    return np.reshape(windows, (-1, 4))
