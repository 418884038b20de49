"""The two classical descriptors of an aligned face.

Each is averaged with that of the mirrored crop, so that it does not matter which way a face is turned or lit.
"""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.features.classical.lbp import cell_histograms, lbp_codes

# (x, y) in the aligned crop: a mean shape around the five landmarks of the template.
EYE_CORNERS = [(30, 52), (46, 52), (65, 52), (81, 52)]
NOSE = [(47, 74), (56, 72), (64, 74)]
MOUTH_CORNERS = [(41, 92), (70, 92)]
INFERRED = [(38, 52), (73, 52), (56, 52), (56, 92)]
"""The centres of the eyes, the point between the eyes, and the centre of the mouth."""
POINTS = np.array(EYE_CORNERS + NOSE + MOUTH_CORNERS + INFERRED)
"""(13, 2): the facial points that are described."""
DISC = np.array([(x, y) for y in range(-7, 8) for x in range(-7, 8) if x * x + y * y <= 49])
"""(149, 2): the offsets of the samples around a point, in steps of DISC_STEP."""
DISC_STEP = 4
"""Crop pixels between a disc's samples. Coarse discs tolerate imprecise landmarks and small faces."""

LBP_RADII = (2, 4, 6)
"""In crop pixels. Averaging several radii makes a face comparable with a blurred or smaller one."""
LBP_REGION = np.s_[11:111, 11:101]
"""The crop from brow to chin and from cheek to cheek, which leaves out the background."""


def facial_points(crop: Picture) -> Array:
    """(1937,): the 149 grey samples of a disc at each of 13 points, each disc with mean 0 and length at most 1."""
    grey = _smooth_grey(crop, DISC_STEP / 2)
    samples = (POINTS[:, None] + DISC_STEP * DISC).clip(0, len(grey) - 1)  # (13, 149, 2)
    xs, ys = samples.transpose(2, 0, 1)
    mirrored = grey[:, ::-1]
    discs = np.rint([grey[ys, xs], mirrored[ys, xs]])  # (2, 13, 149)
    mean: Array = unit(discs - discs.mean(-1, keepdims=True)).mean(0)
    return mean.ravel()


def face_lbp(crop: Picture) -> Array:
    """(750,): the square roots of a 5×5 grid's LBP histograms. L2 between them is the Hellinger distance."""
    grey = _smooth_grey(crop, 1)
    views = [grey, cv2.flip(grey, 1)]
    histograms = [cell_histograms(lbp_codes(view, radius)[LBP_REGION]) for view in views for radius in LBP_RADII]
    roots: Array = np.sqrt(np.mean(histograms, axis=0))
    return roots


def _smooth_grey(crop: Picture, sigma: float) -> Array:
    return cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), sigma)
