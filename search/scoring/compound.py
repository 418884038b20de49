"""Joining the scores of a topic's targets, such as a person and a place."""

from collections.abc import Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.topics.topic import TopicType

NEIGHBOUR_WEIGHT = 0.5
"""How far a shot's score for a place rises towards that of the shots on both sides of it."""
FLOOR = 0.02
"""Added to each target's score, so that one that is missed lowers a compound score and does not erase it."""


def joined(index: Snapshot, ranked: Sequence[tuple[Fusion, TopicType]]) -> Array:
    """One target's scores as they are. Several must all be there: the geometric mean of their shares of the best."""
    if len(ranked) == 1:
        return ranked[0][0].scores
    factors = []
    for fusion, kind in ranked:
        scores = (fusion.scores / max(fusion.scores.max(), 1e-9)).clip(0)
        if kind is TopicType.LOCATION:
            scores = smoothed_place(index.catalogue.shots["stem"], scores)
        factors.append(FLOOR + scores)
    return np.asarray(np.prod(factors, axis=0) ** (1 / len(factors)))


def smoothed_place(stems: Array, scores: Array) -> Array:
    """A close-up shows little of its place, but between two shots of one place it is most likely there too.

    `stems` has each shot's file, since only shots of one video are neighbours.
    """
    of_neighbours = np.zeros(len(scores))
    of_neighbours[1:-1] = np.minimum(scores[:-2], scores[2:]) * (stems[:-2] == stems[2:])
    return np.asarray(scores + NEIGHBOUR_WEIGHT * (of_neighbours - scores).clip(0))
