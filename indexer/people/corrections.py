"""Naming, merging, splitting and hiding people. Each anchors every track that it concerns, and can be undone."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.people.tracks import EXTRACTOR
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.edits import Verdict, editing, read_edits
from shotseek.indexer.storage.journal import Edit, journalled
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store

LONGEST_NAME = 200


class NameTakenError(ShotseekError):
    """Giving the name would make one person of two."""


def name(index: Snapshot, person: str, new_name: str, *, merge: bool) -> Edit:
    """With `merge`, giving a name that someone has already says that the two are one person."""
    new_name = " ".join(new_name.split())
    with _correcting(index) as (cast, edit):
        printable = all(unicodedata.category(each) not in ("Cc", "Cs") for each in new_name)
        if not printable or not 0 < len(new_name) <= LONGEST_NAME or cast.find_track(new_name) is not None:
            raise ShotseekError(f"a name needs 1 to {LONGEST_NAME} printable characters, and cannot be a track's id")
        people = [cast.person(person)]
        edit.what = f"named {_labels(cast, people)} {new_name}"
        if (namesake := cast.named(new_name)) is not None and namesake not in people:
            if not merge:
                advice = "give another name, or --merge if the two are one person"
                raise NameTakenError(f"someone else is named {cast.name(namesake)} already: {advice}")
            edit.what = f"merged {_labels(cast, people)} into {new_name}"
            people.append(namesake)
        _unite(cast, people, new_name)
    return edit


def unname(index: Snapshot, person: str) -> Edit:
    with _correcting(index) as (cast, edit):
        number = cast.person(person)
        if cast.name(number) is None:
            raise ShotseekError(f"{person} has no name")
        edit.what = f"cleared the name {cast.name(number)}"
        _unite(cast, [number], None)
    return edit


def hide(index: Snapshot, person: str, *, hidden: bool) -> Edit:
    with _correcting(index) as (cast, edit):
        number = cast.person(person)
        edit.what = f"{'hid' if hidden else 'brought back'} {_labels(cast, [number])}"
        _unite(cast, [number], cast.name(number), hidden=hidden)
    return edit


def merge(index: Snapshot, people: Sequence[str]) -> Edit:
    """The first name among them is kept."""
    with _correcting(index) as (cast, edit):
        numbers = list(dict.fromkeys(map(cast.person, people)))
        edit.what = f"merged {_labels(cast, numbers)}"
        _unite(cast, numbers, next(filter(None, map(cast.name, numbers)), None))
    return edit


def split(index: Snapshot, track_ids: Sequence[str]) -> Edit:
    """Take these tracks from their people, to be one new person."""
    with _correcting(index) as (cast, edit):
        leaving = np.isin(np.arange(len(cast.people)), [cast.track(track) for track in track_ids])
        people = np.unique(cast.people[leaving]).tolist()
        anchors = [cast.anchor(track) for track in np.flatnonzero(leaving).tolist()]
        edit.what = f"took {len(anchors):,} of the faces from {_labels(cast, people)}"
        for person in people:
            staying = np.flatnonzero((cast.people == person) & ~leaving)
            if cast.name(person) and not len(staying):
                raise ShotseekError(
                    f"those are all the tracks of {cast.name(person)}, whose name would be lost: "
                    "leave one out, or give the person another name"
                )
            if len(staying):
                typical = staying[(cast.tracks.vectors[staying] @ cast.centres[person]).argmax()]
                cast.edits.dismissed.append([anchors[0], cast.anchor(typical)])
            _unite(cast, [person], cast.name(person), leaving, hidden=bool(cast.is_hidden[staying].any()))
        cast.edits.verdicts.append(Verdict(None, anchors))
    return edit


def dismiss(index: Snapshot, track_ids: Sequence[str]) -> Edit:
    """Record that two tracks are of different people, or that one is its person's."""
    with _correcting(index) as (cast, edit):
        tracks = [cast.track(track) for track in track_ids]
        labels = _labels(cast, cast.people[tracks].tolist())
        edit.what = f"kept {labels} apart" if len(tracks) > 1 else f"confirmed a face of {labels}"
        cast.edits.dismissed.append([cast.anchor(track) for track in tracks])
    return edit


def secure_names(store: Store, live: Manifest, staying: Sequence[Source]) -> None:
    """Before the index changes, write down all that the names depend on and that only the index knows.

    That is which files are copies of one footage, and which tracks have their name from footage that is leaving.
    """
    if not store.edits.exists():
        return
    leaving = {source.lineage for source in live.sources if EXTRACTOR in source.evidence}
    leaving -= {source.lineage for source in staying if EXTRACTOR in source.evidence}
    copies = [source for source in (*live.sources, *staying) if source.fingerprint != source.lineage]
    saved = read_edits(store)
    if not leaving and all(saved.original(each.fingerprint) == saved.original(each.lineage) for each in copies):
        return
    with editing(store) as edits:
        edits.link_all(copies)
        cast = Cast(Snapshot(store, live), edits)
        leaving = set(map(edits.original, leaving))
        for person, verdict in enumerate(edits.verdicts):
            if any(edits.original(anchor.lineage) in leaving for anchor in verdict.anchors):
                followers = np.flatnonzero((cast.people == person) & (cast.anchored < 0)).tolist()
                verdict.anchors.extend(map(cast.anchor, followers))


@contextmanager
def _correcting(index: Snapshot) -> Iterator[tuple[Cast, Edit]]:
    with journalled(index.store) as (edits, edit):
        yield Cast(index, edits), edit


def _labels(cast: Cast, people: Sequence[int]) -> str:
    labels = [cast.label(person) for person in people if cast.name(person) or person in cast.portraits]
    return " and ".join(labels) if len(labels) <= 2 else f"{labels[0]} and {len(labels) - 1:,} others"


def _unite(
    cast: Cast, people: Sequence[int], name: str | None, leaving: Array | None = None, *, hidden: bool = False
) -> None:
    """Replace these people's verdicts by one, for all their tracks but those that are `leaving`.

    It keeps their anchors in footage that is not in the index now.
    """
    anchors = []
    names = []
    for person in (person for person in people if person < len(cast.verdicts)):
        verdict = cast.verdicts[person]
        found = set(cast.locate(verdict.anchors)[0].tolist())
        anchors += [anchor for at, anchor in enumerate(verdict.anchors) if at not in found]
        names += [*verdict.former_names, verdict.name]
        cast.edits.verdicts[person] = Verdict(None, [])
    is_theirs = np.isin(cast.people, people)
    if leaving is not None:
        is_theirs &= ~leaving
    anchors += [cast.anchor(track) for track in np.flatnonzero(is_theirs).tolist()]
    former_names = [each for each in dict.fromkeys(names) if each and each != name]
    cast.edits.verdicts.append(Verdict(name, anchors, former_names, hidden))
