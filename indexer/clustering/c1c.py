"""C1C (Kalogeiton and Zisserman, 2020): rounds of first-neighbour links under the constraints that video gives."""

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.indexer.clustering.constraints import components, permitted
from shotseek.indexer.clustering.neighbours import nearest_others
from shotseek.indexer.clustering.problem import Problem, cluster_means, renumbered

NEIGHBOURS = 8  # candidates for each cluster's link, as the nearest may be on screen with it
LEAST_COSINE = 1.2
LEAST_AVERAGE = 0.9


def c1c(problem: Problem) -> Array:
    size = len(problem.vectors)
    labels = np.arange(size) if problem.groups is None else renumbered(problem.groups)
    together = np.asarray(problem.together, np.int64).reshape(-1, 2)
    asking = np.unique(labels if problem.fresh is None else labels[problem.fresh])
    while len(asking):
        means, apart = cluster_means(problem.vectors, labels), labels[together]
        links = first_neighbour_links(means, asking, apart, problem.threshold)
        joined = renumbered(components(links, apart, len(means)))
        labels, asking = joined[labels], np.unique(joined[links])
    return labels


def first_neighbour_links(means: Array, asking: Array, apart: Array, threshold: float) -> Array:
    directions = unit(means)
    pairs = nearest_others(directions, asking, NEIGHBOURS)
    pairs = pairs[permitted(pairs, apart, len(means))]
    cosine = np.einsum("ij,ij->i", directions[pairs[:, 0]], directions[pairs[:, 1]])
    average = cosine * np.linalg.norm(means, axis=1)[pairs].prod(axis=1)
    close = (cosine >= LEAST_COSINE * threshold) & (average >= LEAST_AVERAGE * threshold)
    pairs = pairs[close][np.argsort(-average[close], kind="stable")]
    first_mentions = np.unique(pairs.ravel(), return_index=True)[1]
    return pairs[np.unique(first_mentions // 2)]
