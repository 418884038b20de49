"""Colour descriptors of the two NII systems."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.grid import cells, region

SAMPLE_SIZE = (160, 90)
"""The width and height at which colours are measured. Its 576 pixels a cell are plenty for three moments."""
LEVELS = 4
"""The histogram's bins along each of R, G and B. Coarse bins tolerate a change of lighting."""


def colour_moments(picture: Picture, mask: Array | None = None) -> Array:
    """(225,): for each cell of a 5×5 grid and each of H, S and V in 0..1, the mean, deviation and skew.

    The skew is the cube root of the third central moment, so all three have one unit. With a mask, the grid covers
    its bounding box, only masked pixels count, and a cell with none is zero.
    """
    sample, weights = region(picture, mask, SAMPLE_SIZE)
    hsv = cv2.cvtColor(sample, cv2.COLOR_BGR2HSV_FULL).transpose(2, 0, 1)
    values = cells(hsv).astype(np.float32) / 255  # (3, 25, pixels of a cell)
    cell_weights = cells(weights)
    cell_weights = cell_weights / cell_weights.sum(-1, keepdims=True).clip(1e-12)
    mean = np.vecdot(values, cell_weights)
    offsets = values - mean[..., None]
    weighted_squares = offsets * offsets * cell_weights
    deviation = np.sqrt(weighted_squares.sum(-1))
    skew = np.cbrt(np.vecdot(weighted_squares, offsets))
    return np.stack([mean, deviation, skew], axis=-1).swapaxes(0, 1).ravel()


def rgb_histogram(picture: Picture, mask: Array | None = None) -> Array:
    """(64,): the share of the masked pixels in each bin of a 4×4×4 colour cube, red varying slowest. It sums to 1."""
    sample, weights = region(picture, mask, SAMPLE_SIZE)
    blue, green, red = (sample // (256 // LEVELS)).reshape(-1, 3).T
    bins = (red * LEVELS + green) * LEVELS + blue
    counts = np.bincount(bins, weights.ravel(), minlength=LEVELS**3)
    shares: Array = (counts / counts.sum()).astype(np.float32)
    return shares
