"""The catalogue: shots, keyframes, tracks and faces, numbered across parts. Boxes are shares of the longer side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import paired_overlaps
from shotseek.indexer.channels.channel import Descriptor, Unit
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import Table, length, read_tables, stack
from shotseek.indexer.storage.store import Store

_NUMBERS, _TIMES, _BOXES = np.empty(0, np.int32), np.empty(0), np.empty((0, 4), np.float32)
_PLACE = {"part": _NUMBERS, "row": _NUMBERS}
EMPTY: dict[str, Table] = {
    "shots": {"id": np.empty(0, "S1"), "stem": np.empty(0, "S1"), "start": _TIMES, "end": _TIMES},
    "keyframes": {
        "shot": _NUMBERS,
        "time": _TIMES,
        "view": np.empty(0, bool),
        "size": _NUMBERS.reshape(0, 2),
        **_PLACE,
    },
    "tracks": {"shot": _NUMBERS, "start": _TIMES, "end": _TIMES, **_PLACE},
    "sightings": {"track": _NUMBERS, "time": _TIMES, "box": _BOXES},
    "faces": {"track": _NUMBERS, "time": _TIMES, "box": _BOXES, "quality": np.empty(0, np.float32), **_PLACE},
}
OUT_OF_SIGHT = 1.5  # seconds between sightings: longer than a face is followed
ONE_FACE = 0.25  # overlap from which two tracks may have followed the same face
REFERS_TO = {"shot": "shots", "track": "tracks", "part": "parts"}


def catalogue_of(store: Store, parts: Sequence[str], sources: dict[str, Source]) -> dict[str, Table]:
    """The catalogue tables of some parts. A video's parts must all be there, in order."""
    pieces: dict[str, list[Table]] = {name: [empty] for name, empty in EMPTY.items()}
    takes: list[Table] = []
    for number, part in enumerate(parts):
        before = {"shot": sum(map(length, takes)), "track": sum(map(length, pieces["tracks"]))}
        part_takes, *tables = read_tables(store.part(part), "takes", *list(EMPTY)[1:])
        takes += [part_takes] if part_takes else []
        for name, table in zip(list(EMPTY)[1:], tables, strict=True):
            if table:
                parent = next(iter(EMPTY[name]))  # until the shots are known, "shot" holds the take
                rows = np.arange(length(table))
                table |= {parent: table["owner"] + before[parent], "part": np.full_like(rows, number), "row": rows}
                pieces[name].append({column: table[column].astype(like.dtype) for column, like in EMPTY[name].items()})
    catalogue = {name: stack(tables) for name, tables in pieces.items()}
    if takes:
        catalogue["shots"], shot_of_take = _shots(stack(takes), sources)
        for name in ("keyframes", "tracks"):
            catalogue[name]["shot"] = shot_of_take[catalogue[name]["shot"]]
    return catalogue


def _shots(takes: Table, sources: dict[str, Source]) -> tuple[Table, Array]:
    """The shots that these takes make, and each take's shot."""
    stems, listed = takes["source"], takes["listed"]
    opens = takes["after_cut"] & (listed == b"")
    opens |= np.append(True, (stems[1:] != stems[:-1]) | (listed[1:] != listed[:-1]))
    firsts = np.flatnonzero(opens)
    ids = [
        given or (stem if sources[stem.decode()].still else b"%s_%d" % (stem, number))
        for stem, given, number in zip(stems[firsts], listed[firsts], ordinals(stems[firsts]), strict=True)
    ]
    ends = np.maximum.reduceat(takes["end"], firsts)
    shots = {
        "id": np.array(ids),
        "stem": np.array(stems[firsts].tolist()),
        "start": takes["start"][firsts],
        "end": ends,
    }
    return shots, (np.cumsum(opens) - 1).astype(np.int32)


def ordinals(groups: Array) -> Array:
    """1, 2, 3... within each run of equal values."""
    places = np.arange(len(groups))
    starts = np.where(np.append(True, groups[1:] != groups[:-1])[: len(groups)], places, 0)
    counted: Array = places - np.maximum.accumulate(starts) + 1
    return counted


def listed_shots(store: Store, source: Source) -> list[ListedShot]:
    shots = catalogue_of(store, source.parts, {source.stem: source})["shots"]
    rows = zip(shots["id"].tolist(), shots["start"].tolist(), shots["end"].tolist(), strict=True)
    return [ListedShot(shot.decode(), start, end) for shot, start, end in rows]


