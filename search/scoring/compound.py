"""Joining the scores of a topic's targets, such as a person and a place."""

from collections.abc import Iterator, Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.people.tracks import face_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import select
from shotseek.search.scoring.evidence import Moment
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.topics.topic import TopicType

NEIGHBOUR_WEIGHT = 0.5
"""How far a shot's score for a place rises towards that of the shots on both sides of it."""
FLOOR = 0.02
"""Added to each target's score, so that one that is missed lowers a compound score and does not erase it."""
SAME_MOMENT = 1.0
"""Seconds. Faces and keyframes are described at different times, and a box still holds for about this long."""
SAME_FACE = 0.15
"""A face whose similarity is within this of its shot's best is taken for the same person."""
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
    """(keyframes,) bool: those at which each of these targets that is found by its face may be on screen.

    In each shot, that is while a face is there that matches nearly as well as the shot's best. None if there is no
    such target.
    """
    masks = []
    for fusion in fusions:
        catalogue = fusion.index.catalogue
        tracks = face_tracks(fusion.index)
        for matches in fusion.evidence[tracks.channel].matches if tracks.channel in fusion.evidence else ():
            shots = tracks.tracks["shot"][tracks.faces["track"]]
            best = fusion.evidence[tracks.channel].scores[0, shots]
            theirs = select(tracks.tracks, np.unique(tracks.faces["track"][matches.scores >= best - SAME_FACE]))
            masks.append(
                catalogue.keyframes_within(theirs["shot"], theirs["start"] - TURNED_AWAY, theirs["end"] + TURNED_AWAY)
            )
    return np.all(masks, axis=0) if masks else None


def joint_moments(fusions: Sequence[Fusion], shots: Sequence[int]) -> Iterator[Moment | None]:
    """For each shot, the first target's moment that best shows the others too, with the boxes of all that it shows."""
    if len(fusions) == 1:
        yield from fusions[0].moments(shots)
        return
    by_shot = zip(*(fusion.witnesses(shots) for fusion in fusions), strict=True)
    for shot, ((first, best_moment), *others) in zip(shots, by_shot, strict=True):
        of_others = [evidence.good_moments(shot) for evidence, _ in others]
        offers = [_with_others(moment, share, of_others) for moment, share in first.good_moments(shot)]
        yield max(offers, key=lambda offer: offer[1])[0] if offers else best_moment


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
