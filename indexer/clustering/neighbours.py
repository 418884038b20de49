"""Nearest neighbours from FAISS: exact while that is cheap, from an inverted file beyond."""

import math

import faiss
import numpy as np

from shotseek.common.arrays import Array

EXACT_COMPARISONS = 2_000_000_000  # some seconds of matrix products; below this, an inverted file saves little
PROBED_LISTS = 16  # of √n; a neighbour that this misses is mostly met in a later round, through its cluster
TRAINING_PER_LIST = 64  # vectors: enough to place a list's centre, and a quarter of what FAISS would take


def nearest_others(vectors: Array, among: Array, count: int) -> tuple[Array, Array]:
    """Pair each of the (n, d) vectors with the `count` other rows in `among` that have the greatest dot product.

    Returns the (m, 2) pairs of rows and their (m,) dot products.
    """
    dimensions, asking = vectors.shape[1], np.arange(len(vectors))
    index = faiss.IndexFlatIP(dimensions)
    if len(vectors) * len(among) > EXACT_COMPARISONS:
        index = faiss.IndexIVFFlat(index, dimensions, math.isqrt(len(among)), faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, TRAINING_PER_LIST
        index.train(vectors[among])
        index.nprobe = PROBED_LISTS
        # Queries that probe the same lists, taken one after another, find them in the processor's cache.
        asking = index.quantizer.assign(vectors, 1).ravel().argsort(kind="stable")
    index.add(vectors[among])
    products, places = index.search(vectors[asking], count + 1)
    other = (places >= 0) & (among[places] != asking[:, None])
    kept = other & (other.cumsum(axis=1) <= count)
    return np.column_stack([asking[kept.nonzero()[0]], among[places[kept]]]), products[kept]
