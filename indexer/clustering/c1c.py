"""C1C (Kalogeiton and Zisserman, 2020): rounds of first-neighbour links under the constraints that video gives.

The published method goes on until everything is joined. Here a link must also be close enough, so the rounds end by
themselves, with one cluster a person and strangers left alone.
"""

import math

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.clustering.constraints import components, permitted
from shotseek.indexer.clustering.neighbours import nearest_others
from shotseek.indexer.clustering.problem import Problem, cluster_means, renumbered

NEIGHBOURS = 8
"""The candidates for each cluster's link. Several are needed, because the nearest may be on screen with it."""
MIN_AVERAGE_SIMILARITY = 0.65
"""The least average similarity of two linked clusters' tracks, as a share of the threshold.

The means of many poor faces grow alike although the faces are not, and only the average similarity shows that.
"""
LARGE_CLUSTER_MARGIN = 0.3
"""The threshold rises by up to this share between large clusters, whose means are steady, to keep look-alikes apart."""
MIN_QUALITY = 0.3
"""The mean face quality that one side of a link needs, because ears, blurs and backs of heads all look alike."""
CERTAIN_COSINE = 0.85
"""The cosine from which even two clusters of poor quality are one person."""
CALIBRATED_CLUSTERS = 1_000
"""Among up to this many clusters the threshold seldom lets a look-alike through. Among more, it rises."""
SAMPLE_SIZE = 2_000
"""The tracks from which the component common to all faces is estimated, to within a few percent."""
MAX_PERSON_WEIGHT = 0.1
"""The most weight that one person's tracks have together in that estimate."""


def c1c(problem: Problem) -> Array:
    """A `Clusterer`. Each round links clusters to their first neighbours and merges them, until no link is left."""
    size = len(problem.vectors)
    if size == 0:
        return np.arange(0)
    vectors = unit(problem.vectors - common_part(problem.vectors, problem.threshold))
    together = np.asarray(problem.together, np.int64).reshape(-1, 2)
    labels = np.arange(size) if problem.groups is None else renumbered(problem.groups)
    quality = np.ones(size) if problem.quality is None else problem.quality
    changed = np.unique(labels if problem.fresh is None else labels[problem.fresh])
    while len(changed):  # two clusters that have both stayed as they were have been compared already
        means = cluster_means(vectors, labels)
        apart = labels[together]  # (m, 2) cannot-link pairs of clusters
        links = first_neighbour_links(means, labels, quality, changed, apart, problem.threshold)
        joined = renumbered(components(links, apart, len(means)))
        labels = joined[labels]
        changed = np.unique(joined[links])
    return labels


def common_part(vectors: Array, threshold: float) -> Array:
    """(d,): the component that different people's (n, d) embeddings share.

    Blurred and turned faces hold little else, so unless it is subtracted it links them all. It is the mean, with a cap
    on each person's weight, because in a home video the plain mean is the face of its star. Tracks whose cosine reaches
    `threshold` count as one person.
    """
    by_value = vectors[:, 0].argsort(kind="stable")  # so that the sample does not depend on the tracks' order
    sample = vectors[by_value[:: math.ceil(len(vectors) / SAMPLE_SIZE)]]
    person_share = (sample @ sample.T >= threshold).mean(axis=1)
    weights = MAX_PERSON_WEIGHT / person_share.clip(MAX_PERSON_WEIGHT)
    common: Array = (weights @ sample / len(sample)).astype(np.float32)
    return common


def first_neighbour_links(
    means: Array, labels: Array, quality: Array, changed: Array, apart: Array, threshold: float
) -> Array:
    """(m, 2), strongest first: each cluster's link to its best neighbour that is close enough and not ruled out.

    `means` is (k, d), one for each cluster, and `labels` and `quality` are (n,), one for each track. Neighbours are
    sought among the `changed` clusters only, and `apart` holds the cannot-link pairs of clusters.
    """
    pairs, cosine = nearest_others(unit(means), changed, NEIGHBOURS)
    average_similarity = cosine * np.linalg.norm(means, axis=1)[pairs].prod(axis=1)
    sizes = np.bincount(labels)
    mean_quality = np.bincount(labels, quality) / sizes

    means_are_close = cosine >= least_cosine(threshold, len(means), sizes[pairs].min(axis=1))
    tracks_are_close = average_similarity >= MIN_AVERAGE_SIMILARITY * threshold
    is_reliable = (mean_quality[pairs].max(axis=1) >= MIN_QUALITY) | (cosine >= CERTAIN_COSINE)
    accepted = means_are_close & tracks_are_close & is_reliable

    strongest_first = np.argsort(-average_similarity[accepted], kind="stable")
    pairs = pairs[accepted][strongest_first]
    pairs = pairs[permitted(pairs, apart, len(means))]
    # The first pair that mentions a cluster is its strongest link.
    first_mentions = np.unique(pairs.ravel(), return_index=True)[1]
    links: Array = pairs[np.unique(first_mentions // 2)]
    return links


def least_cosine(threshold: float, clusters: int, smaller: Array) -> Array:
    """(m,): the cosine that each pair needs for a link, given the (m,) number of tracks in its `smaller` cluster.

    `threshold` rises with the number of `clusters` as the best of n chance matches does, by √log n. It is scaled in
    Fisher's z, so that it stays below 1.
    """
    count_factor = math.sqrt(math.log(max(clusters, CALIBRATED_CLUSTERS), CALIBRATED_CLUSTERS))
    size_factor = 1 + LARGE_CLUSTER_MARGIN * (1 - 1 / smaller)
    fisher_z = math.atanh(min(threshold, 1 - 1e-6))
    return np.asarray(np.tanh(fisher_z * (count_factor * size_factor)))
