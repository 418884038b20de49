"""Joining the scores of a topic's targets, such as a person and a place."""

from collections.abc import Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.topics.topic import TopicType

LENT = 0.5  # how far a shot's place score rises towards that of the shots on both sides of it
FLOOR = 0.02  # so that a target that is missed lowers a compound score, and does not erase it


def joined(index: Snapshot, ranked: Sequence[tuple[Fusion, TopicType]]) -> Array:
    """One target's scores as they are. Several must all be there: the geometric mean of their shares of the best."""
    if len(ranked) == 1:
        return ranked[0][0].scores
    factors = []
    for fusion, kind in ranked:
        scores = (fusion.scores / max(fusion.scores.max(), 1e-9)).clip(0)
        factors.append(FLOOR + (_with_neighbours(index, scores) if kind is TopicType.LOCATION else scores))
    return np.asarray(np.prod(factors, axis=0) ** (1 / len(factors)))


def _with_neighbours(index: Snapshot, scores: Array) -> Array:
    """A close-up shows little of its place, but between two shots of one place it is most likely there too."""
    stems, around = index.catalogue.shots["stem"], np.zeros(len(scores))
    around[1:-1] = np.minimum(scores[:-2], scores[2:]) * (stems[:-2] == stems[2:])
    return np.asarray(scores + LENT * (around - scores).clip(0))
