"""Parts: HDF5 files of tables, each written whole.

The tables form trees. The roots, `sources` and `takes`, have a `source` column of stems; every other table has an
`owner` column of row numbers in its parent.
"""

import hashlib
import io
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.common.files import replacing
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.tables import Table, length, select, stack

USER_BLOCK = 512  # bytes at the start that HDF5 leaves alone; they hold the SHA-256 of the rest

PACKED_FROM = 4096
"""The bytes from which a repetitive column is compressed. Below that, HDF5's own records for it outweigh the gain."""
SKELETON = ("sources", "takes", "keyframes")
"""The tables that every part of a segment has, so that each can be read, and lose a still, without the others."""


@dataclass
class Part:
    """A part in memory."""

    _pieces: dict[str, list[Table]] = field(default_factory=dict)
    _parents: dict[str, str] = field(default_factory=dict)
    _lengths: dict[str, int] = field(default_factory=dict)

    def add(self, name: str, rows: Table, parent: str = "") -> None:
        """Append rows to a table. Without an `owner` column of their own, they belong to the parent's last row."""
        if parent and "owner" not in rows:
            rows = rows | {"owner": np.full(length(rows), self._lengths[parent] - 1, np.int32)}
        self._pieces.setdefault(name, []).append(rows)
        self._parents[name] = parent
        self._lengths[name] = self._lengths.get(name, 0) + length(rows)

    def add_row(self, name: str, parent: str = "", **values: Any) -> None:
        self.add(name, {column: np.array([value]) for column, value in values.items()}, parent)

    def add_source(self, source: Source, size: tuple[int, int] = (0, 0), damage: str = "") -> None:
        texts = {"path": source.path, "fingerprint": source.fingerprint, "damage": damage}
        encoded = {column: os.fsencode(text) for column, text in texts.items()}
        self.add_row("sources", "", source=source.stem.encode(), size=size, **encoded)

    def tables(self) -> Iterator[tuple[str, str, Table]]:
        """Each table with its name and its parent's, which is "" for a root. Parents come before their children."""
        return ((name, self._parents[name], stack(pieces)) for name, pieces in self._pieces.items())

    def extend(self, other: "Part") -> None:
        """Append another part's trees to this one's."""
        lengths_before = dict(self._lengths)
        for name, parent, table in other.tables():
            if parent:
                table["owner"] = table["owner"] + lengths_before.get(parent, 0)
            self.add(name, table, parent)

    def of_source(self, stem: str) -> "Part":
        """All that belongs to one source."""
        part = Part()
        kept: dict[str, Array] = {}
        for name, parent, table in self.tables():
            if parent:
                kept[name] = kept[parent][table["owner"]]
                new_numbers = np.cumsum(kept[parent], dtype=np.int32) - 1
                table["owner"] = new_numbers[table["owner"]]
            else:
                kept[name] = table["source"] == stem.encode()
            if kept[name].any():
                part.add(name, select(table, kept[name]), parent)
        return part

    def with_tables(self, names: Collection[str]) -> "Part":
        """Only these tables. The parents of each must be among them."""
        part = Part()
        for name, parent, table in self.tables():
            if name in names:
                part.add(name, table, parent)
        return part

    def write(self, path: Path) -> None:
        image = io.BytesIO()  # HDF5 does not survive a full disk, so it writes to memory
        with h5py.File(image, "w", track_order=True, libver=("v110", "v110"), userblock_size=USER_BLOCK) as file:
            for name, parent, table in self.tables():
                group = file.create_group(name)
                group.attrs["parent"] = parent
                for column, values in table.items():
                    _write_column(group, column, values)
        content = image.getbuffer()[USER_BLOCK:]
        with replacing(path) as draft:
            draft.write_bytes(_seal(content) + content)


def _write_column(group: h5py.Group, name: str, values: Array) -> None:
    if values.dtype == object:
        runs = group.create_dataset(name, len(values), h5py.vlen_dtype(np.uint8))
        for row, run in enumerate(values):
            runs[row] = run
    else:
        is_repetitive = name == "owner" or values.dtype.kind == "S"
        compression = "gzip" if is_repetitive and values.nbytes >= PACKED_FROM else None
        group.create_dataset(name, data=values, compression=compression)


def _seal(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).hexdigest().encode().ljust(USER_BLOCK)


def is_whole(path: Path, since: int = 0) -> bool:
    """Whether every byte is as it was written. A part last written before `since` (in nanoseconds) is trusted."""
    if not path.exists():
        return False
    if since and path.stat().st_mtime_ns < since:
        return True
    content = path.read_bytes()
    return content[:USER_BLOCK] == _seal(content[USER_BLOCK:])


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, locking=False) as file:
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        if isinstance(error, OSError) and error.errno and is_machines_fault(error):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error  # HDF5's own text is a page long
        raise ShotseekError(f"the part {path} is missing or damaged: run `shotseek check`") from error


def read_tables(path: Path, *names: str) -> list[Table]:
    """The named tables. One that the part lacks, as faces in a landscape, is empty."""
    with _opened(path) as file:
        return [{column: values[()] for column, values in file.get(name, {}).items()} for name in names]


class PartSource(NamedTuple):
    """A file as it was when the part was made."""

    stem: str
    path: str
    fingerprint: str
    damage: str
    width: int
    height: int


def read_sources(path: Path) -> list[PartSource]:
    with _opened(path) as file:
        columns = [
            file["sources"][column][()].tolist() for column in ("source", "path", "fingerprint", "damage", "size")
        ]
    return [
        PartSource(stem.decode(), os.fsdecode(place), content.decode(), os.fsdecode(damage), *size)
        for stem, place, content, damage, size in zip(*columns, strict=True)
    ]


def count_rows(path: Path, name: str) -> int:
    with _opened(path) as file:
        return len(file[name]["owner"]) if name in file else 0


def read_owned(path: Path, name: str, owner: int) -> Table:
    """The rows of a table that belong to one row of its parent."""
    with _opened(path) as file:
        if name not in file:
            return {}
        first, last = np.searchsorted(file[name]["owner"][()], [owner, owner + 1])
        return {column: values[first:last] for column, values in file[name].items()}


def read_row_of_each(path: Path, name: str, owners: Array) -> Table:
    """From a table with one row for each of these rows of its parent, those rows, in that order."""
    with _opened(path) as file:
        group = file[name]
        rows = np.searchsorted(group["owner"][()], owners)
        return {column: _rows_of(group[column], rows) for column in group if column != "owner"}


def read_jpegs(path: Path, name: str, rows: Array) -> Table:
    """As `read_row_of_each`, for a table with a `jpeg` for every row of its parent. This reads half as much."""
    with _opened(path) as file:
        return {"jpeg": _rows_of(file[f"{name}/jpeg"], rows)}


def _rows_of(column: h5py.Dataset, rows: Array) -> Array:
    if len(rows) == 1:  # a slice is several times as quick as a list
        return np.asarray(column[rows[0] : rows[0] + 1])
    wanted, places = np.unique(rows, return_inverse=True)  # HDF5 reads rows in rising order only
    return np.asarray(column[wanted][places])


def read_parents(path: Path) -> dict[str, str]:
    """Each table's parent, or "" for a root. Parents come before their children."""
    with _opened(path) as file:
        return {name: group.attrs["parent"] for name, group in file.items()}


def read_part(path: Path) -> Part:
    parents = read_parents(path)
    part = Part()
    for (name, parent), table in zip(parents.items(), read_tables(path, *parents), strict=True):
        part.add(name, table, parent)
    return part
