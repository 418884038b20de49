"""Local binary patterns (Ojala et al., 2002) on a 5×5 grid, in 30 bins."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.grid import CELLS, GRID, cells, region

BINS = 30
FLAT, IRREGULAR = 28, 29
MAX_SIDE = 240  # pixels; finer texture than this is mostly compression noise
# (down, right) of each bit, anticlockwise from the right.
NEIGHBOURS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def _bin_of_code() -> Array:
    """One arc of 1 to 7 set bits, starting in one of 4 quadrants, gives 28 bins. All or no bits is FLAT."""
    bins = np.full(256, IRREGULAR, np.uint8)
    bins[[0, 255]] = FLAT
    for length in range(1, 8):
        for start in range(8):
            arc = ((1 << length) - 1) << start
            bins[(arc | arc >> 8) & 255] = (length - 1) * 4 + start // 2
    return bins


BIN_OF_CODE = _bin_of_code()


def lbp_codes(grey: Array, radius: int = 1) -> Array:
    """Each pixel's 8-bit code: a bit is set where that neighbour is at least as bright as the pixel."""
    height, width = grey.shape
    padded = cv2.copyMakeBorder(grey, radius, radius, radius, radius, cv2.BORDER_REPLICATE)
    codes = np.zeros(grey.shape, np.uint8)
    for bit, (down, right) in enumerate(NEIGHBOURS):
        top, left = radius * (1 + down), radius * (1 + right)
        codes += (padded[top : top + height, left : left + width] >= grey).view(np.uint8) * np.uint8(1 << bit)
    return codes


def cell_histograms(codes: Array, weights: Array | None = None) -> Array:
    """(750,): each cell's 30 bins, which sum to 1, or to 0 where the cell has no weight."""
    slots = cells(cv2.LUT(codes, BIN_OF_CODE)) + np.arange(CELLS)[:, None] * BINS
    counts = np.bincount(slots.ravel(), None if weights is None else cells(weights).ravel(), CELLS * BINS)
    counts = counts.reshape(CELLS, BINS)
    shares: Array = counts / counts.sum(1, keepdims=True).clip(1e-12)
    return shares.astype(np.float32).ravel()


def grid_lbp(picture: Picture, mask: Array | None = None) -> Array:
    """(750,): the texture of each cell. With a mask, the grid covers its bounding box and only masked pixels count."""
    height, width = picture.shape[:2]
    if mask is not None and mask.any():
        _, _, width, height = cv2.boundingRect((mask != 0).astype(np.uint8))
    cell = min(MAX_SIDE / max(height, width), 1) / GRID
    size = GRID * max(round(width * cell), 1), GRID * max(round(height * cell), 1)
    grey, weights = region(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), mask, size)
    return cell_histograms(lbp_codes(grey), weights)
