"""Joining the scores of a topic's targets, such as a person and a place."""

from collections.abc import Iterator, Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.stretches import Stretches
from shotseek.indexer.people.tracks import face_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.scoring.evidence import Moment
from shotseek.search.scoring.fusion import Fusion, Witness
from shotseek.search.scoring.presence import stretches_on_screen
from shotseek.search.topics.topic import TopicType

NEIGHBOUR_WEIGHT = 0.5
"""How far a shot's score for a place rises towards that of the shots on both sides of it."""
FLOOR = 0.02
"""Added to each target's score, so that one that is missed lowers a compound score and does not erase it."""
SAME_MOMENT = 1.0
"""Seconds. Faces and keyframes are described at different times, and a box still holds for about this long."""
TURNED_AWAY = 1.0
"""Seconds before and after their face's track for which a person still counts as there. Actions hide faces."""


def joined(index: Snapshot, fusions: Sequence[Fusion]) -> Array:
    """One target's scores as they are. Several must all be there: the geometric mean of their shares of the best."""
    if len(fusions) == 1:
        return fusions[0].scores
    factors = []
    for fusion in fusions:
        scores = (fusion.scores / max(fusion.scores.max(), 1e-9)).clip(0)
        if fusion.kind is TopicType.LOCATION:
            scores = smoothed_place(index.catalogue.shots["stem"], scores)
        factors.append(FLOOR + scores)
    return np.asarray(np.prod(factors, axis=0) ** (1 / len(factors)))


def keyframes_with_people(fusions: Sequence[Fusion]) -> Array | None:
    """(keyframes,) bool: those at which each target that is found by its face may be on screen. None if none is."""
    masks = []
    for fusion in fusions:
        index = fusion.index
        if by_face := fusion.evidence.get(face_tracks(index).channel):
            shots, starts, ends = stretches_on_screen(by_face, np.arange(index.catalogue.shot_count), index)
            masks.append(index.catalogue.keyframes_within(Stretches(shots, starts - TURNED_AWAY, ends + TURNED_AWAY)))
    return np.all(masks, axis=0) if masks else None


def joint_moments(by_target: Sequence[list[Witness]], shots: Sequence[int]) -> Iterator[Moment | None]:
    """For each shot, the first target's moment that best shows the others too, with the boxes of all that it shows."""
    if len(by_target) == 1:
        yield from (moment for _, moment in by_target[0])
        return
    for shot, (first, best_moment), *others in zip(shots, *by_target, strict=True):
        of_others = [evidence.good_moments(shot) for evidence, _ in others]
        offers = [_with_others(moment, share, of_others) for moment, share in first.good_moments(shot)]
        yield max(offers, key=lambda offer: offer[1])[0] if offers else best_moment


def joint_spans(by_target: Sequence[Array]) -> Array:
    """(n, 2): when all targets are on screen, from each one's own spans. Where they never are, the first one's."""
    together = np.column_stack([np.max(by_target, axis=0)[:, 0], np.min(by_target, axis=0)[:, 1]])
    return np.where(together[:, :1] < together[:, 1:], together, by_target[0])


def moment_within(span: Array, moment: Moment, others: Sequence[Witness], shot: int) -> Moment:
    """The moment, or if the targets are not yet or no longer together then, another target's in their `span`.

    Only a few frames of a face are described, and none of them need lie there.
    """
    start, end = span
    if start <= moment.time <= end:
        return moment
    offers = [offer for evidence, _ in others for offer in evidence.good_moments(shot) if start <= offer[0].time <= end]
    return max(offers, key=lambda offer: offer[1])[0] if offers else moment


def _with_others(moment: Moment, worth: float, of_others: list[list[tuple[Moment, float]]]) -> tuple[Moment, float]:
    """The moment with each other target's nearest boxes, if those are near in time, and what it is worth with them."""
    boxes = list(moment.boxes)
    for offers in filter(None, of_others):
        nearest, share = min(offers, key=lambda offer: (abs(offer[0].time - moment.time), -offer[1]))
        gap = abs(nearest.time - moment.time)
        worth += share - gap / SAME_MOMENT
        if gap <= SAME_MOMENT:
            boxes += nearest.boxes
    return Moment(moment.time, boxes), worth


def smoothed_place(stems: Array, scores: Array) -> Array:
    """A close-up shows little of its place, but between two shots of one place it is most likely there too.

    `stems` has each shot's file, since only shots of one video are neighbours.
    """
    of_neighbours = np.zeros(len(scores))
    of_neighbours[1:-1] = np.minimum(scores[:-2], scores[2:]) * (stems[:-2] == stems[2:])
    return np.asarray(scores + NEIGHBOUR_WEIGHT * (of_neighbours - scores).clip(0))
