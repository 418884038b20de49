"""Telling a new pose from one that has been seen, at a small part of the cost of an embedding."""

from collections.abc import Sequence

import cv2
import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.faces.selection.quality import quality
from shotseek.features.faces.selection.selector import Candidate

FACE_REGION = np.s_[16:, 16:96]
"""The part of the aligned crop that is compared: forehead to chin, without the background at the sides."""
THUMBNAIL_SIZE = (20, 24)
"""The width and height at which faces are compared, in pixels."""
SHADING_SIGMA = 3
"""Brightness that changes more slowly than a Gaussian of this many thumbnail pixels is lighting, and is removed."""
SAME_POSE = 0.8
"""Thumbnails that correlate this well show one pose. At 0.6 a quarter fewer are embedded, but clusters fragment."""


def new_poses(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates, in their order, without the near-duplicates of one of higher quality."""
    thumbnails = np.array([_thumbnail(candidate) for candidate in candidates])
    best_first = np.argsort([-quality(candidate) for candidate in candidates], kind="stable")
    kept: list[int] = []
    for index in best_first.tolist():
        correlations = thumbnails[kept] @ thumbnails[index]
        if not (correlations >= SAME_POSE).any():
            kept.append(index)
    return [candidates[index] for index in sorted(kept)]


def _thumbnail(candidate: Candidate) -> Array:
    """(480,): the small, high-pass filtered face as a unit vector."""
    grey = cv2.cvtColor(candidate.crop[FACE_REGION], cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
    return unit((small - cv2.GaussianBlur(small, (0, 0), SHADING_SIGMA)).ravel())
