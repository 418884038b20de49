"""Telling a new pose from one that has been seen, at a small part of the cost of an embedding."""

from collections.abc import Sequence

import cv2
import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.faces.selection.quality import quality
from shotseek.features.faces.selection.selector import Candidate

SKETCH_SIZE, SHADING = (20, 24), 3  # pixels; slower changes of brightness are lighting
SAME_POSE = 0.8  # correlation of two faces' sketches; from 0.6, a quarter fewer are embedded, but clusters fragment


def new_poses(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates, in their order, less those that look just like a better one."""
    sketches, kept = np.array([_sketch(each) for each in candidates]), list[int]()
    for at in np.argsort([-quality(each) for each in candidates], kind="stable").tolist():
        if not (sketches[kept] @ sketches[at] >= SAME_POSE).any():
            kept.append(at)
    return [candidates[at] for at in sorted(kept)]


def _sketch(candidate: Candidate) -> Array:
    grey = cv2.cvtColor(candidate.crop[16:, 16:96], cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, SKETCH_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
    return unit((small - cv2.GaussianBlur(small, (0, 0), SHADING)).ravel())
