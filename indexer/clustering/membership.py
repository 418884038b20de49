"""Taking tracks out of clusters to which they are only chained.

A first-neighbour link asks that a track be like one other. Among hundreds, a blurred or turned face is always like
somebody, so each track must also be like the rest of its cluster, and the more so the poorer it is.
"""

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.clustering.problem import cluster_means, renumbered

GOOD_QUALITY = 0.3
"""From this quality, a track needs no more than the threshold."""
POOR_MARGIN = 0.15
"""What a track of quality 0 needs beyond the threshold."""
LEAST_WEIGHT = 0.02
"""Added to a track's quality, for its weight in its cluster."""


def without_strangers(labels: Array, vectors: Array, quality: Array, threshold: float, judged: Array | None) -> Array:
    """The (n,) labels, with each track that is too little like the rest of its cluster in one of its own.

    `vectors` is (n, d), each as long as the identity that it holds. If `judged` (n,) is given, only those may leave.
    """
    if not len(labels):
        return labels
    weighted = vectors * (quality + LEAST_WEIGHT)[:, None]
    sizes = np.bincount(labels)[labels]
    rest = unit(cluster_means(weighted, labels)[labels] * sizes[:, None].astype(np.float32) - weighted)
    needed = threshold + POOR_MARGIN * (1 - quality / GOOD_QUALITY).clip(0)
    leaves = (sizes > 1) & (np.einsum("ij,ij->i", vectors, rest) < needed)
    if judged is not None:
        leaves &= judged
    return renumbered(np.where(leaves, len(labels) + np.arange(len(labels)), labels))
