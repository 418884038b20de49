"""Faces that lie on their side or upside down, as in scans and in files that have lost their orientation tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Picture
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.face import Face, FaceDetector
from shotseek.features.pictures import shrink

GLANCE_SIDE = 224
"""The longer side, in pixels, at which each other way up is tried. Most pictures have no face, so it must be cheap."""
SAME_FACE = 0.1
"""The overlap from which an upright detection is a wrong reading of a turned face."""


@dataclass(frozen=True)
class TurnedDetector:
    """Finds the faces that are upright after so many anticlockwise quarter turns, beside those that are so already."""

    detector: FaceDetector
    turns: int

    @property
    def confident(self) -> float:
        return self.detector.confident

    @property
    def clear(self) -> float:
        return self.detector.clear

    def detect(self, picture: Picture) -> list[Face]:
        turned = [
            _turned_back(face, self.turns, picture) for face in self.detector.detect(_turned(picture, self.turns))
        ]
        faces: list[Face] = []
        for face in sorted(turned + self.detector.detect(picture), key=lambda face: -face.score):
            if overlaps(face.box, [better.box for better in faces]).max(initial=0) < SAME_FACE:
                faces.append(face)
        return faces


def turned_detector(detector: FaceDetector, picture: Picture, upright: Sequence[Face]) -> TurnedDetector | None:
    """None, unless a turn of the picture shows a clear face and none of its `upright` faces is one."""
    if detector.clear > 1 or any(face.score >= detector.clear for face in upright):
        return None
    glance = shrink(picture, GLANCE_SIDE)
    best_scores = {
        turns: max((face.score for face in detector.detect(_turned(glance, turns))), default=0) for turns in (1, 2, 3)
    }
    turns = max(best_scores, key=best_scores.__getitem__)
    return TurnedDetector(detector, turns) if best_scores[turns] >= detector.clear else None


def _turned(picture: Picture, turns: int) -> Picture:
    return np.ascontiguousarray(np.rot90(picture, turns))


def _turned_back(face: Face, turns: int, original: Picture) -> Face:
    """The landmarks keep their order, so that alignment sets the face upright."""
    height, width = original.shape[:2]
    # With points as x + iy, a quarter turn clockwise is a product with i.
    origin = (0, width, complex(width, height), complex(0, height))[turns]
    x, y, w, h = face.box
    points = origin + 1j**turns * (np.vstack([face.landmarks, [x, y], [x + w, y + h]]) @ np.array([1, 1j]))
    placed = np.column_stack([points.real, points.imag])
    corners = placed[-2:]
    return Face(Box(*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist()), face.score, placed[:-2])
