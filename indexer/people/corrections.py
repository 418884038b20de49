"""Naming, merging and splitting people. Each anchors every track that it concerns."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.people.tracks import EXTRACTOR
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.edits import Verdict, editing, read_edits
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store

LONGEST_NAME = 200


def name(index: Snapshot, person: str, new_name: str) -> None:
    """Giving a name that someone has already says that the two are one person."""
    new_name = " ".join(new_name.split())
    with editing(index.store) as edits:
        cast = Cast(index, edits)
        printable = all(unicodedata.category(each) not in ("Cc", "Cs") for each in new_name)
        if not printable or not 0 < len(new_name) <= LONGEST_NAME or cast.find_track(new_name) is not None:
            raise ShotseekError(f"a name needs 1 to {LONGEST_NAME} printable characters, and cannot be a track's id")
        namesake = cast.named(new_name)
        people = [cast.person(person)] if namesake is None else [cast.person(person), namesake]
        _unite(cast, edits.verdicts, people, new_name)


def merge(index: Snapshot, people: Sequence[str]) -> None:
    """The first name among them is kept."""
    with editing(index.store) as edits:
        cast = Cast(index, edits)
        numbers = [cast.person(person) for person in people]
        _unite(cast, edits.verdicts, numbers, next(filter(None, map(cast.name, numbers)), None))


def split(index: Snapshot, track_ids: Sequence[str]) -> None:
    """Take these tracks from their people, to be one new person."""
    with editing(index.store) as edits:
        cast = Cast(index, edits)
        leaving = np.isin(np.arange(len(cast.people)), [cast.track(track) for track in track_ids])
        for person in np.unique(cast.people[leaving]).tolist():
            if cast.name(person) and leaving[cast.people == person].all():
                raise ShotseekError(
                    f"those are all the tracks of {cast.name(person)}, whose name would be lost: "
                    "leave one out, or give the person another name"
                )
            _unite(cast, edits.verdicts, [person], cast.name(person), leaving)
        edits.verdicts.append(Verdict(None, [cast.anchor(track) for track in np.flatnonzero(leaving).tolist()]))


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


def _unite(
    cast: Cast, verdicts: list[Verdict], people: list[int], name: str | None, leaving: Array | None = None
) -> None:
    """Replace these people's verdicts by one, for all their tracks but those that are `leaving`.

    It keeps their anchors in footage that is not in the index now.
    """
    anchors = []
    for person in {person for person in people if person < len(cast.verdicts)}:
        found = set(cast.locate(verdicts[person].anchors)[0].tolist())
        anchors += [anchor for at, anchor in enumerate(verdicts[person].anchors) if at not in found]
        verdicts[person] = Verdict(None, [])
    is_theirs = np.isin(cast.people, people)
    if leaving is not None:
        is_theirs &= ~leaving
    verdicts.append(Verdict(name, anchors + [cast.anchor(track) for track in np.flatnonzero(is_theirs).tolist()]))
