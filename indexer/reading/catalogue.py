"""The catalogue: an index's shots and keyframes, numbered across its shards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array, ordinals
from shotseek.common.stretches import GROUP_SPACING, Stretches
from shotseek.indexer.storage.tables import Table, length, stack

NUMBERS = np.empty(0, np.int32)
TIMES = np.empty(0)
NAMES = np.empty(0, "S1")
SHOTS = {"id": NAMES, "stem": NAMES, "start": TIMES, "end": TIMES}
KEYFRAMES: Table = {
    "shot": NUMBERS,
    "time": TIMES,
    "view": np.empty(0, bool),
    "size": NUMBERS.reshape(0, 2),
    "part": NUMBERS,  # the number of its segment
    "row": NUMBERS,  # in each of that segment's parts
}
"""The two tables without rows, which gives their columns and types."""
KEYFRAME_LAG = 0.5
"""The usual seconds from a change in the picture to the keyframe that shows it."""


@dataclass(frozen=True, eq=False)
class Units:
    """The things that a channel scores: keyframes, faces, or the shots themselves. They are in order of their shots."""

    shot_edges: Array
    """(shots + 1,): the number of each shot's first unit, then the number of units."""
    times: Array
    """(units,) seconds."""
    boxes: Array | None = None
    """(units, 4) in shares of the picture's longer side, if a unit is a part of a picture."""
    spans: Array | None = None
    """(units, 2): the seconds for which each stands. Without them, that is its whole shot."""

    def __len__(self) -> int:
        return len(self.times)

    def of_shot(self, shot: int) -> slice:
        return slice(self.shot_edges[shot], self.shot_edges[shot + 1])

    def of_shots(self, shots: Array) -> tuple[Array, Array]:
        """A row for each unit of these shots: its shot's place among them, and its own number."""
        firsts = self.shot_edges[shots]
        places = np.repeat(np.arange(len(shots)), self.shot_edges[shots + 1] - firsts)
        return places, firsts[places] + ordinals(places) - 1


def offsets_of(tables: Sequence[Table]) -> Array:
    """The number that each table's first row gets when they are stacked, then the number of rows."""
    return np.cumsum([0, *map(length, tables)])


def join_shards(empty: Table, tables: Sequence[Table], references: Mapping[str, Array]) -> Table:
    """One table from each shard's. `references` has the offsets to add to each column that refers to other rows."""
    joined = stack([empty, *tables])
    for column, offsets in references.items():
        joined[column] += np.repeat(offsets[:-1], list(map(length, tables))).astype(np.int32)
    return joined


@dataclass(frozen=True)
class Catalogue:
    """The shards' catalogues as one. Each table is joined when it is first used."""

    shards: Sequence[dict[str, Table]]
    segment_offsets: Array
    """The number of each shard's first segment, then the number of segments."""

    @cached_property
    def shot_offsets(self) -> Array:
        return offsets_of([shard["shots"] for shard in self.shards])

    @cached_property
    def keyframe_offsets(self) -> Array:
        return offsets_of([shard["keyframes"] for shard in self.shards])

    @property
    def shot_count(self) -> int:
        return int(self.shot_offsets[-1])

    @cached_property
    def shots(self) -> Table:
        return join_shards(SHOTS, [shard["shots"] for shard in self.shards], {})

    @cached_property
    def keyframes(self) -> Table:
        references = {"shot": self.shot_offsets, "part": self.segment_offsets}
        return join_shards(KEYFRAMES, [shard["keyframes"] for shard in self.shards], references)

    @cached_property
    def shot_units(self) -> Units:
        return Units(np.arange(self.shot_count + 1), self.shots["start"])

    @cached_property
    def keyframe_units(self) -> Units:
        return Units(
            np.searchsorted(self.keyframes["shot"], np.arange(self.shot_count + 1)),
            self.keyframes["time"],
            spans=self.keyframe_spans,
        )

    def keyframe_near(self, shot: int, time: float) -> int:
        own = self.keyframe_units.of_shot(shot)
        return int(own.start + abs(self.keyframes["time"][own] - time).argmin())

    @cached_property
    def keyframe_spans(self) -> Array:
        """(keyframes, 2): the seconds for which each stands. Where the picture stays as it is, that is long."""
        shots = self.keyframes["shot"]
        times = self.keyframes["time"]
        edges = np.maximum((times[1:] + times[:-1]) / 2, times[1:] - KEYFRAME_LAG)
        is_same_shot = shots[1:] == shots[:-1]
        spans = np.column_stack([self.shots["start"][shots], self.shots["end"][shots]])
        spans[1:, 0][is_same_shot] = spans[:-1, 1][is_same_shot] = edges[is_same_shot]
        return spans

    def keyframes_within(self, stretches: Stretches) -> Array:
        """(keyframes,) bool: those that stand for any moment of these stretches, whose groups are shots."""
        shots, starts, ends = stretches
        spans = self.keyframe_spans + GROUP_SPACING * self.keyframes["shot"][:, None]
        firsts = spans[:, 1].searchsorted(starts + GROUP_SPACING * shots)
        stops = spans[:, 0].searchsorted(ends + GROUP_SPACING * shots, "right")
        steps = np.bincount(firsts, minlength=len(spans) + 1) - np.bincount(stops, minlength=len(spans) + 1)
        return np.asarray(steps.cumsum()[:-1] > 0)

    def view_of(self, keyframe: int) -> int:
        """The last view at or before a keyframe. Every shot opens with one."""
        while not self.keyframes["view"][keyframe]:
            keyframe -= 1
        return keyframe
