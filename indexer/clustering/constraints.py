"""Joining clusters along links without ever joining two that must stay apart."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from shotseek.common.arrays import Array


def permitted(links: Array, apart: Array, size: int) -> Array:
    """(m,) bool: which of the (m, 2) links among `size` clusters are not a pair in `apart`, either way round."""
    return ~np.isin(_pair_keys(links, size), _pair_keys(apart, size))


def _pair_keys(pairs: Array, size: int) -> Array:
    """(m,): one integer for each of the (m, 2) pairs, the same either way round."""
    keys: Array = np.sort(pairs, axis=1) @ np.array([size, 1])
    return keys


def components(links: Array, apart: Array, size: int) -> Array:
    """(size,) labels of the components of a forest of links, given strongest first, cut between each pair in `apart`.

    In a forest, the minimum cut between two nodes is the weakest link on the one path between them. So taking links
    from the strongest down, and leaving out each that would complete such a path, makes those cuts with no flow solver.
    """
    # For each component's root, the rows of `apart` that it holds one end of. Two that share a row cannot merge.
    constraints: dict[int, set[int]] = defaultdict(set)
    for row, (first, second) in enumerate(apart.tolist()):
        constraints[first].add(row)
        constraints[second].add(row)
    forest = DisjointSet(range(size))
    for first, second in links.tolist():
        first_root = forest[first]
        second_root = forest[second]
        if first_root != second_root and constraints[first_root].isdisjoint(constraints[second_root]):
            # Adding the smaller set to the larger keeps the total work near linear.
            smaller, larger = sorted((constraints.pop(first_root), constraints.pop(second_root)), key=len)
            larger |= smaller
            forest.merge(first, second)
            constraints[forest[first]] = larger
    return np.array([forest[node] for node in range(size)])
