"""Average precision of a face detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps

MIN_OVERLAP = 0.3
"""The IoU from which a detection matches a face. As on CMU+MIT, it is low: detectors frame faces differently."""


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
    """Score by the PASCAL VOC rule: a detection is right if no higher-scoring one matched the face it overlaps most.

    `truth` holds each file's faces, and a file that it lacks has none. Detections with equal scores count together, so
    their order is immaterial.
    """
    ranked = sorted(detections, key=lambda detection: -detection.score)
    matched_faces: set[tuple[str, int]] = set()
    found = np.zeros(len(ranked))
    for rank, (file, box, _) in enumerate(ranked):
        ious = overlaps(box, truth.get(file, []))[0]
        if ious.max(initial=0) >= MIN_OVERLAP:
            matched_faces.add((file, int(ious.argmax())))
        found[rank] = len(matched_faces)
    # The curve has one point for each distinct score, at the last detection that has it.
    last_ranks = np.flatnonzero(np.diff([detection.score for detection in ranked], append=-np.inf))
    faces = sum(map(len, truth.values()))
    recall = found[last_ranks] / max(faces, 1)
    precision = found[last_ranks] / (last_ranks + 1)
    interpolated_precision = np.maximum.accumulate(precision[::-1])[::-1]
    ap = np.diff(recall, prepend=0) @ interpolated_precision
    false_positives = len(ranked) - len(matched_faces)
    return DetectionScore(float(ap), faces, len(matched_faces), false_positives, recall, precision)
