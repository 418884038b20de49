"""OpenCV's Haar cascades, used in two ways: a quick, lenient sweep of a picture, and a close look at one place."""

import re
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box
from shotseek.features.classical.grid import resized

WINDOW = 20  # pixels: the side of the face cascades' window
SMALLEST_WINDOW = 26  # pixels of the picture: it frames a face 20 px wide
SWEEP_STEP = 1.25  # between pyramid levels; a shortened cascade forgives that much error in size
MARGIN = 4  # pixels around a small level, so that a face may fill the picture or cross its edge
SMALL_LEVEL = 100  # pixels; on larger levels the margin would only cost time
# Cascades pass over windows of low contrast, so shadows are lifted first.
LIFT = (255 * np.linspace(0, 1, 256) ** 0.7).astype(np.uint8)
PATCH = 42  # pixels: the side of the close look, in which the candidate is 26 px wide
PATCH_FACE = 26
CONTRAST, MAX_GAIN = 45, 3  # the deviation in grey levels that a patch is given, short of amplifying noise


def load_cascade(name: str, dropped_stages: int = 0) -> Any:
    """One of OpenCV's own cascades. Without its last stages it also passes turned and tilted faces."""
    text = (files("cv2.data") / f"haarcascade_{name}.xml").read_text()
    if dropped_stages:
        stages = [stage.start() for stage in re.finditer(r"<_>\s*<maxWeakCount>", text)]
        text = text[: stages[-dropped_stages]] + text[text.index("</stages>") :]
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def sweep(cascade: Any, grey: Array) -> Array:
    """(n, 4): every window that passes. On a pyramid of our own OpenCV steps by 2 px throughout, which is quicker."""
    lifted = cv2.LUT(grey, LIFT)
    height, width = grey.shape
    found, scale = [np.empty((0, 4))], SMALLEST_WINDOW / WINDOW
    while min(height, width) / scale >= WINDOW - 2 * MARGIN:
        level = resized(lifted, (round(width / scale), round(height / scale)))
        margin = MARGIN if min(level.shape) < SMALL_LEVEL else 0
        level = cv2.copyMakeBorder(level, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        found.append((_windows(cascade, level, WINDOW) - [margin, margin, 0, 0]) * scale)
        scale *= SWEEP_STEP
    return np.concatenate(found)


def surroundings(grey: Array, box: Box) -> Array:
    """The square of twice the box's side around it, at the close look's scale and a standard contrast."""
    square = cv2.getRectSubPix(grey, (round(2 * box.w),) * 2, (box.x + box.w / 2 - 0.5, box.y + box.h / 2 - 0.5))
    square = resized(square, (2 * PATCH_FACE,) * 2)
    face = square[PATCH_FACE // 2 : -PATCH_FACE // 2, PATCH_FACE // 2 : -PATCH_FACE // 2]
    gain = CONTRAST / max(float(face.std()), CONTRAST / MAX_GAIN)
    return cv2.addWeighted(square, gain, square, 0, 128 - gain * float(face.mean()))


def look(cascade: Any, square: Array, roll: float, mirrored: bool, shape: Array) -> Array:
    """(n, points, 2): `shape` laid in each window that passes when the square is turned by `roll` degrees.

    `shape` is in units of the window's side, and the result in units of the candidate's side, both from the centre.
    """
    cos, sin = np.cos(np.radians(roll)), np.sin(np.radians(roll))
    turn = np.array([[cos, -sin], [sin, cos]]) * [-1 if mirrored else 1, 1]
    matrix = np.column_stack([turn, PATCH_FACE - 0.5 - turn.sum(1) * (PATCH - 1) / 2])
    patch = cv2.warpAffine(square, matrix, (PATCH, PATCH), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    windows = _windows(cascade, patch, PATCH - 6)[:, None]
    points: Array = (windows[..., :2] + windows[..., 2:] * (shape + 0.5) - PATCH / 2) @ turn.T / PATCH_FACE
    return points


def _windows(cascade: Any, grey: Array, largest: int) -> Array:
    step = 1.1  # the smallest that gives a 20 px window a new size
    return np.reshape(cascade.detectMultiScale(grey, step, 0, maxSize=(largest, largest)), (-1, 4))
