"""Seven measures of a face's quality, from a thesis on face clustering in broadcast news. More is better in each."""

from collections.abc import Callable

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.faces.face import TEMPLATE
from shotseek.features.faces.selection.quality import sharpness
from shotseek.features.faces.selection.reference.lgbphs import lgbphs
from shotseek.features.faces.selection.selector import Candidate

Measure = Callable[[Candidate], float]

FACE = np.s_[32:104, 20:92]
"""The aligned crop from brows to chin, symmetric about the face's midline and with little background."""
EYE_RADIUS = 6
"""Half the side of a square that holds the iris and both lids, in crop pixels."""


def grey_face(candidate: Candidate) -> Array:
    """(72, 72) float32, from 0 to 1."""
    return cv2.cvtColor(candidate.crop[FACE], cv2.COLOR_BGR2GRAY).astype(np.float32) / 255


def symmetry(candidate: Candidate) -> float:
    """1 less the mean absolute difference between the face and its mirror image."""
    face = grey_face(candidate)
    return 1 - float(abs(face - face[:, ::-1]).mean())


def lgbphs_symmetry(candidate: Candidate) -> float:
    """The intersection of the LGBPHS of the left half-face with that of the mirrored right half."""
    left, right = np.hsplit(grey_face(candidate), 2)
    return float(np.minimum(lgbphs(left), lgbphs(right[:, ::-1])).sum())


def contrast(candidate: Candidate) -> float:
    """The standard deviation of the grey levels."""
    return float(grey_face(candidate).std())


def brightness(candidate: Candidate) -> float:
    """1 when the mean level is middle grey, falling to 0 at black and at white."""
    return 1 - abs(2 * float(grey_face(candidate).mean()) - 1)


def size(candidate: Candidate) -> float:
    """The box's area in the frame, in pixels."""
    return float(candidate.face.box.w * candidate.face.box.h)


def eye_openness(candidate: Candidate) -> float:
    """The horizontal share of the gradient around the eyes: an iris has vertical edges, and a shut eye has none."""
    horizontal = 0.0
    vertical = 0.0
    for x, y in TEMPLATE[:2].round().astype(int):
        eye = candidate.crop[y - EYE_RADIUS : y + EYE_RADIUS + 1, x - EYE_RADIUS : x + EYE_RADIUS + 1].mean(axis=2)
        horizontal += abs(np.diff(eye, axis=1)).sum()
        vertical += abs(np.diff(eye, axis=0)).sum()
    return float(horizontal / max(horizontal + vertical, 1.0))


MEASURES: dict[str, Measure] = {
    "symmetry": symmetry,
    "lgbphs": lgbphs_symmetry,
    "contrast": contrast,
    "brightness": brightness,
    "size": size,
    "sharpness": sharpness,
    "eyes": eye_openness,
}
