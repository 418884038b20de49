"""Agglomerative clustering with average linkage, stopped at a threshold."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from shotseek.common.arrays import Array
from shotseek.indexer.clustering.problem import Problem, renumbered
from shotseek.indexer.clustering.reference.limits import refuse_above

MAX_TRACKS = 10_000
"""The distances between this many tracks take about 1.4 GB."""


def threshold_agglomeration(problem: Problem) -> Array:
    """A `Clusterer` that merges clusters while their average cosine similarity reaches the threshold."""
    refuse_above(MAX_TRACKS, problem, "threshold")
    return average_linkage(1 - problem.vectors @ problem.vectors.T, 1 - problem.threshold)


def average_linkage(distances: Array, limit: float, classes: int | None = None) -> Array:
    """Join the nearest two clusters of the (n, n) distances until `classes` are left, or else up to `limit` apart."""
    if len(distances) < 2:
        return np.arange(len(distances))
    tree = linkage(squareform(distances, checks=False).clip(0), "average")
    if classes is None:
        return renumbered(fcluster(tree, limit, "distance"))
    return renumbered(fcluster(tree, classes, "maxclust"))
