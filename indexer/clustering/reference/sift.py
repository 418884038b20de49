"""SIFT matches between faces, then average linkage (Antonopoulos, Nikolaidis and Pitas, 2007)."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.clustering.reference.agglomeration import average_linkage
from shotseek.indexer.clustering.reference.limits import refuse_above

MOST_TRACKS = 2_000  # four million matchings: a few minutes
RATIO = 0.8  # Lowe's test: a match is this much nearer than the runner-up
LEAST_SHARE = 0.08  # of keypoints matched, for clusters to join if the number of people is unknown: twice chance


def sift_average_linkage(problem: Problem) -> Array:
    refuse_above(MOST_TRACKS, problem, "sift")
    shares = matched_shares([keypoint_descriptors(crop) for crop in problem.crops()])
    return average_linkage(1 - shares, 1 - LEAST_SHARE, problem.people)


def keypoint_descriptors(crop: Picture) -> Array:
    """(k, 128), of length 1."""
    points, descriptors = cv2.SIFT.create().detectAndCompute(crop, None)
    return unit(descriptors) if points else np.empty((0, 128), np.float32)


def matched_shares(faces: list[Array]) -> Array:
    """(n, n): the keypoints of each two faces that find a match in the other, as a share of those that both have."""
    sizes = np.array([len(face) for face in faces], np.int64)
    matches = np.zeros((len(faces), len(faces)))
    if not sizes.any():
        return matches
    owners, everyone = np.repeat(np.arange(len(faces)), sizes), np.vstack(faces)
    for target in np.flatnonzero(sizes >= 2):
        cosines = faces[target] @ everyone.T
        best, runner_up = cosines[0], np.full(len(everyone), -1, np.float32)
        for row in cosines[1:]:
            best, runner_up = np.maximum(best, row), np.maximum(runner_up, np.minimum(best, row))
        matches[target] = np.bincount(owners[1 - best < RATIO**2 * (1 - runner_up)], minlength=len(faces))
    shares: Array = (matches + matches.T) / np.add.outer(sizes, sizes).clip(1)
    return shares
