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
    """The places of the `count` highest scores, equal ones in their order, without sorting the rest."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    best: Array = places[np.argsort(-scores[places], kind="stable")[:count]]
    return best


def first_of_each(keys: Array) -> Array:
    """The place of each distinct key's first occurrence, in rising order. `np.unique` takes several times as long."""
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] - 1))
    return np.sort(np.minimum.reduceat(order, starts))


def ordinals(groups: Array) -> Array:
    """1, 2, 3... within each run of equal values."""
    places = np.arange(len(groups))
    starts = np.where(np.append(True, groups[1:] != groups[:-1])[: len(groups)], places, 0)
    counted: Array = places - np.maximum.accumulate(starts) + 1
    return counted


def best_in_group(groups: Array, values: Array) -> Array:
    """For each group, in their order, the row of its highest value."""
    order = np.lexsort((-values, groups))
    best: Array = order[ordinals(groups[order]) == 1]
    return best
