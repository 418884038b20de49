"""Histograms of oriented gradients, in the 31-channel form of Felzenszwalb et al. (2010)."""

import cv2
import numpy as np

from shotseek.common.arrays import Array

WINDOW = 36  # pixels: the side of a training crop and of the sliding window
CELL_SIZES = (3, 4, 6, 9, 12)  # pixels: those that divide the window
DIRECTIONS = 18
CHANNELS = DIRECTIONS + DIRECTIONS // 2 + 4
CLIP = 0.2  # Dalal and Triggs's limit on a normalised bin
NOISE = 1.0  # grey levels; added to a block's gradient, so that a flat block is not normalised into a pattern
CROPS_AT_ONCE = 64  # their cells then fit in the processor's cache


def cell_histograms(grey: Array, cell: int) -> Array:
    """(18, rows, columns): the gradient's magnitude by direction, shared bilinearly between neighbouring cells.

    Direction k is 20k degrees clockwise from the right. Pixels past the last whole cell are left out.
    """
    rows, columns = grey.shape[0] // cell, grey.shape[1] // cell
    dx, dy = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    magnitude, angle = (plane[: rows * cell, : columns * cell] for plane in cv2.cartToPolar(dx, dy))
    direction = cv2.convertScaleAbs(angle, alpha=DIRECTIONS / (2 * np.pi))
    direction[direction == DIRECTIONS] = 0
    # Each pixel votes for the cell centre above and left of it and the three beyond, on a grid with a spare border.
    (tops, downs), (lefts, rights) = (np.divmod((np.arange(n * cell) + 0.5) / cell + 0.5, 1) for n in (rows, columns))
    shape = DIRECTIONS, rows + 2, columns + 2
    slots = direction * np.intp(shape[1] * shape[2]) + (tops.astype(int)[:, None] * shape[2] + lefts.astype(int))
    histograms = np.zeros(np.prod(shape), np.float32)
    for down, row_share in enumerate((1 - downs, downs)):
        shared = magnitude * (row_share[:, None] / cell**2).astype(np.float32)
        for right, column_share in enumerate((1 - rights, rights)):
            votes = shared * column_share.astype(np.float32)
            np.add.at(histograms[down * shape[2] + right :], slots.ravel(), votes.ravel())
    return histograms.reshape(shape)[:, 1:-1, 1:-1]


def hog(grey: Array, cell: int) -> Array:
    """(31, rows, columns): 18 directions, 9 orientations, and the energy under each of the 4 normalising blocks."""
    signed = cell_histograms(grey, cell)
    _, rows, columns = signed.shape
    unsigned = signed[: DIRECTIONS // 2] + signed[DIRECTIONS // 2 :]
    bins = np.concatenate([signed, unsigned])
    energy = np.pad(np.einsum("brc,brc->rc", unsigned, unsigned), 1, mode="edge")
    blocks = 1 / np.sqrt(energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:] + NOISE**2)
    features = np.zeros((CHANNELS, rows, columns), np.float32)
    clipped = np.empty_like(bins)
    for number, (top, left) in enumerate(np.ndindex(2, 2)):
        np.multiply(bins, blocks[top : top + rows, left : left + columns], out=clipped)
        clipped.clip(0, CLIP, out=clipped)
        features[: len(bins)] += clipped
        features[len(bins) + number] = clipped[:DIRECTIONS].sum(0) / DIRECTIONS**0.5
    features[: len(bins)] /= 2
    return features


def crop_features(crops: Array, cell: int) -> Array:
    """(n, 31 × cells²) for (n, 36, 36) grey crops, each mirrored at its edges in place of the scene around it."""
    side, margin = WINDOW // cell, 2
    features = np.empty((len(crops), CHANNELS, side, side), np.float32)
    for start in range(0, len(crops), CROPS_AT_ONCE):
        padded = np.pad(crops[start : start + CROPS_AT_ONCE], [(0, 0), *[(margin * cell,) * 2] * 2], mode="symmetric")
        column = hog(np.vstack(list(padded)), cell).reshape(CHANNELS, len(padded), side + 2 * margin, -1)
        features[start : start + CROPS_AT_ONCE] = column[..., margin:-margin, margin:-margin].swapaxes(0, 1)
    return features.reshape(len(crops), CHANNELS * side * side)
