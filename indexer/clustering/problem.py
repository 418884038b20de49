"""What every clusterer is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from shotseek.common.arrays import Array


@dataclass(frozen=True)
class Problem:
    """n face tracks to be grouped into people. Only C1C heeds `together`, `groups`, `fresh` and `quality`."""

    vectors: Array
    """(n, d) float32: each track's mean embedding, of length 1."""
    together: Array
    """(m, 2) int: pairs of tracks that are on screen together, and so are different people."""
    threshold: float
    """The cosine similarity above which two single faces are taken for one person.

    C1C applies it after taking out what all faces share, so unrelated faces should already have a cosine near 0.
    """
    crops: Callable[[], Array]
    """Loads each track's best aligned face, (n, 112, 112, 3) BGR, for the methods that compare pixels."""
    groups: Array | None = None
    """(n,) int: tracks with one label start as one cluster and stay so, whatever `together` says."""
    people: int | None = None
    """The number of classes, for the methods that need one."""
    fresh: Array | None = None
    """(n,) bool: the tracks added since `groups` was found. The other groups are not compared with each other again."""
    quality: Array | None = None
    """(n,) from 0 to 1: that of each track's best face."""


class Clusterer(Protocol):
    def __call__(self, problem: Problem, /) -> Array:
        """(n,) int labels from 0 to k - 1, in order of first appearance. The same problem gives the same labels."""


def renumbered(labels: Array) -> Array:
    """The same partition, labelled 0 to k - 1 in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def cluster_means(vectors: Array, labels: Array) -> Array:
    """(k, d) float32: the mean of the (n, d) vectors under each of the (n,) labels, which run from 0 to k - 1.

    The means are not normalised, so the dot product of two is their members' average similarity.
    """
    return weighted_sums(vectors, labels, (1 / np.bincount(labels)[labels]).astype(np.float32))


def weighted_sums(vectors: Array, labels: Array, weights: Array) -> Array:
    """As `cluster_means`, with a weight for each vector."""
    from scipy.sparse import csr_array  # which is slow to import, and which most commands do without

    return np.asarray(csr_array((weights, (labels, np.arange(len(labels))))) @ vectors, np.float32)
