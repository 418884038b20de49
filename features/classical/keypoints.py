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
ORIENTATION_BINS = 36
SIFT_LAYERS = 3  # in each octave of OpenCV's SIFT


def harris_hessian_points(picture: Picture) -> list[cv2.KeyPoint]:
    """The 500 strongest corners and 500 strongest blobs at most, with scale and orientation, for `SIFT.compute`."""
    levels = _pyramid(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / 255)
    if not levels:
        return []
    gradients = [(_derivative(level, 1, 0), _derivative(level, 0, 1)) for level in levels]
    corners = _strongest([_harris(*gradient) for gradient in gradients], MIN_HARRIS)
    blobs = _strongest([_hessian(level) for level in levels], MIN_HESSIAN)
    peaks = np.concatenate([corners, blobs])
    points = []
    for number, (level, gradient) in enumerate(zip(levels, gradients, strict=True)):
        _, xs, ys, responses = peaks[peaks[:, 0] == number].T
        angles = _orientations(*gradient, xs.astype(int), ys.astype(int))
        xs = (xs + 0.5) * picture.shape[1] / level.shape[1] - 0.5
        ys = (ys + 0.5) * picture.shape[0] / level.shape[0] - 0.5
        size = 2 * SIGMA * 2 ** (number / LEVELS_AN_OCTAVE)
        # SIFT reads from the packed octave and layer which of its own blurred pictures to describe the point in.
        octave, layer = divmod(round(number * SIFT_LAYERS / LEVELS_AN_OCTAVE), SIFT_LAYERS)
        points += [
            cv2.KeyPoint(x, y, size, angle, response, octave | layer << 8)
            for x, y, angle, response in zip(xs, ys, angles, responses, strict=True)
        ]
    return points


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


def _harris(dx: Array, dy: Array) -> Array:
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


def _orientations(dx: Array, dy: Array, xs: Array, ys: Array) -> Array:
    """Degrees clockwise of the commonest gradient direction around each point."""
    down, right = np.mgrid[-BORDER : BORDER + 1, -BORDER : BORDER + 1].reshape(2, -1)
    around = ys[:, None] + down, xs[:, None] + right
    gx, gy = dx[around], dy[around]
    weights = np.sqrt(gx * gx + gy * gy) * np.exp(-(down**2 + right**2) / (2 * (1.5 * SIGMA) ** 2))
    bins = np.rint(np.arctan2(gy, gx) * (ORIENTATION_BINS / (2 * np.pi))).astype(int) % ORIENTATION_BINS
    slots = bins + np.arange(len(xs))[:, None] * ORIENTATION_BINS
    votes = np.bincount(slots.ravel(), weights.ravel(), len(xs) * ORIENTATION_BINS).reshape(-1, ORIENTATION_BINS)
    smoothed = sum(np.roll(votes, shift, 1) * (3 - abs(shift)) for shift in range(-2, 3))
    angles: Array = np.argmax(smoothed, axis=1) * (360 / ORIENTATION_BINS)
    return angles
