"""Average precision of a face detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps

MIN_OVERLAP = 0.3  # the CMU+MIT convention: detectors and labels frame a face differently


class Detection(NamedTuple):
    file: str
    box: Box
    score: float


@dataclass(frozen=True)
class DetectionScore:
    ap: float
    """The area under the curve, with each precision raised to the best at any higher recall."""
    faces: int
    found: int
    false_positives: int
    recall: Array
    precision: Array
    """Like `recall`, (n,): the value at each distinct score, from the highest down."""


def score_detections(detections: Sequence[Detection], truth: Mapping[str, Sequence[Box]]) -> DetectionScore:
    """Score by the PASCAL VOC rule: a detection is right if the face that it overlaps most has no surer detection.

    A file that `truth` lacks has no faces. Detections with equal scores count together, so their order is immaterial.
    """
    ranked = sorted(detections, key=lambda detection: -detection.score)
    claimed: set[tuple[str, int]] = set()
    found = np.zeros(len(ranked))
    for rank, (file, box, _) in enumerate(ranked):
        shares = overlaps(box, truth.get(file, []))[0]
        if shares.max(initial=0) >= MIN_OVERLAP:
            claimed.add((file, int(shares.argmax())))
        found[rank] = len(claimed)
    steps = np.flatnonzero(np.diff([detection.score for detection in ranked], append=-np.inf))
    faces = sum(map(len, truth.values()))
    recall, precision = found[steps] / max(faces, 1), found[steps] / (steps + 1)
    ap = np.diff(recall, prepend=0) @ np.maximum.accumulate(precision[::-1])[::-1]
    return DetectionScore(float(ap), faces, len(claimed), len(ranked) - len(claimed), recall, precision)
