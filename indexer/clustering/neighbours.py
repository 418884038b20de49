"""Nearest neighbours from FAISS: exact while that is cheap, from an inverted file beyond."""

import math

import faiss
import numpy as np

from shotseek.common.arrays import Array

EXACT_COMPARISONS = 2_000_000_000
"""Up to this many dot products, the search is exact. They take some seconds, and an inverted file would save little."""
PROBED_LISTS = 16
"""The lists searched, of √n. A neighbour that this misses is mostly found in a later round, through its cluster."""
TRAINING_PER_LIST = 64
"""The training vectors for each list: enough to place its centroid, and a quarter of FAISS's default."""


def nearest_others(vectors: Array, among: Array, count: int) -> tuple[Array, Array]:
    """Pair each of the (n, d) vectors with the `count` other rows in `among` that have the greatest dot product.

    Returns the (m, 2) pairs of rows and their (m,) dot products.
    """
    dimensions = vectors.shape[1]
    queries = np.arange(len(vectors))
    index = faiss.IndexFlatIP(dimensions)
    if len(vectors) * len(among) > EXACT_COMPARISONS:
        index = faiss.IndexIVFFlat(index, dimensions, math.isqrt(len(among)), faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid = 1
        index.cp.max_points_per_centroid = TRAINING_PER_LIST
        index.train(vectors[among])
        index.nprobe = PROBED_LISTS
        # Queries that probe the same lists, taken one after another, find them in the processor's cache.
        queries = index.quantizer.assign(vectors, 1).ravel().argsort(kind="stable")
    index.add(vectors[among])
    products, found = index.search(vectors[queries], count + 1)
    # One result too many was asked for, because a vector may find itself. FAISS marks a missing result with -1.
    is_other = (found >= 0) & (among[found] != queries[:, None])
    kept = is_other & (is_other.cumsum(axis=1) <= count)
    return np.column_stack([queries[kept.nonzero()[0]], among[found[kept]]]), products[kept]
