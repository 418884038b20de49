"""Histograms of oriented gradients, in the 31-channel form of Felzenszwalb et al. (2010)."""

import cv2
import numpy as np

from shotseek.common.arrays import Array

WINDOW = 36
"""The side of a training crop and of the sliding window, in pixels."""
CELL_SIZES = (3, 4, 6, 9, 12)
"""The sides that a cell may have, in pixels. Each divides the window."""
DIRECTIONS = 18
"""The bins of signed gradient direction over the full circle."""
CHANNELS = DIRECTIONS + DIRECTIONS // 2 + 4
"""A cell has signed directions, unsigned orientations, and one energy for each of its four inverse_norms."""
CLIP = 0.2
"""Dalal and Triggs's limit on a normalised bin."""
NOISE = 1.0
"""Grey levels added to a block's gradient, so that a flat block is not normalised into a pattern."""
CROPS_AT_ONCE = 64
"""Crops are described in batches of this many, whose cells fit in the processor's cache."""


def cell_histograms(grey: Array, cell: int) -> Array:
    """(18, rows, columns): the gradient's magnitude by direction, shared bilinearly between neighbouring cells.

    `cell` is a cell's side in pixels, and pixels past the last whole cell are left out. Direction k is 20k degrees
    clockwise from the right.
    """
    rows = grey.shape[0] // cell
    columns = grey.shape[1] // cell
    dx = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1)
    dy = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    magnitude, angle = (plane[: rows * cell, : columns * cell] for plane in cv2.cartToPolar(dx, dy))
    direction = cv2.convertScaleAbs(angle, alpha=DIRECTIONS / (2 * np.pi))
    direction[direction == DIRECTIONS] = 0

    # Each pixel votes in the four cells whose centres surround it. A border of one cell takes the votes off the edge.
    padded_rows = rows + 2
    padded_columns = columns + 2
    cell_above, lower_share = _cell_before(rows, cell)
    cell_left, right_share = _cell_before(columns, cell)
    top_left_cell = cell_above[:, None] * padded_columns + cell_left
    flat_bins = (direction * np.intp(padded_rows * padded_columns) + top_left_cell).ravel()
    histograms = np.zeros(DIRECTIONS * padded_rows * padded_columns, np.float32)
    for down, row_share in enumerate((1 - lower_share, lower_share)):
        row_votes = magnitude * (row_share[:, None] / cell**2).astype(np.float32)
        for right, column_share in enumerate((1 - right_share, right_share)):
            votes = row_votes * column_share.astype(np.float32)
            np.add.at(histograms[down * padded_columns + right :], flat_bins, votes.ravel())
    return histograms.reshape(DIRECTIONS, padded_rows, padded_columns)[:, 1:-1, 1:-1]


def _cell_before(cells: int, cell: int) -> tuple[Array, Array]:
    """For each pixel along an axis: the padded cell whose centre precedes it, and how far it is towards the next."""
    before, fraction = np.divmod((np.arange(cells * cell) + 0.5) / cell + 0.5, 1)
    return before.astype(int), fraction


def hog(grey: Array, cell: int) -> Array:
    """(31, rows, columns): 18 directions, 9 orientations, and the energy under each of the 4 normalising blocks."""
    signed = cell_histograms(grey, cell)
    _, rows, columns = signed.shape
    unsigned = signed[: DIRECTIONS // 2] + signed[DIRECTIONS // 2 :]
    bins = np.concatenate([signed, unsigned])
    energy = np.pad(np.einsum("brc,brc->rc", unsigned, unsigned), 1, mode="edge")
    inverse_norms = 1 / np.sqrt(energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:] + NOISE**2)
    features = np.zeros((CHANNELS, rows, columns), np.float32)
    clipped = np.empty_like(bins)
    for number, (top, left) in enumerate(np.ndindex(2, 2)):
        np.multiply(bins, inverse_norms[top : top + rows, left : left + columns], out=clipped)
        clipped.clip(0, CLIP, out=clipped)
        features[: len(bins)] += clipped
        features[len(bins) + number] = clipped[:DIRECTIONS].sum(0) / DIRECTIONS**0.5
    features[: len(bins)] /= 2
    return features


def crop_features(crops: Array, cell: int) -> Array:
    """(n, 31 × cells²) for (n, 36, 36) grey crops, each mirrored at its edges in place of the scene around it."""
    side = WINDOW // cell
    margin = 2  # cells, so that the blocks of one crop do not reach into the next
    padding = (margin * cell, margin * cell)
    features = np.empty((len(crops), CHANNELS, side, side), np.float32)
    for start in range(0, len(crops), CROPS_AT_ONCE):
        batch = slice(start, start + CROPS_AT_ONCE)
        padded = np.pad(crops[batch], [(0, 0), padding, padding], mode="symmetric")
        # Stacked into one tall picture, the whole batch takes one call.
        stacked = hog(np.vstack(list(padded)), cell).reshape(CHANNELS, len(padded), side + 2 * margin, -1)
        features[batch] = stacked[..., margin:-margin, margin:-margin].swapaxes(0, 1)
    return features.reshape(len(crops), CHANNELS * side * side)
