"""Viola-Jones detection, for users with no face model.

A shortened frontal cascade proposes candidates. The full frontal and profile cascades then verify each one, mirrored
and tilted too. Every window that passes is a vote: their number gives the score, and their mean the landmarks.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.cascades import load_cascade, propose_windows, surroundings, verify
from shotseek.features.faces.face import Face
from shotseek.features.faces.suppression import strongest_apart

DROPPED_STAGES = 7
"""Proposing without this many of the 20 stages doubles the faces found in television footage, at no cost in time."""
SAME_CANDIDATE = 0.4
"""The IoU above which two proposed windows are one candidate."""
ROLL = 20
"""The tilt, in degrees either way, at which candidates are also verified. A cascade tolerates about half of it."""
MIN_VOTES = 3
"""A candidate with fewer votes is dropped."""
HALF_SCORE_VOTES = 7
"""The number of votes that scores 0.5. Few things but faces get as many."""
FRONTAL = np.array([[-0.185, -0.121], [0.185, -0.121], [0, 0.098], [-0.153, 0.276], [0.153, 0.276]])
"""(5, 2): the mean of YuNet's landmarks in the frontal cascade's window, in units of its side from its centre."""
PROFILE = np.array([[-0.305, -0.09], [-0.004, -0.088], [-0.219, 0.101], [-0.279, 0.265], [-0.03, 0.266]])
"""The same for the profile cascade."""
MIRRORED_ORDER = [1, 0, 2, 4, 3]
"""Mirroring swaps the eyes and the mouth corners. This order puts them left to right again."""
HEAD = np.array([[0.0, 0.0], [0.0, 0.5]])
"""The window's centre and the middle of its lower edge, from which the face's box is found."""
FACE_SIZE = np.array([0.8, 1.0])
"""A face's width and height, in units of the window's side."""


class Haar:
    """A `FaceDetector`. With `skin_filter`, each box shrinks to its skin, and those with too little are dropped."""

    confident = 0.5
    clear = np.inf

    def __init__(self, skin_filter: bool = False) -> None:
        self._skin_filter = skin_filter
        self._lenient = load_cascade("frontalface_alt2", DROPPED_STAGES)
        self._frontal = load_cascade("frontalface_alt2")
        self._profile = load_cascade("profileface")

    def detect(self, picture: Picture) -> list[Face]:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        faces = []
        for candidate, proposals in _candidates(propose_windows(self._lenient, grey)):
            square = surroundings(grey, candidate)
            # Most candidates are lone windows, and few of those are faces, so one upright test rejects them early.
            if proposals == 1 and not len(verify(self._frontal, square, 0, False, HEAD)):
                continue
            votes = self._votes(square)
            if len(votes) >= MIN_VOTES:
                centre = np.add(candidate[:2], candidate.w / 2)
                faces.append(_face(votes * candidate.w + centre))
        boxes = np.array([face.box for face in faces])
        scores = np.array([face.score for face in faces])
        kept = strongest_apart(boxes, scores)
        faces = [faces[index] for index in kept]
        if self._skin_filter:
            from shotseek.features.faces.reference.skin import filtered_box

            return [replace(face, box=box) for face in faces if (box := filtered_box(picture, face.box))]
        return faces

    def _votes(self, square: Array) -> Array:
        """(n, 7, 2): the landmarks and the two HEAD points of each window that passes."""

        def plain_and_mirrored(cascade: object, shape: Array, roll: float) -> list[Array]:
            return [
                verify(cascade, square, roll, False, np.vstack([shape, HEAD])),
                verify(cascade, square, -roll, True, np.vstack([shape[MIRRORED_ORDER], HEAD])),
            ]

        votes = plain_and_mirrored(self._frontal, FRONTAL, 0) + plain_and_mirrored(self._profile, PROFILE, 0)
        if any(map(len, votes)):
            votes += plain_and_mirrored(self._frontal, FRONTAL, ROLL)
        return np.concatenate(votes)


def _candidates(windows: Array) -> Iterator[tuple[Box, int]]:
    """The mean box and the size of each group of overlapping (n, 4) windows, the densest group first."""
    neighbour_counts = np.array([(overlaps(window, windows) > SAME_CANDIDATE).sum() for window in windows])
    while len(windows):
        group = overlaps(windows[neighbour_counts.argmax()], windows)[0] > SAME_CANDIDATE
        yield Box(*windows[group].mean(0).tolist()), int(group.sum())
        windows = windows[~group]
        neighbour_counts = neighbour_counts[~group]


def _face(votes: Array) -> Face:
    """The face that (n, 7, 2) votes, in the picture's pixels, agree on."""
    points = votes.mean(0)
    landmarks = points[:5]
    centre, chin = points[5:]
    size = 2 * np.linalg.norm(chin - centre) * FACE_SIZE
    box = Box(*(centre - size / 2).tolist(), *size.tolist())
    return Face(box, len(votes) / (len(votes) + HALF_SCORE_VOTES), landmarks.astype(np.float32))
