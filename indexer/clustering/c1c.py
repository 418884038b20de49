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

NEIGHBOURS = 8  # candidates for each cluster's link, as the nearest may be on screen with it
LEAST_AVERAGE = 0.65  # × threshold; means of many poor faces grow alike though the faces are not, and this tells
WELL_KNOWN = 0.3  # the bar rises by this share between large clusters, whose means are steady: look-alikes stay apart
CLEAR = 0.3  # mean quality that one side of a link needs: ears, blurs and backs of heads are all alike
TWINS = 0.85  # cosine from which even two poor clusters are one person
CROWD = 1_000  # clusters among which the threshold seldom lets a look-alike through; among more, it rises
SAMPLE = 2_000  # tracks: enough to find what all faces share to within a few percent
LARGEST_SAY = 0.1  # the most of one person's face that can be mistaken for what all faces share


def c1c(problem: Problem) -> Array:
    size = len(problem.vectors)
    if size == 0:
        return np.arange(0)
    vectors = unit(problem.vectors - common_part(problem.vectors, problem.threshold))
    together = np.asarray(problem.together, np.int64).reshape(-1, 2)
    labels = np.arange(size) if problem.groups is None else renumbered(problem.groups)
    quality = np.ones(size) if problem.quality is None else problem.quality
    changed = np.unique(labels if problem.fresh is None else labels[problem.fresh])
    while len(changed):  # two clusters that have both stayed as they were have been compared already
        means, apart = cluster_means(vectors, labels), labels[together]
        links = first_neighbour_links(means, labels, quality, changed, apart, problem.threshold)
        joined = renumbered(components(links, apart, len(means)))
        labels, changed = joined[labels], np.unique(joined[links])
    return labels


def common_part(vectors: Array, threshold: float) -> Array:
    """(d,): what different people's embeddings share. Blurred and turned faces hold little else, so it chains them.

    This is the mean, with a cap on each person's say: in a home video, the plain mean is the face of its star.
    """
    by_value = vectors[:, 0].argsort(kind="stable")  # so that the sample does not depend on the tracks' order
    sample = vectors[by_value[:: math.ceil(len(vectors) / SAMPLE)]]
    alike = (sample @ sample.T >= threshold).mean(axis=1)
    common: Array = (LARGEST_SAY / alike.clip(LARGEST_SAY) @ sample / len(sample)).astype(np.float32)
    return common


def first_neighbour_links(
    means: Array, labels: Array, quality: Array, changed: Array, apart: Array, threshold: float
) -> Array:
    """(m, 2), strongest first: each cluster's link to its best neighbour that is close enough and not ruled out."""
    pairs, cosine = nearest_others(unit(means), changed, NEIGHBOURS)
    average = cosine * np.linalg.norm(means, axis=1)[pairs].prod(axis=1)
    sizes = np.bincount(labels)
    clearness = (np.bincount(labels, quality) / sizes)[pairs].max(axis=1)
    bar = least_cosine(threshold, len(means), sizes[pairs].min(axis=1))
    close = (cosine >= bar) & (average >= LEAST_AVERAGE * threshold)
    close &= (clearness >= CLEAR) | (cosine >= TWINS)
    pairs = pairs[close][np.argsort(-average[close], kind="stable")]
    pairs = pairs[permitted(pairs, apart, len(means))]
    first_mentions = np.unique(pairs.ravel(), return_index=True)[1]
    links: Array = pairs[np.unique(first_mentions // 2)]
    return links


def least_cosine(threshold: float, clusters: int, smaller: Array) -> Array:
    """The bar for each pair, given the size of its smaller cluster.

    It rises as the best of n chance matches does, by √log n, and in Fisher's z so that it stays below 1.
    """
    growth = math.sqrt(math.log(max(clusters, CROWD), CROWD)) * (1 + WELL_KNOWN * (1 - 1 / smaller))
    return np.asarray(np.tanh(math.atanh(min(threshold, 1 - 1e-6)) * growth))
