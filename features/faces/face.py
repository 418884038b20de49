"""A detected face, what detectors have in common, and alignment to the standard 112×112 crop."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box

CROP_SIDE = 112
# Where ArcFace-style models expect the five landmarks in the crop.
TEMPLATE = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]], np.float32)


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    """The detector's confidence, from 0 to 1."""
    landmarks: Array
    """(5, 2) pixels, left to right in the picture: the eyes, the nose tip, the mouth corners."""

    def moved(self, scale: float, left: float = 0, top: float = 0) -> "Face":
        """The face in a picture that is `scale` times as large, or of which this one was a part."""
        x, y, w, h = self.box.scaled(scale)
        return Face(Box(x + left, y + top, w, h), self.score, self.landmarks * scale + np.array([left, top]))


class FaceDetector(Protocol):
    @property
    def confident(self) -> float:
        """The score from which a detection stands alone. Weaker ones only help to carry a track."""

    def detect(self, picture: Picture) -> list[Face]:
        """All faces, weak ones included, the surest first."""


def align(picture: Picture, face: Face) -> Picture:
    """The (112, 112, 3) crop under the similarity transform that best lays the face's landmarks on the template."""
    found, wanted = (points @ np.array([1, 1j]) for points in (face.landmarks, TEMPLATE))
    spread = found - found.mean()
    turn = np.vdot(spread, wanted - wanted.mean()) / max(np.vdot(spread, spread).real, 1e-6)
    shift = wanted.mean() - turn * found.mean()
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(picture, matrix, (CROP_SIDE, CROP_SIDE))
