"""Nearest neighbours from FAISS: exact while that is cheap, from an inverted file beyond."""

import math

import faiss
import numpy as np

from shotseek.common.arrays import Array

EXACT_COMPARISONS = 2_000_000_000  # a few seconds of matrix products: about the cost of training and filling the lists
PROBED_LISTS = 24  # of √n lists; a neighbour that this misses is mostly met in a later round, through its cluster


def nearest_others(vectors: Array, asking: Array, count: int) -> Array:
    """(m, 2) pairs of a row in `asking` and one of the `count` other rows of greatest dot product, nearest first."""
    size, dimensions = vectors.shape
    index = faiss.IndexFlatIP(dimensions)
    if len(asking) * size > EXACT_COMPARISONS:
        index = faiss.index_factory(dimensions, f"IVF{math.isqrt(size)},Flat", faiss.METRIC_INNER_PRODUCT)
        index.cp.max_points_per_centroid = 64
        index.train(vectors)
        index.nprobe = PROBED_LISTS
        # Queries that probe the same lists, taken one after another, find them in the processor's cache.
        asking = asking[index.quantizer.assign(vectors[asking], 1).ravel().argsort(kind="stable")]
    index.add(vectors)
    found = index.search(vectors[asking], count + 1)[1]
    other = (found >= 0) & (found != asking[:, None])
    rows, columns = np.nonzero(other & (other.cumsum(axis=1) <= count))
    return np.column_stack([asking[rows], found[rows, columns]])