def descriptor_rows(store: Store, parts: Sequence[str], descriptor: Descriptor) -> Iterator[Table]:
    """A descriptor's rows, a part at a time, with `owner` counted across the parts. Faces get their `track` too."""
    owners = tracks = 0
    for part in parts:
        parent = "faces" if descriptor.unit is Unit.FACE else "keyframes"
        rows, parents = read_tables(store.part(part), descriptor.table, parent)
        if length(rows):
            if descriptor.unit is Unit.FACE:
                rows["track"] = parents["owner"] + tracks
                tracks = rows["track"][-1] + 1
            yield rows | {"owner": rows["owner"] + owners}
        owners += length(parents)


@dataclass(frozen=True)
class Catalogue:
    """The shards' catalogues as one. Each table is joined when it is first used."""

    shards: Sequence[dict[str, Table]]
    part_counts: Sequence[int]

    def offsets(self, name: str) -> Array:
        """The number of each shard's first row in a table, then the table's length."""
        return np.cumsum([0, *(self.part_counts if name == "parts" else (length(each[name]) for each in self.shards))])

    def _joined(self, name: str) -> Table:
        table = stack([EMPTY[name], *(shard[name] for shard in self.shards)])
        for column in table.keys() & REFERS_TO.keys():
            table[column] += np.repeat(self.offsets(REFERS_TO[column])[:-1], np.diff(self.offsets(name)))
        return table

    @cached_property
    def shots(self) -> Table:
        return self._joined("shots")

    @cached_property
    def keyframes(self) -> Table:
        return self._joined("keyframes")

    @cached_property
    def tracks(self) -> Table:
        return self._joined("tracks")

    @cached_property
    def sightings(self) -> Table:
        return self._joined("sightings")

    @cached_property
    def faces(self) -> Table:
        return self._joined("faces")

    @cached_property
    def best_faces(self) -> Array:
        """The face of highest quality in each track."""
        return best_in_group(self.faces["track"], self.faces["quality"])

    @cached_property
    def together(self) -> Array:
        """(m, 2): the pairs of tracks that are on screen at one moment."""
        tracks, times = self.sightings["track"], self.sightings["time"]
        order = np.lexsort((times, self.tracks["shot"][tracks]))
        tracks, times, shots = tracks[order].astype(np.int64), times[order], self.tracks["shot"][tracks[order]]
        boxes = self.sightings["box"][order]
        pairs, firsts, gap = [np.empty(0, np.int64)], np.arange(len(order)), 0
        while len(firsts):
            gap += 1
            firsts = firsts[firsts + gap < len(order)]
            firsts = firsts[(times[firsts + gap] == times[firsts]) & (shots[firsts + gap] == shots[firsts])]
            apart = firsts[paired_overlaps(boxes[firsts], boxes[firsts + gap]) < ONE_FACE]
            pairs.append(np.unique(tracks[apart] << 32 | tracks[apart + gap]))
        return np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), 2**32))

    @cached_property
    def screen_times(self) -> Array:
        """Each track's seconds, less the gaps in which its person was out of sight."""
        tracks, gaps = self.sightings["track"], np.diff(self.sightings["time"])
        away = (gaps > OUT_OF_SIGHT) & (tracks[1:] == tracks[:-1])
        absent = np.bincount(tracks[1:][away], gaps[away], length(self.tracks))
        return np.asarray(self.tracks["end"] - self.tracks["start"] - absent)

    def shot_edges(self, unit: Unit) -> Array:
        """The number of each shot's first keyframe or face, then their count."""
        return self._face_edges if unit is Unit.FACE else self._keyframe_edges

    @cached_property
    def _keyframe_edges(self) -> Array:
        return np.searchsorted(self.keyframes["shot"], np.arange(length(self.shots) + 1))

    @cached_property
    def _face_edges(self) -> Array:
        return np.searchsorted(self.tracks["shot"][self.faces["track"]], np.arange(length(self.shots) + 1))

    def keyframe_near(self, shot: int, time: float) -> int:
        first, last = self._keyframe_edges[shot : shot + 2]
        return int(first + abs(self.keyframes["time"][first:last] - time).argmin())

    def view_of(self, keyframe: int) -> int:
        """The last view at or before a keyframe. Every shot opens with one."""
        while not self.keyframes["view"][keyframe]:
            keyframe -= 1
        return keyframe

    def owners(self, unit: Unit) -> Table:
        return self.faces if unit is Unit.FACE else self.keyframes


def best_in_group(groups: Array, values: Array) -> Array:
    """For each group, in their order, the row of its highest value."""
    order = np.lexsort((-values, groups))
    best: Array = order[ordinals(groups[order]) == 1]
    return best
