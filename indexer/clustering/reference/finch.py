"""FINCH (Sarfraz et al., 2019): link each item to its first neighbour, take the components' means, and repeat."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shotseek.common.arrays import Array, unit
from shotseek.indexer.clustering.neighbours import nearest_others
from shotseek.indexer.clustering.problem import Problem, cluster_means, renumbered


def finch(problem: Problem) -> Array:
    """The level whose number of clusters is nearest to that of the people, or the finest if that is not given."""
    if len(problem.vectors) < 2:
        return np.arange(len(problem.vectors))
    levels = hierarchy(problem.vectors)
    people = problem.people
    if people is None:
        return next(levels)
    return min(levels, key=lambda labels: abs(labels.max() + 1 - people))


def hierarchy(vectors: Array) -> Iterator[Array]:
    """(n,) labels of ever coarser partitions of two or more vectors, down to a single cluster."""
    labels = np.arange(len(vectors))
    while (size := labels.max() + 1) > 1:
        links, _ = nearest_others(unit(cluster_means(vectors, labels)), np.arange(size), 1)
        graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(size, size))
        _, component_of_cluster = connected_components(graph, directed=False)
        labels = renumbered(component_of_cluster)[labels]
        yield labels
