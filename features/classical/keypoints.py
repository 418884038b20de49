"""Harris corners and Hessian blobs over a pyramid: where NII System 1 takes its SIFT descriptors."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

POINTS_OF_EACH_KIND = 500
"""The most corners, and the most blobs, that a picture gives."""
LEVELS_PER_OCTAVE = 2
"""The pyramid halves in size every this many levels."""
SIGMA = 1.6
"""The Gaussian blur of every level in its own pixels, as in SIFT."""
BORDER = 6
"""A point within this many pixels of a level's edge has too little around it to describe."""
HARRIS_K = 0.04
"""The customary weight of the trace in the Harris response."""
MIN_HARRIS = 1e-9
"""The weakest corner kept, with grey in 0..1: about the response of a corner 10 grey levels deep."""
MIN_HESSIAN = 5e-5
"""The weakest blob kept, with grey in 0..1: about the response of a blob 10 grey levels deep."""


def harris_hessian_points(picture: Picture) -> tuple[Array, Array]:
    """The strongest corners and blobs: their (n,) positions as x + iy, and their (n,) scales, both in pixels."""
    levels = _pyramid(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / 255)
    if not levels:
        return np.empty(0, complex), np.empty(0)
    corners = _strongest([_harris(level) for level in levels], MIN_HARRIS)
    blobs = _strongest([_hessian(level) for level in levels], MIN_HESSIAN)
    level_numbers, xs, ys, _ = np.concatenate([corners, blobs]).T
    level_scales = np.array(picture.shape[:2]) / [level.shape for level in levels]  # (levels, 2)
    y_scales, x_scales = level_scales[level_numbers.astype(int)].T
    # Resizing scales about the picture's corner, which is half a pixel from the first pixel's centre.
    picture_xs = (xs + 0.5) * x_scales - 0.5
    picture_ys = (ys + 0.5) * y_scales - 0.5
    sigmas = SIGMA * 2 ** (level_numbers / LEVELS_PER_OCTAVE)
    return picture_xs + 1j * picture_ys, sigmas


def _pyramid(grey: Array) -> list[Array]:
    """Ever smaller copies of the picture, each blurred by SIGMA of its own pixels."""
    step = 2 ** (1 / LEVELS_PER_OCTAVE)
    levels = []
    level = cv2.GaussianBlur(grey, (0, 0), SIGMA)
    while min(level.shape) > 3 * BORDER:
        levels.append(level)
        blurred = cv2.GaussianBlur(level, (0, 0), SIGMA * (step**2 - 1) ** 0.5)
        level = cv2.resize(blurred, (round(level.shape[1] / step), round(level.shape[0] / step)))
    return levels


def _derivative(level: Array, x_order: int, y_order: int) -> Array:
    """The derivative of order `x_order` in x and `y_order` in y, scale-normalised so that levels are comparable."""
    # Sobel's first difference spans two pixels, so each one must be halved.
    halvings = (x_order == 1) + (y_order == 1)
    return cv2.Sobel(level, cv2.CV_32F, x_order, y_order, ksize=1, scale=SIGMA ** (x_order + y_order) / 2**halvings)


def _harris(level: Array) -> Array:
    dx = _derivative(level, 1, 0)
    dy = _derivative(level, 0, 1)
    xx, xy, yy = (cv2.GaussianBlur(product, (9, 9), 1.4 * SIGMA) for product in (dx * dx, dx * dy, dy * dy))
    response: Array = xx * yy - xy * xy - HARRIS_K * (xx + yy) ** 2
    return response


def _hessian(level: Array) -> Array:
    response: Array = _derivative(level, 2, 0) * _derivative(level, 0, 2) - _derivative(level, 1, 1) ** 2
    return response


def _strongest(responses: list[Array], threshold: float) -> Array:
    """(n, 4): level, x, y and response of the strongest local maxima of all levels."""
    found = []
    for number, response in enumerate(responses):
        is_maximum = response == cv2.dilate(response, np.ones((3, 3), np.uint8))
        peaks = is_maximum & (response > threshold)
        ys, xs = np.add(np.nonzero(peaks[BORDER:-BORDER, BORDER:-BORDER]), BORDER)
        found.append(np.column_stack([np.full(len(xs), number), xs, ys, response[ys, xs]]))
    rows = np.concatenate(found)
    strongest_first = np.argsort(-rows[:, 3], kind="stable")
    return rows[strongest_first[:POINTS_OF_EACH_KIND]]
