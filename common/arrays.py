"""Array types, and the few operations on them that all layers need."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Picture: TypeAlias = NDArray[Any]
"""(height, width, 3) uint8 in BGR order, upright, with square pixels."""


def unit(vectors: Array) -> Array:
    """Scale each vector along the last axis to length 1, as float32. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.float32)
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled


def best_first(scores: Array, count: int) -> Array:
    """The indices of the `count` highest of the (n,) scores, best first, ties in order. The rest are never sorted."""
    cutoff = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    candidates = np.flatnonzero(scores >= cutoff)
    order = np.argsort(-scores[candidates], kind="stable")
    best: Array = candidates[order[:count]]
    return best


def first_of_each(keys: Array) -> Array:
    """The sorted indices of the first occurrence of each of the (n,) integer keys. `np.unique` is far slower."""
    order = np.argsort(keys)
    below_smallest = keys[order[:1]] - 1  # so that the first key starts a run too
    starts = np.flatnonzero(np.diff(keys[order], prepend=below_smallest))
    # The quick sort is not stable, so a key's first occurrence is the smallest index in its run.
    return np.sort(np.minimum.reduceat(order, starts))


def ordinals(groups: Array) -> Array:
    """(n,): 1, 2, 3... within each run of equal values in the (n,) `groups`."""
    indices = np.arange(len(groups))
    starts_run = np.append(True, groups[1:] != groups[:-1])[: len(groups)]
    run_starts = np.maximum.accumulate(np.where(starts_run, indices, 0))
    counted: Array = indices - run_starts + 1
    return counted


def best_in_group(groups: Array, values: Array) -> Array:
    """For each distinct label in the (n,) `groups`, in rising order, the index of its highest of the (n,) `values`."""
    order = np.lexsort((-values, groups))
    best: Array = order[ordinals(groups[order]) == 1]
    return best
