"""Viola-Jones detection, for users with no face model.

A shortened frontal cascade proposes candidates. The full frontal and profile cascades then look at each one, mirrored
and tilted too. Every window that passes is a vote: their number gives the score, and their mean the landmarks.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.cascades import load_cascade, look, surroundings, sweep
from shotseek.features.faces.face import Face
from shotseek.features.faces.suppression import strongest_apart

DROPPED_STAGES = 7  # of 20: doubles the faces proposed in television footage at no cost in time
SAME_CANDIDATE = 0.4  # the IoU from which two windows of the sweep propose one face
ROLL = 20  # degrees; a cascade itself forgives about half of that
MIN_VOTES = 3
EVEN_VOTES = 7  # the votes that score 0.5; few things but faces get as many
# The five landmarks in a cascade's window, in units of its side from its centre: means of YuNet's landmarks.
FRONTAL = np.array([[-0.185, -0.121], [0.185, -0.121], [0, 0.098], [-0.153, 0.276], [0.153, 0.276]])
PROFILE = np.array([[-0.305, -0.09], [-0.004, -0.088], [-0.219, 0.101], [-0.279, 0.265], [-0.03, 0.266]])
MIRRORED_ORDER = [1, 0, 2, 4, 3]
HEAD = np.array([[0.0, 0.0], [0.0, 0.5]])  # the window's centre and the middle of its lower edge
FACE_SIZE = np.array([0.8, 1.0])  # a face's width and height, in the same unit


class Haar:
    confident = 0.5

    def __init__(self, skin_filter: bool = False) -> None:
        self._skin_filter = skin_filter
        self._lenient = load_cascade("frontalface_alt2", DROPPED_STAGES)
        self._frontal = load_cascade("frontalface_alt2")
        self._profile = load_cascade("profileface")

    def detect(self, picture: Picture) -> list[Face]:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        faces = []
        for candidate, proposals in _candidates(sweep(self._lenient, grey)):
            square = surroundings(grey, candidate)
            # Most candidates are lone windows, and few of those are faces: one look decides.
            if proposals == 1 and not len(look(self._frontal, square, 0, False, HEAD)):
                continue
            votes = self._votes(square)
            if len(votes) >= MIN_VOTES:
                faces.append(_face(votes * candidate.w + np.add(candidate[:2], candidate.w / 2)))
        kept = strongest_apart(np.array([face.box for face in faces]), np.array([face.score for face in faces]))
        faces = [faces[index] for index in kept]
        if self._skin_filter:
            from shotseek.features.faces.reference.skin import filtered_box

            return [replace(face, box=box) for face in faces if (box := filtered_box(picture, face.box))]
        return faces

    def _votes(self, square: Array) -> Array:
        """(n, 7, 2): the landmarks and the two HEAD points of each window that passes."""

        def both_ways(cascade: object, shape: Array, roll: float) -> list[Array]:
            return [
                look(cascade, square, roll, False, np.vstack([shape, HEAD])),
                look(cascade, square, -roll, True, np.vstack([shape[MIRRORED_ORDER], HEAD])),
            ]

        votes = both_ways(self._frontal, FRONTAL, 0) + both_ways(self._profile, PROFILE, 0)
        if any(map(len, votes)):
            votes += both_ways(self._frontal, FRONTAL, ROLL)
        return np.concatenate(votes)


def _candidates(windows: Array) -> Iterator[tuple[Box, int]]:
    """The mean and the size of each group of overlapping windows, the most crowded first."""
    crowding = np.array([(overlaps(window, windows) > SAME_CANDIDATE).sum() for window in windows])
    while len(windows):
        group = overlaps(windows[crowding.argmax()], windows)[0] > SAME_CANDIDATE
        yield Box(*windows[group].mean(0).tolist()), int(group.sum())
        windows, crowding = windows[~group], crowding[~group]


def _face(votes: Array) -> Face:
    points = votes.mean(0)
    landmarks, centre, chin = points[:5], points[5], points[6]
    size = 2 * np.linalg.norm(chin - centre) * FACE_SIZE
    box = Box(*(centre - size / 2).tolist(), *size.tolist())
    return Face(box, len(votes) / (len(votes) + EVEN_VOTES), landmarks.astype(np.float32))
