"""A detected face, what detectors have in common, and alignment to the standard 112×112 crop."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box

CROP_SIDE = 112
"""The side of an aligned face crop, in pixels."""
TEMPLATE = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]], np.float32)
"""(5, 2) x, y: where ArcFace-style models expect the five landmarks in the crop."""


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    """The detector's confidence, from 0 to 1."""
    landmarks: Array
    """(5, 2) pixels, left to right in the picture: the eyes, the nose tip, the mouth corners."""

    def moved(self, scale: float, left: float = 0, top: float = 0) -> "Face":
        """The face with its coordinates multiplied by `scale`, and then shifted by `left` and `top` pixels."""
        x, y, w, h = self.box.scaled(scale)
        return Face(Box(x + left, y + top, w, h), self.score, self.landmarks * scale + np.array([left, top]))


class FaceDetector(Protocol):
    @property
    def confident(self) -> float:
        """The score from which a detection is trusted by itself. Weaker ones only continue a track."""

    @property
    def clear(self) -> float:
        """The score that only an upright face reaches. It is above 1 if the scores cannot tell which way is up."""

    def detect(self, picture: Picture) -> list[Face]:
        """All faces, weak ones included, the highest score first."""


def align(picture: Picture, face: Face) -> Picture:
    """The (112, 112, 3) crop under the similarity transform that best maps the face's landmarks to the template."""
    # With points as x + iy, the transform is z ↦ factor · z + shift, and least squares has a closed form.
    as_complex = np.array([1, 1j])
    source = face.landmarks @ as_complex
    target = TEMPLATE @ as_complex
    centred = source - source.mean()
    factor = np.vdot(centred, target - target.mean()) / max(np.vdot(centred, centred).real, 1e-6)
    shift = target.mean() - factor * source.mean()
    matrix = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
    return cv2.warpAffine(picture, matrix, (CROP_SIDE, CROP_SIDE))
