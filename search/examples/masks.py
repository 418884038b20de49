"""The ways of marking a target, each turned into an (h, w) bool mask that is True on the target.

`width` and `height` are those of the full picture, in whose pixels boxes and polygons are given. The mask has that
size, reduced to `MAX_SIDE`. `source` is the picture's path, for error messages.
"""

from collections.abc import Sequence
from math import ceil, floor, isfinite
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.in_memory import InMemory
from shotseek.features.pictures import fitted, read_layers, shrink

MAX_SIDE = 4096
"""A picture with a longer side than this, in pixels, gets a reduced mask."""
SHAPE_TOLERANCE = 0.02
"""How far a scaled mask's aspect ratio may be from its picture's, beyond the rounding of its sides."""
FARTHEST_VERTEX = 2**24
"""A polygon's coordinates must stay below this, because OpenCV draws in 32-bit fixed point."""

BACKDROP_NOISE = 3
"""The levels by which JPEG disturbs a flat fill. Walls, skies and studio backdrops vary more."""
BACKDROP_GREYS = range(48, 225)
"""The grey levels of a backdrop. Black and white are left out: they are letterbox bars, night, paper or a logo."""
MIN_BACKDROP_BORDER = 0.6
"""The share of the picture's edge that the backdrop must hold. A target may touch the edge, as a bust does."""
MIN_BACKDROP_AREA = 0.1
"""The share of the whole picture that the backdrop must hold."""
RINGING_LEVELS = 12
"""JPEG's ripples around a cut-out differ from the backdrop by at most this many levels."""
RINGING_WINDOW = np.ones((17, 17), np.uint8)
"""The kernel that covers those ripples, which reach one JPEG block of 8 pixels from the cut-out."""
MAX_SHADING = 0.02
"""A photographed backdrop shades off gradually, so more than this share of it is close to the grey but not flat."""
INSPECTION_SIDE = 800
"""The longer side, in pixels, at which a picture is inspected for a backdrop."""


def box_mask(box: Box, width: int, height: int, source: Path | InMemory) -> Array:
    """The part of the box that is inside the picture."""
    mask = np.zeros(fitted(width, height, MAX_SIDE)[::-1], bool)
    x, y, w, h = Box(*box).scaled(mask.shape[1] / width)
    if all(map(isfinite, (x + w, y + h))) and w > 0 and h > 0:
        mask[max(0, floor(y)) : max(0, ceil(y + h)), max(0, floor(x)) : max(0, ceil(x + w))] = True
    if not mask.any():
        raise ShotseekError(
            f"The box {','.join(f'{side:g}' for side in box)} is empty or outside {source} ({width}×{height}). "
            "Give its left, top, width and height in pixels."
        )
    return mask


def polygon_mask(vertices: Sequence[tuple[float, float]], width: int, height: int, source: Path | InMemory) -> Array:
    """The part of the polygon, given by its (x, y) vertices, that is inside the picture."""
    mask = np.zeros(fitted(width, height, MAX_SIDE)[::-1], np.uint8)
    points = np.array(vertices, float) * mask.shape[1] / width
    if len(points) >= 3 and (np.abs(points) < FARTHEST_VERTEX).all():
        corners = points.round().astype(np.int32)
        if cv2.contourArea(cv2.convexHull(corners)) > 0:
            cv2.fillPoly(mask, [corners], (1,))
    if not mask.any():
        raise ShotseekError(
            f"The polygon is empty or outside {source} ({width}×{height}). Give three or more vertices in pixels."
        )
    return mask.view(bool)


def file_mask(path: Path | InMemory, width: int, height: int) -> Array:
    """Read a mask: whatever is over half as bright as its brightest pixel, or else is painted on a clear layer."""
    picture, opacity, (mask_width, mask_height), _ = read_layers(path, MAX_SIDE)
    aspect_error = abs(mask_width * height / (mask_height * width) - 1)
    rounding_error = 1 / min(mask_width, mask_height)
    if aspect_error > SHAPE_TOLERANCE + rounding_error:
        raise ShotseekError(
            f"The mask {path} is {mask_width}×{mask_height}, but its picture is {width}×{height}. "
            "Give a mask of the same shape."
        )
    levels = np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])
    painted = None if opacity is None else opacity_mask(opacity)
    if painted is not None:
        # Paint of one shade marks the target, whatever its colour. Where there is both dark and bright, bright does.
        is_black_and_white = painted.any() and levels[painted].min() < levels[painted].max() // 4
        levels = levels * painted if is_black_and_white else painted.view(np.uint8)
    mask = levels > levels.max() // 2
    if not mask.any():
        raise ShotseekError(f"The mask {path} is empty. Paint the target white on black.")
    return resized(mask, *fitted(width, height, MAX_SIDE))


def opacity_mask(opacity: Array) -> Array | None:
    """The opaque part of a cut-out, or None if nothing is cut away."""
    mask: Array = opacity > opacity.max() // 2
    return None if mask.all() else mask


def cut_out_mask(picture: Picture) -> Array | None:
    """The target of a picture whose surroundings were filled with one flat grey, or None for any other picture."""
    small = shrink(picture, INSPECTION_SIDE)
    edges = [small[0], small[-1], small[:, 0], small[:, -1]]
    grey = int(np.median(np.concatenate(edges)))
    grey_shares = [(np.abs(edge.astype(int) - grey).max(axis=1) <= BACKDROP_NOISE).mean() for edge in edges]
    if grey not in BACKDROP_GREYS or np.mean(grey_shares) < MIN_BACKDROP_BORDER:
        return None
    distance = np.abs(small.astype(np.int16) - grey).max(axis=2)  # (h, w) levels from the backdrop's grey
    flat = distance <= BACKDROP_NOISE
    distinct = distance > RINGING_LEVELS
    near_target = cv2.dilate(distinct.view(np.uint8), RINGING_WINDOW) > 0
    shaded = ~flat & ~near_target
    is_photographed = shaded.sum() > MAX_SHADING * flat.sum()
    if flat.mean() < MIN_BACKDROP_AREA or not distinct.any() or is_photographed:
        return None
    target = cv2.morphologyEx(distinct.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(target, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # Filling the outlines keeps the parts of the target that happen to be the same grey.
    cv2.drawContours(target, outlines, -1, (1,), cv2.FILLED)
    return resized(target > 0, picture.shape[1], picture.shape[0])


def resized(mask: Array, width: int, height: int) -> Array:
    """Scale a mask to exactly `width` and `height`. However thin the target is, something of it remains."""
    if mask.shape == (height, width):
        return mask
    method = cv2.INTER_AREA if width < mask.shape[1] else cv2.INTER_LINEAR
    coverage = cv2.resize(mask.astype(np.uint8) * np.uint8(255), (width, height), interpolation=method)
    if not coverage.any():
        row, column = np.unravel_index(mask.argmax(), mask.shape)
        coverage[row * height // mask.shape[0], column * width // mask.shape[1]] = 1
    scaled: Array = coverage > coverage.max() // 2
    return scaled
