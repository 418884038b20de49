"""Joining clusters along links without ever joining two that must stay apart."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from shotseek.common.arrays import Array


def permitted(links: Array, apart: Array, size: int) -> Array:
    """(m,) bool: which of the (m, 2) links among `size` clusters are not a pair in `apart`, either way round."""
    link_keys, apart_keys = (np.sort(pairs, axis=1) @ np.array([size, 1]) for pairs in (links, apart))
    return ~np.isin(link_keys, apart_keys)


def components(links: Array, apart: Array, size: int) -> Array:
    """(size,) labels of the components of a forest of links, given strongest first, cut between each pair in `apart`.

    In a forest, the minimum cut between two nodes is the weakest link on the one path between them. So taking links
    from the strongest down, and leaving out each that would complete such a path, makes those cuts with no flow solver.
    """
    rivals = defaultdict[int, set[int]](set)  # for each component's root, the rows of `apart` that it has an end of
    for row, (first, second) in enumerate(apart.tolist()):
        rivals[first].add(row)
        rivals[second].add(row)
    forest = DisjointSet(range(size))
    for first, second in links.tolist():
        roots = forest[first], forest[second]
        if roots[0] != roots[1] and rivals[roots[0]].isdisjoint(rivals[roots[1]]):
            fewer, more = sorted((rivals.pop(root) for root in roots), key=len)
            more |= fewer
            forest.merge(first, second)
            rivals[forest[first]] = more
    return np.array([forest[node] for node in range(size)])
