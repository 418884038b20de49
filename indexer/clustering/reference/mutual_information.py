"""Mutual information between grey faces, then fuzzy c-means (Vretos, Solachidis and Pitas, 2006)."""

from itertools import combinations_with_replacement

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.clustering.problem import Problem, renumbered
from shotseek.indexer.clustering.reference.limits import refuse_above

MAX_TRACKS = 2_000
"""This many tracks take two million joint histograms, and a few minutes."""
LEVELS = 256
"""The grey levels along each axis of a joint histogram."""
FUZZINESS = 1.1
"""The exponent of c-means. With hundreds of dimensions, the customary 2 draws every centre to the mean of all."""
MAX_ITERATIONS = 300
"""C-means stops after this many iterations even if it has not converged."""
TOLERANCE = 1e-4
"""It has converged when no membership changes by this much."""


def mutual_information_c_means(problem: Problem) -> Array:
    """A `Clusterer` that describes each face by its mutual information with all the others. It needs `people`."""
    refuse_above(MAX_TRACKS, problem, "mutual-information")
    if len(problem.vectors) < 2:
        return np.arange(len(problem.vectors))
    if problem.people is None or problem.people < 1:
        raise ShotseekError(
            "The mutual-information clusterer cannot find the number of people. Say how many, or use c1c."
        )
    similarities = mutual_information(np.array([cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY) for crop in problem.crops()]))
    # A face's information about itself dwarfs the rest of its row, and would set every row far from all others.
    np.fill_diagonal(similarities, 0)
    np.fill_diagonal(similarities, similarities.max(axis=1))
    return renumbered(fuzzy_c_means(similarities, problem.people).argmax(axis=1))


def mutual_information(greys: Array) -> Array:
    """(n, n) nats, H(a) + H(b) - H(a, b), from the joint histogram of each two of the (n, h, w) uint8 pictures."""
    pixels = greys.reshape(len(greys), -1).astype(np.uint16)
    shares = np.arange(pixels.shape[1] + 1) / pixels.shape[1]
    # The entropy is a sum over pixels, and each pixel's term depends only on the count in its bin.
    entropy_term = -np.log(shares.clip(1e-12)) / pixels.shape[1]
    joint = np.empty((len(greys), len(greys)))
    for a, b in combinations_with_replacement(range(len(greys)), 2):
        bins = (pixels[a] * LEVELS + pixels[b]).astype(np.intp)
        entropy = entropy_term.take(np.bincount(bins).take(bins)).sum()
        joint[a, b] = entropy
        joint[b, a] = entropy
    information: Array = np.add.outer(joint.diagonal(), joint.diagonal()) - joint
    return information


def fuzzy_c_means(points: Array, classes: int, fuzziness: float = FUZZINESS) -> Array:
    """(n, classes) memberships of the (n, d) points, each row summing to 1."""
    points = points - points.mean(axis=0)
    centres = farthest_point_seeds(points, min(classes, len(points)))
    memberships: Array = np.zeros((len(points), len(centres)))
    for _ in range(MAX_ITERATIONS):
        distances = squared_distances(points, centres)
        nearness = (distances.min(axis=1, keepdims=True) / distances) ** (1 / (fuzziness - 1))
        earlier = memberships
        memberships = nearness / nearness.sum(axis=1, keepdims=True)
        if abs(memberships - earlier).max() < TOLERANCE:
            break
        weights = memberships.T**fuzziness
        centres = weights @ points / weights.sum(axis=1, keepdims=True).clip(1e-300)
    return memberships


def farthest_point_seeds(points: Array, count: int) -> Array:
    """A fixed start: the point farthest from the origin, then always the one farthest from those taken."""
    between = squared_distances(points, points)
    taken = [int((points**2).sum(axis=1).argmax())]
    while len(taken) < count:
        taken.append(int(between[taken].min(axis=0).argmax()))
    return points[taken]


def squared_distances(points: Array, others: Array) -> Array:
    """(n, m), between (n, d) points and (m, d) others. None is 0, so that they can be divided by."""
    squares: Array = np.add.outer((points**2).sum(axis=1), (others**2).sum(axis=1)) - 2 * points @ others.T
    return squares.clip(1e-12)
