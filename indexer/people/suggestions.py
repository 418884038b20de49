"""What is worth the user's glance: two people who may be one, and a face that may not be its person's."""

from collections.abc import Iterator

import numpy as np

from shotseek.common.arrays import Array, best_first, unit
from shotseek.indexer.clustering.problem import cluster_means
from shotseek.indexer.people.cast import Cast

LEADING_PEOPLE = 1000
"""So many people, those with the most tracks, are compared with everyone."""
PARTNERS = 3
"""For each of them."""
LEAST_TRACKS = 3
"""Of two tracks, neither is the odd one."""
DOUBTFUL = 1.25
"""× the threshold. A track that is less like the rest of its person is doubtful."""


def likely_merges(cast: Cast, vectors: Array, threshold: float) -> Iterator[tuple[int, int]]:
    """Pairs of people, the most alike first. `vectors` are the tracks', and are short for poor faces."""
    counts = np.bincount(cast.people[~cast.is_hidden], minlength=cast.people.max(initial=-1) + 1)
    if np.count_nonzero(counts) < 2:
        return
    leaders = best_first(counts, min(LEADING_PEOPLE, int(np.count_nonzero(counts))))
    centres = unit(cluster_means(vectors, cast.people)) * _clarity(cast, vectors)[:, None]
    likeness = centres[leaders] @ centres.T
    likeness[:, counts == 0] = -1
    likeness[np.arange(len(leaders)), leaders] = -1
    ruled_out = {frozenset(pair) for pair in cast.people[cast.tracks.together].tolist()}
    ruled_out |= {frozenset(cast.people[tracks].tolist()) for tracks in cast.dismissed if len(tracks) > 1}
    offers = [
        (row[other], leader, other)
        for row, leader in zip(likeness, leaders.tolist(), strict=True)
        for other in best_first(row, PARTNERS).tolist()
        if row[other] >= threshold
    ]
    for _, leader, other in sorted(offers, reverse=True):
        pair = frozenset((leader, other))
        if pair not in ruled_out and not (cast.name(leader) and cast.name(other)):
            ruled_out.add(pair)
            yield leader, other


def doubtful_tracks(cast: Cast, vectors: Array, threshold: float) -> list[int]:
    """The least like the rest of their people first."""
    if not len(vectors):
        return []
    counts = np.bincount(cast.people)[cast.people]
    rest = unit(cluster_means(vectors, cast.people)[cast.people] * counts[:, None] - vectors)
    likeness = np.einsum("td,td->t", unit(vectors), rest)
    is_doubtful = (likeness < DOUBTFUL * threshold) & (counts >= LEAST_TRACKS) & ~cast.is_hidden
    is_doubtful[[tracks[0] for tracks in cast.dismissed if len(tracks) == 1]] = False
    doubtful = np.flatnonzero(is_doubtful)
    return list(doubtful[np.argsort(likeness[doubtful])].tolist())


def _clarity(cast: Cast, vectors: Array) -> Array:
    """(people,): the length of each one's longest vector. Two poor faces are alike without being one person."""
    clarity = np.zeros(cast.people.max() + 1, np.float32)
    np.maximum.at(clarity, cast.people, np.linalg.norm(vectors, axis=1))
    return clarity
