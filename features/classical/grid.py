"""What the grid descriptors share: the 5×5 grid, and a small copy of the picture to lay it on."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

GRID = 5
"""The number of cells along each side of the grid."""
CELLS = GRID * GRID


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """The picture at (width, height), without aliasing. Halving, then interpolating, is far quicker than INTER_AREA."""
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return cv2.resize(picture, size)


def region(picture: Picture, mask: Array | None, size: tuple[int, int]) -> tuple[Picture, Array]:
    """The mask's bounding box at (width, height), and each pixel's weight: the share of it inside the mask.

    With no mask, or an empty one, the region is the whole picture.
    """
    if mask is None or not mask.any():
        return resized(picture, size), np.ones(size[::-1], np.float32)
    inside = (mask != 0).astype(np.uint8)
    x, y, w, h = cv2.boundingRect(inside)
    weights = cv2.resize(inside[y : y + h, x : x + w].astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return resized(picture[y : y + h, x : x + w], size), weights


def cells(plane: Array) -> Array:
    """(..., height, width) as (..., 25, pixels of a cell), row by row. The sides are multiples of 5."""
    *leading, height, width = plane.shape
    blocks = plane.reshape(*leading, GRID, height // GRID, GRID, width // GRID)
    return blocks.swapaxes(-3, -2).reshape(*leading, CELLS, -1)
