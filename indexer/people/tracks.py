"""An index's face tracks, their sightings and their described faces, numbered across its shards.

Boxes are in shares of the picture's longer side.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from shotseek.common.arrays import Array, best_in_group
from shotseek.common.boxes import paired_overlaps
from shotseek.indexer.reading.catalogue import NUMBERS, TIMES, Units, join_shards, offsets_of
from shotseek.indexer.reading.gathering import catalogued
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.reading.stored import StoredRows
from shotseek.indexer.storage.tables import Table, length, stack

EXTRACTOR = "faces"
LEARNED_IDENTITY = "face"
CLASSICAL_IDENTITY = "classic-face"
"""An index with faces has one of these two channels, whose derived files hold the tables below."""

BOXES = np.empty((0, 4), np.float32)
EMPTY: dict[str, Table] = {
    "tracks": {"shot": NUMBERS, "start": TIMES, "end": TIMES, "part": NUMBERS, "row": NUMBERS},
    "sightings": {"track": NUMBERS, "time": TIMES, "box": BOXES},
    "faces": {"track": NUMBERS, "time": TIMES, "box": BOXES, "quality": np.empty(0, np.float32)},
}
OUT_OF_SIGHT = 1.5
"""Seconds between sightings that are longer than a face is followed, so that its person was away."""
ONE_FACE = 0.25
"""The overlap from which two tracks may have followed the same face."""


def gather_tracks(stored: StoredRows, shots_of_takes: list[Array]) -> dict[str, Table]:
    """One shard's tables, from its parts."""
    pieces = {name: [empty] for name, empty in EMPTY.items()}
    first_track = 0
    for segment, (tracks, sightings, faces) in stored.tables(*EMPTY):
        if not tracks:
            continue
        tracks["shot"] = shots_of_takes[segment][tracks["owner"]]
        sightings["track"] = sightings["owner"] + first_track
        faces["track"] = faces["owner"] + first_track
        for name, rows in zip(EMPTY, (tracks, sightings, faces), strict=True):
            pieces[name].append(catalogued(rows, segment, EMPTY[name]))
        first_track += length(tracks)
    return {name: stack(tables) for name, tables in pieces.items()}


def face_tracks(index: Snapshot) -> "FaceTracks":
    return index.keep(FaceTracks, lambda: FaceTracks(index))


class FaceTracks:
    """In an index without the extractor of faces, every table is empty."""

    def __init__(self, index: Snapshot) -> None:
        self._index = index
        self.channel = LEARNED_IDENTITY if index.files(LEARNED_IDENTITY).shards else CLASSICAL_IDENTITY
        self._files = index.files(self.channel)

    def __len__(self) -> int:
        return int(self._track_offsets[-1])

    @cached_property
    def tracks(self) -> Table:
        catalogue = self._index.catalogue
        return self._joined("tracks", {"shot": catalogue.shot_offsets, "part": catalogue.segment_offsets})

    @cached_property
    def sightings(self) -> Table:
        return self._joined("sightings", {"track": self._track_offsets})

    @cached_property
    def faces(self) -> Table:
        return self._joined("faces", {"track": self._track_offsets})

    @cached_property
    def units(self) -> Units:
        """The faces, as a channel scores them. Each stands for its track."""
        shots = self.tracks["shot"][self.faces["track"]]
        edges = np.searchsorted(shots, np.arange(self._index.catalogue.shot_count + 1))
        spans = np.column_stack([self.tracks["start"], self.tracks["end"]])[self.faces["track"]]
        return Units(edges, self.faces["time"], self.faces["box"], spans)

    @property
    def clusters(self) -> Array:
        """Each track's cluster, before the user's edits."""
        return self._files.summary["tracks"]["cluster"] if self._files.summary else np.empty(0, int)

    @cached_property
    def vectors(self) -> Array:
        """(tracks, d): the mean of each track's faces, weighted by their quality, at length 1."""
        means = [vectors["track"] for vectors in self._vectors_by_shard]
        return np.concatenate(means) if means else np.empty((0, 1), np.float32)

    def similarities(self, vector: Array) -> Array:
        """(faces,): each face's cosine with a vector of length 1."""
        return np.concatenate([vectors["face"] @ vector for vectors in self._vectors_by_shard])

    def crops(self, tracks: ArrayLike) -> list[bytes]:
        """A JPEG of each track's best face."""
        return self._index.stored(EXTRACTOR).jpegs("crops", self.tracks, tracks)

    @cached_property
    def best_faces(self) -> Array:
        """The face of highest quality in each track."""
        return best_in_group(self.faces["track"], self.faces["quality"])

    @cached_property
    def best_quality(self) -> Array:
        return np.asarray(self.faces["quality"][self.best_faces])

    @cached_property
    def together(self) -> Array:
        """(m, 2): the pairs of tracks that are on screen at one moment, and so are different people."""
        order = np.lexsort((self.sightings["time"], self.tracks["shot"][self.sightings["track"]]))
        tracks = self.sightings["track"][order].astype(np.int64)
        times = self.sightings["time"][order]
        boxes = self.sightings["box"][order]
        shots = self.tracks["shot"][tracks]
        # One moment's sightings are neighbours now. Each round pairs those that are one row further apart.
        pairs = [np.empty(0, np.int64)]
        firsts = np.arange(len(order))
        gap = 0
        while len(firsts):
            gap += 1
            firsts = firsts[firsts + gap < len(order)]
            firsts = firsts[(times[firsts + gap] == times[firsts]) & (shots[firsts + gap] == shots[firsts])]
            distinct = firsts[paired_overlaps(boxes[firsts], boxes[firsts + gap]) < ONE_FACE]
            pairs.append(np.unique(tracks[distinct] << 32 | tracks[distinct + gap]))
        return np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), 2**32))

    @cached_property
    def screen_times(self) -> Array:
        """Each track's seconds, less the gaps in which its person was out of sight."""
        stretches = self.stretches
        return np.bincount(stretches["track"], stretches["end"] - stretches["start"], len(self)).astype(float)

    @cached_property
    def stretches(self) -> Table:
        """The `track`, `start` and `end` of each stretch for which a track's person stays in sight."""
        tracks = self.sightings["track"]
        times = self.sightings["time"]
        is_last = np.append(tracks[1:] != tracks[:-1], True)[: len(tracks)]
        lasts = np.flatnonzero(is_last | (np.diff(times, append=0) > OUT_OF_SIGHT))
        firsts = np.append(0, lasts + 1)[:-1]
        ends = np.where(is_last[lasts], self.tracks["end"][tracks[lasts]], times[lasts])
        return {"track": tracks[firsts], "start": times[firsts], "end": ends}

    @cached_property
    def _track_offsets(self) -> Array:
        return offsets_of([shard.tables["tracks"] for shard in self._files.shards])

    @property
    def _vectors_by_shard(self) -> list[Table]:
        """A shard without faces has none."""
        return [shard.tables[self.channel] for shard in self._files.shards if self.channel in shard.tables]

    def _joined(self, name: str, references: dict[str, Array]) -> Table:
        if not self._files.shards:
            return EMPTY[name]
        return join_shards(EMPTY[name], [shard.tables[name] for shard in self._files.shards], references)
