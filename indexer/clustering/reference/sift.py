"""SIFT matches between faces, then average linkage (Antonopoulos, Nikolaidis and Pitas, 2007)."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.clustering.reference.agglomeration import average_linkage
from shotseek.indexer.clustering.reference.limits import refuse_above

MAX_TRACKS = 2_000
"""This many tracks take four million matchings, and a few minutes."""
RATIO = 0.8
"""Lowe's ratio test: a match's distance is under this share of the second nearest's."""
MIN_MATCHED_SHARE = 0.08
"""If the number of people is unknown, clusters merge while this share of their keypoints match. It is twice chance."""


def sift_average_linkage(problem: Problem) -> Array:
    """A `Clusterer` whose similarity is the share of two faces' keypoints that match."""
    refuse_above(MAX_TRACKS, problem, "sift")
    shares = matched_shares([keypoint_descriptors(crop) for crop in problem.crops()])
    return average_linkage(1 - shares, 1 - MIN_MATCHED_SHARE, problem.people)


def keypoint_descriptors(crop: Picture) -> Array:
    """(k, 128): OpenCV's SIFT descriptors of the crop, at length 1."""
    points, descriptors = cv2.SIFT.create().detectAndCompute(crop, None)
    return unit(descriptors) if points else np.empty((0, 128), np.float32)


def matched_shares(faces: list[Array]) -> Array:
    """(n, n): the keypoints of each two faces that find a match in the other, as a share of those that both have."""
    sizes = np.array([len(face) for face in faces], np.int64)
    matches = np.zeros((len(faces), len(faces)))
    if not sizes.any():
        return matches
    descriptors = np.vstack(faces)
    face_of_descriptor = np.repeat(np.arange(len(faces)), sizes)
    for target in np.flatnonzero(sizes >= 2):
        # For every descriptor, find its two nearest in the target face.
        cosines = faces[target] @ descriptors.T
        best = cosines[0]
        runner_up = np.full(len(descriptors), -1, np.float32)
        for row in cosines[1:]:
            runner_up = np.maximum(runner_up, np.minimum(best, row))
            best = np.maximum(best, row)
        # Between unit vectors, 1 - cosine is half the squared distance.
        is_match = 1 - best < RATIO**2 * (1 - runner_up)
        matches[target] = np.bincount(face_of_descriptor[is_match], minlength=len(faces))
    shares: Array = (matches + matches.T) / np.add.outer(sizes, sizes).clip(1)
    return shares
