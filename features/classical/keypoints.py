"""Harris corners and Hessian blobs over a pyramid: where NII System 1 takes its SIFT descriptors."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

POINTS_OF_EACH_KIND = 500
LEVELS_AN_OCTAVE = 2
SIGMA = 1.6  # the blur of every level in its own pixels, as in SIFT
BORDER = 6  # pixels of a level; a point nearer its edge has too little around it
HARRIS_K = 0.04  # the customary weight of the trace
# The least responses, with grey in 0..1: about those of a corner or blob 10 grey levels deep.
MIN_HARRIS = 1e-9
MIN_HESSIAN = 5e-5


def harris_hessian_points(picture: Picture) -> tuple[Array, Array]:
    """The 500 strongest corners and 500 strongest blobs at most: their places as x + iy, and their blurs."""
    levels = _pyramid(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / 255)
    if not levels:
        return np.empty(0, complex), np.empty(0)
    corners = _strongest([_harris(level) for level in levels], MIN_HARRIS)
    blobs = _strongest([_hessian(level) for level in levels], MIN_HESSIAN)
    numbers, xs, ys, _ = np.concatenate([corners, blobs]).T
    down, across = (np.array(picture.shape[:2]) / [level.shape for level in levels])[numbers.astype(int)].T
    return (xs + 0.5) * across - 0.5 + 1j * ((ys + 0.5) * down - 0.5), SIGMA * 2 ** (numbers / LEVELS_AN_OCTAVE)


def _pyramid(grey: Array) -> list[Array]:
    step = 2 ** (1 / LEVELS_AN_OCTAVE)
    levels, level = [], cv2.GaussianBlur(grey, (0, 0), SIGMA)
    while min(level.shape) > 3 * BORDER:
        levels.append(level)
        blurred = cv2.GaussianBlur(level, (0, 0), SIGMA * (step**2 - 1) ** 0.5)
        level = cv2.resize(blurred, (round(level.shape[1] / step), round(level.shape[0] / step)))
    return levels


def _derivative(level: Array, across: int, down: int) -> Array:
    """A central difference times sigma to the power of its order, so that the levels' responses compare."""
    halvings = (across == 1) + (down == 1)
    return cv2.Sobel(level, cv2.CV_32F, across, down, ksize=1, scale=SIGMA ** (across + down) / 2**halvings)


def _harris(level: Array) -> Array:
    dx, dy = _derivative(level, 1, 0), _derivative(level, 0, 1)
    xx, xy, yy = (cv2.GaussianBlur(product, (9, 9), 1.4 * SIGMA) for product in (dx * dx, dx * dy, dy * dy))
    response: Array = xx * yy - xy * xy - HARRIS_K * (xx + yy) ** 2
    return response


def _hessian(level: Array) -> Array:
    response: Array = _derivative(level, 2, 0) * _derivative(level, 0, 2) - _derivative(level, 1, 1) ** 2
    return response


def _strongest(responses: list[Array], least: float) -> Array:
    """(n, 4): level, x, y and response of the strongest local maxima of all levels."""
    found = []
    for number, response in enumerate(responses):
        peaks = (response > least) & (response == cv2.dilate(response, np.ones((3, 3), np.uint8)))
        ys, xs = np.add(np.nonzero(peaks[BORDER:-BORDER, BORDER:-BORDER]), BORDER)
        found.append(np.column_stack([np.full(len(xs), number), xs, ys, response[ys, xs]]))
    rows = np.concatenate(found)
    return rows[np.argsort(-rows[:, 3], kind="stable")[:POINTS_OF_EACH_KIND]]
