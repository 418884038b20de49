"""Naming, merging and splitting people. Each anchors every track that it concerns."""

from collections.abc import Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.storage.edits import Verdict, editing

LONGEST_NAME = 200


def name(index: Snapshot, person: str, new_name: str) -> None:
    """Giving a name that someone has already says that the two are one person."""
    new_name = " ".join(new_name.split())
    with editing(index.store) as verdicts:
        cast = Cast(index, verdicts)
        if (
            not 0 < len(new_name) <= LONGEST_NAME
            or any(ord(each) < 32 for each in new_name)
            or cast.find_track(new_name) is not None
        ):
            raise ShotseekError(f"a name needs 1 to {LONGEST_NAME} printable characters, and cannot be a track's id")
        namesake = cast.named(new_name)
        _unite(cast, verdicts, [cast.person(person), *([] if namesake is None else [namesake])], new_name)


def merge(index: Snapshot, people: Sequence[str]) -> None:
    """The first name among them is kept."""
    with editing(index.store) as verdicts:
        cast = Cast(index, verdicts)
        numbers = [cast.person(person) for person in people]
        _unite(cast, verdicts, numbers, next(filter(None, map(cast.name, numbers)), None))


def split(index: Snapshot, track_ids: Sequence[str]) -> None:
    """Take these tracks from their people, to be one new person."""
    with editing(index.store) as verdicts:
        cast = Cast(index, verdicts)
        leaving = np.isin(np.arange(len(cast.people)), [cast.track(track) for track in track_ids])
        for person in np.unique(cast.people[leaving]).tolist():
            _unite(cast, verdicts, [person], cast.name(person), leaving)
        verdicts.append(Verdict(None, [cast.anchor(track) for track in np.flatnonzero(leaving).tolist()]))


def _unite(cast: Cast, verdicts: list[Verdict], people: list[int], name: str | None, but: Array | None = None) -> None:
    """Replace these people's verdicts by one, which keeps the anchors in footage that is not in the index now."""
    anchors = []
    for person in {person for person in people if person < len(cast.verdicts)}:
        found = set(cast.locate(verdicts[person].anchors)[0].tolist())
        anchors += [anchor for at, anchor in enumerate(verdicts[person].anchors) if at not in found]
        verdicts[person] = Verdict(None, [])
    tracks = np.isin(cast.people, people) & (True if but is None else ~but)
    verdicts.append(Verdict(name, anchors + [cast.anchor(track) for track in np.flatnonzero(tracks).tolist()]))
