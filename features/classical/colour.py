"""Colour descriptors of the two NII systems."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.grid import cells, region

SAMPLE_SIZE = (160, 90)  # 576 pixels a cell are plenty for three moments
LEVELS = 4  # of each primary in the histogram: coarse bins forgive a change of light


def colour_moments(picture: Picture, mask: Array | None = None) -> Array:
    """(225,): for each cell of a 5×5 grid and each of H, S and V in 0..1, the mean, deviation and skew.

    The skew is the cube root of the third central moment, so all three have one unit. With a mask, the grid covers
    its bounding box, only masked pixels count, and a cell with none is zero.
    """
    sample, weights = region(picture, mask, SAMPLE_SIZE)
    values = cells(cv2.cvtColor(sample, cv2.COLOR_BGR2HSV_FULL).transpose(2, 0, 1)).astype(np.float32) / 255
    shares = cells(weights)
    shares = shares / shares.sum(-1, keepdims=True).clip(1e-12)
    mean = np.vecdot(values, shares)
    offsets = values - mean[..., None]
    squares = offsets * offsets * shares
    moments = np.stack([mean, np.sqrt(squares.sum(-1)), np.cbrt(np.vecdot(squares, offsets))], axis=-1)
    return moments.swapaxes(0, 1).ravel()


def rgb_histogram(picture: Picture, mask: Array | None = None) -> Array:
    """(64,): the share of the masked pixels in each bin of a 4×4×4 colour cube, red varying slowest. It sums to 1."""
    sample, weights = region(picture, mask, SAMPLE_SIZE)
    blue, green, red = (sample // (256 // LEVELS)).reshape(-1, 3).T
    counts = np.bincount((red * LEVELS + green) * LEVELS + blue, weights.ravel(), LEVELS**3)
    shares: Array = (counts / counts.sum()).astype(np.float32)
    return shares
