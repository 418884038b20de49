"""What one extractor has stored for a run of segments, read a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from shotseek.common.arrays import Array
from shotseek.indexer.storage.parts import count_rows, read_jpegs, read_owned, read_row_of_each, read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table, length, select, stack


@dataclass(frozen=True, eq=False)
class StoredRows:
    store: Store
    parts: Sequence[str | None]
    """For each segment. None where the extractor has not described it."""
    first_keyframes: Array
    """The number of each segment's first keyframe."""

    def tables(self, *names: str) -> Iterator[tuple[int, list[Table]]]:
        """Each described segment's number, with these tables of its part."""
        for segment, part in enumerate(self.parts):
            if part is not None:
                yield segment, read_tables(self.store.part(part), *names)

    def of_keyframes(self, name: str) -> Iterator[Table]:
        """A table that belongs to the keyframes, with `owner` counted across the segments."""
        for segment, (rows,) in self.tables(name):
            if length(rows):
                yield rows | {"owner": rows["owner"] + int(self.first_keyframes[segment])}

    def of_one(self, name: str, segment: int, owner: int) -> Table:
        """The rows that belong to one row of the table's parent in a segment."""
        part = self.parts[segment]
        return {} if part is None else read_owned(self.store.part(part), name, owner)

    def row_of_each(
        self, name: str, owners: Table, numbers: Array, read: Callable[[Path, str, Array], Table] = read_row_of_each
    ) -> Table:
        """From a table with one row for each of these rows of the catalogue's table `owners`, those, in that order."""
        segments = owners["part"][numbers]
        rows = owners["row"][numbers]
        by_segment = [
            read(self.store.part(str(self.parts[segment])), name, rows[segments == segment])
            for segment in np.unique(segments)
        ]
        return select(stack(by_segment), segments.argsort(kind="stable").argsort())

    def counts(self, name: str) -> Array:
        """The number of a table's rows in each segment."""
        return np.array([count_rows(self.store.part(part), name) if part else 0 for part in self.parts], int)

    def only(self, segments: Array) -> "StoredRows":
        return replace(self, parts=[self.parts[at] for at in segments], first_keyframes=self.first_keyframes[segments])

    def jpegs(self, name: str, owners: Table, numbers: ArrayLike) -> list[bytes]:
        """From a table with one JPEG for each row of the catalogue's table `owners`, those of these rows."""
        wanted = np.asarray(numbers, int)
        return list(map(bytes, self.row_of_each(name, owners, wanted, read_jpegs)["jpeg"])) if len(wanted) else []


def first_keyframes(keyframes: Table, segments: int) -> Array:
    """For a catalogue's keyframes."""
    return np.searchsorted(keyframes["part"], np.arange(segments))
