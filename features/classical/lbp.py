"""Local binary patterns (Ojala et al., 2002) on a 5×5 grid, in 30 bins."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.grid import CELLS, GRID, cells, region

BINS = 30
"""A cell's histogram has 28 bins for uniform patterns, and the two below."""
FLAT = 28
"""The bin of the codes with all bits or no bits set."""
IRREGULAR = 29
"""The bin of the non-uniform codes, whose set bits form more than one arc."""
MAX_SIDE = 240
"""Pictures are reduced to this many pixels on their longer side, because finer texture is mostly compression noise."""
NEIGHBOURS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
"""The (down, right) offset of each bit's neighbour, anticlockwise from the right."""


def _bin_of_code() -> Array:
    """One arc of 1 to 7 set bits, starting in one of 4 quadrants, gives 28 bins. All or no bits is FLAT."""
    bins = np.full(256, IRREGULAR, np.uint8)
    bins[[0, 255]] = FLAT
    for length in range(1, 8):
        for start in range(8):
            arc = ((1 << length) - 1) << start
            code = (arc | arc >> 8) & 255  # bits past the eighth wrap around
            bins[code] = (length - 1) * 4 + start // 2
    return bins


BIN_OF_CODE = _bin_of_code()
"""(256,) uint8: the histogram bin of each code."""


def lbp_codes(grey: Array, radius: int = 1) -> Array:
    """(height, width) uint8: a bit is set where the neighbour `radius` pixels away is at least as bright."""
    height, width = grey.shape
    padded = cv2.copyMakeBorder(grey, radius, radius, radius, radius, cv2.BORDER_REPLICATE)
    codes = np.zeros(grey.shape, np.uint8)
    for bit, (down, right) in enumerate(NEIGHBOURS):
        top = radius * (1 + down)
        left = radius * (1 + right)
        is_brighter = padded[top : top + height, left : left + width] >= grey
        codes += is_brighter.view(np.uint8) * np.uint8(1 << bit)
    return codes


def cell_histograms(codes: Array, weights: Array | None = None) -> Array:
    """(750,): each cell's 30 bins, which sum to 1, or to 0 where the cell has no weight.

    `codes` and the optional `weights` of the pixels are (height, width), with sides that are multiples of 5.
    """
    # Each cell has its own range of bins, so that one count fills all the histograms.
    bins = cells(cv2.LUT(codes, BIN_OF_CODE)) + np.arange(CELLS)[:, None] * BINS
    pixel_weights = None if weights is None else cells(weights).ravel()
    counts = np.bincount(bins.ravel(), pixel_weights, minlength=CELLS * BINS).reshape(CELLS, BINS)
    shares: Array = counts / counts.sum(1, keepdims=True).clip(1e-12)
    return shares.astype(np.float32).ravel()


def grid_lbp(picture: Picture, mask: Array | None = None) -> Array:
    """(750,): the texture of each cell. With a mask, the grid covers its bounding box and only masked pixels count."""
    height, width = picture.shape[:2]
    if mask is not None and mask.any():
        _, _, width, height = cv2.boundingRect((mask != 0).astype(np.uint8))
    scale = min(MAX_SIDE / max(height, width), 1)
    cell_scale = scale / GRID
    cell_width = max(round(width * cell_scale), 1)
    cell_height = max(round(height * cell_scale), 1)
    size = (GRID * cell_width, GRID * cell_height)
    grey, weights = region(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), mask, size)
    return cell_histograms(lbp_codes(grey), weights)
