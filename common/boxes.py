"""Rectangles in pictures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shotseek.common.arrays import Array


class Box(NamedTuple):
    """Left, top, width and height, in pixels."""

    x: float
    y: float
    w: float
    h: float

    def scaled(self, factor: float) -> "Box":
        return Box(self.x * factor, self.y * factor, self.w * factor, self.h * factor)


def overlaps(first: ArrayLike, second: ArrayLike) -> Array:
    """Intersection over union of each of n boxes with each of m boxes, as (n, m)."""
    return paired_overlaps(np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4)))


def paired_overlaps(a: Array, b: Array) -> Array:
    """Intersection over union of boxes along the last axis; the other axes broadcast."""
    top_left = np.maximum(a[..., :2], b[..., :2])
    bottom_right = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    intersection = (bottom_right - top_left).clip(0).prod(-1)
    union = a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - intersection
    ratios: Array = intersection / union.clip(1e-12)
    return ratios
