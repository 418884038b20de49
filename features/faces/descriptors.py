"""The two classical descriptors of an aligned face."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.features.classical.lbp import cell_histograms, lbp_codes

POINTS = np.array(
    [
        [30, 52],
        [46, 52],
        [66, 52],
        [82, 52],
        [47, 74],
        [56, 72],
        [65, 74],
        [42, 92],
        [71, 92],
        [38, 52],
        [74, 52],
        [56, 52],
        [56, 92],
    ]
)
DISC = np.array([(x, y) for y in range(-7, 8) for x in range(-7, 8) if x * x + y * y <= 49])


def facial_points(crop: Picture) -> Array:
    """(1937,): the grey pixels of a disc at each of 13 points, each disc with mean 0 and length 1."""
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 1)
    xs, ys = (POINTS[:, None] + 2 * DISC).transpose(2, 0, 1)
    discs = grey[ys, xs]
    return unit(discs - discs.mean(1, keepdims=True)).ravel()


def face_lbp(crop: Picture) -> Array:
    """(750,): the square roots of the LBP histograms of a 5×5 grid."""
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 1)
    return np.sqrt(cell_histograms(lbp_codes(grey, 3)[11:111, 11:101]))
