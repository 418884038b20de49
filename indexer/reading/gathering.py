"""Making the catalogue of some segments from their parts of structure. A video's must all be there, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Array, ordinals
from shotseek.indexer.reading.catalogue import KEYFRAMES, NUMBERS, SHOTS, offsets_of
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table, length, stack


@dataclass(frozen=True)
class Gathered:
    shots: Table
    keyframes: Table
    shots_of_takes: list[Array]
    """For each segment, the number of each of its takes' shot."""


def gather_catalogue(store: Store, parts: Sequence[str], sources: Mapping[str, Source]) -> Gathered:
    """`sources` is by stem."""
    tables = [read_tables(store.part(part), "takes", "keyframes") for part in parts]
    takes = stack([own for own, _ in tables if own])
    shots, shot_of_take = _shots(takes, sources) if takes else (SHOTS, NUMBERS)
    shots_of_takes = np.split(shot_of_take, offsets_of([own for own, _ in tables])[1:-1])
    keyframes = [KEYFRAMES]
    for segment, (_, rows) in enumerate(tables):
        if rows:
            keyframes.append(catalogued(rows | {"shot": shots_of_takes[segment][rows["owner"]]}, segment, KEYFRAMES))
    return Gathered(shots, stack(keyframes), shots_of_takes)


def catalogued(rows: Table, segment: int, empty: Table) -> Table:
    """A part's rows in the columns and types of `empty`, each with its place in the parts."""
    numbers = np.arange(length(rows))
    rows = rows | {"part": np.full_like(numbers, segment), "row": numbers}
    return {column: rows[column].astype(like.dtype) for column, like in empty.items()}


def listed_shots(store: Store, source: Source) -> list[ListedShot]:
    shots = gather_catalogue(store, source.parts, {source.stem: source}).shots
    rows = zip(shots["id"].tolist(), shots["start"].tolist(), shots["end"].tolist(), strict=True)
    return [ListedShot(shot.decode(), start, end) for shot, start, end in rows]


def _shots(takes: Table, sources: Mapping[str, Source]) -> tuple[Table, Array]:
    """The shots that these takes make, and each take's shot. Cuts inside a listed shot do not divide it."""
    stems = takes["source"]
    listed = takes["listed"]
    opens_shot = takes["after_cut"] & (listed == b"")
    opens_shot |= np.append(True, (stems[1:] != stems[:-1]) | (listed[1:] != listed[:-1]))
    firsts = np.flatnonzero(opens_shot)
    ids = [
        given or (stem if sources[stem.decode()].still else b"%s_%d" % (stem, number))
        for stem, given, number in zip(stems[firsts], listed[firsts], ordinals(stems[firsts]), strict=True)
    ]
    shots = {
        "id": np.array(ids),
        "stem": np.array(stems[firsts].tolist()),
        "start": takes["start"][firsts],
        "end": np.maximum.reduceat(takes["end"], firsts),
    }
    return shots, (np.cumsum(opens_shot) - 1).astype(np.int32)
