"""Local Gabor binary pattern histogram sequences: the binary patterns of Gabor magnitudes, counted block by block."""

from functools import cache

import numpy as np
from scipy import fft

from shotseek.common.arrays import Array

SCALES = 5
"""The customary Gabor bank for faces has this many frequencies, from π/2 radians a pixel down by steps of √2."""
ORIENTATIONS = 8
"""The bank's orientations at each frequency."""
BANDWIDTH = 1 / np.pi
"""A filter's standard deviation in frequency over its centre frequency. It gives an envelope of about a wavelength."""
MARGIN = 14
"""Pixels of mirrored border, so that the Fourier transform does not wrap one edge of the picture on to the other."""
BLOCK = 17
"""The side of a block, in pixels. Half a face is 2 × 4 blocks, each with more pixels than its histogram has bins."""
CODES = 256
"""The number of 8-bit binary patterns."""
RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
"""The (y, x) of a pixel's eight neighbours within its 3 × 3 square, clockwise."""


def lgbphs(grey: Array) -> Array:
    """The 256-bin histograms of all blocks of all 40 Gabor magnitudes of an (h, w) picture, in a row that sums to 1."""
    spectrum = fft.fft2(np.pad(grey - grey.mean(), MARGIN, mode="reflect"))
    magnitudes = abs(fft.ifft2(spectrum * gabor_bank(*spectrum.shape)))[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
    centres = magnitudes[:, 1:-1, 1:-1]
    filters, height, width = centres.shape
    codes = np.zeros(centres.shape, np.uint8)
    for y, x in RING:
        is_greater = magnitudes[:, y : y + height, x : x + width] > centres
        codes += codes + is_greater  # shifts the code left, and appends this bit
    rows = height // BLOCK
    columns = width // BLOCK
    blocks = codes[:, : rows * BLOCK, : columns * BLOCK].reshape(filters, rows, BLOCK, columns, BLOCK)
    bins = blocks + CODES * np.arange(filters * rows * columns).reshape(filters, rows, 1, columns, 1)
    histograms: Array = np.bincount(bins.ravel(), minlength=CODES * filters * rows * columns) / bins.size
    return histograms


@cache
def gabor_bank(height: int, width: int) -> Array:
    """(40, height, width) frequency responses: each is a Gaussian around its filter's wave vector."""
    frequencies = 2 * np.pi * (fft.fftfreq(width) + 1j * fft.fftfreq(height)[:, None])
    lengths = np.pi / 2 / np.sqrt(2) ** np.arange(SCALES)
    waves = np.outer(lengths, np.exp(1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)).reshape(-1, 1, 1)
    responses: Array = np.exp(-0.5 * (abs(frequencies - waves) / (BANDWIDTH * abs(waves))) ** 2).astype(np.float32)
    return responses
