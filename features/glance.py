"""A glance at part of a picture, by which to tell whether it has changed."""

import cv2

from shotseek.common.arrays import Array, unit
from shotseek.common.boxes import Box

SIDE = 20
"""Pixels."""


def glance(grey: Array, box: Box) -> Array:
    """The box's grey levels as a short vector, so that the product of two is their correlation."""
    x, y, w, h = box
    crop = cv2.getRectSubPix(grey, (max(1, round(w)), max(1, round(h))), (x + w / 2, y + h / 2))
    levels = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
    return unit(levels - levels.mean())
