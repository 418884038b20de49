"""The catalogue: shots, keyframes, tracks and faces, numbered across parts. Boxes are shares of the longer side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array, best_in_group
from shotseek.common.boxes import paired_overlaps
from shotseek.indexer.channels.channel import Unit
from shotseek.indexer.storage.parts import Table, length, stack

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
