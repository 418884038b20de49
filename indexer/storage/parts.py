"""Parts: HDF5 files of tables, written whole and never edited.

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
from typing import Any, NamedTuple, TypeAlias

import h5py
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.common.files import replacing
from shotseek.indexer.storage.manifest import Source

USER_BLOCK = 512  # bytes at the start that HDF5 leaves alone; they hold the SHA-256 of the rest

Table: TypeAlias = dict[str, Array]
"""Columns of equal length. A column of dtype object holds runs of bytes, such as JPEG files."""


def stack(tables: list[Table]) -> Table:
    return {column: np.concatenate([table[column] for table in tables]) for column in (tables[0] if tables else ())}


def select(table: Table, rows: Array) -> Table:
    return {column: values[rows] for column, values in table.items()}


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def blob(content: bytes) -> Array:
    """One row of a column of byte runs."""
    row = np.empty(1, object)
    row[0] = np.frombuffer(content, np.uint8)
    return row


@dataclass
class Part:
    """A part in the making."""

    _pieces: dict[str, list[Table]] = field(default_factory=dict)
    _parents: dict[str, str] = field(default_factory=dict)
    _lengths: dict[str, int] = field(default_factory=dict)

    def add(self, name: str, rows: Table, parent: str = "") -> None:
        """Append rows. Without an `owner` column of their own, they belong to the parent's last row."""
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

    def write(self, path: Path) -> None:
        image = io.BytesIO()  # HDF5 does not survive a full disk, so it writes to memory
        with h5py.File(image, "w", track_order=True, userblock_size=USER_BLOCK) as file:
            for name, pieces in self._pieces.items():
                group = file.create_group(name)
                group.attrs["parent"] = self._parents[name]
                for column, values in stack(pieces).items():
                    if values.dtype == object:
                        runs = group.create_dataset(column, len(values), h5py.vlen_dtype(np.uint8))
                        for row, run in enumerate(values):
                            runs[row] = run
                    else:
                        packed = "gzip" if column == "owner" or values.dtype.kind == "S" else None
                        group.create_dataset(column, data=values, compression=packed)
        with replacing(path) as draft:
            content = image.getbuffer()[USER_BLOCK:]
            draft.write_bytes(_seal(content) + content)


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


def count_rows(path: Path, *names: str) -> list[int]:
    with _opened(path) as file:
        return [len(file[name]["owner"]) if name in file else 0 for name in names]


def read_owned(path: Path, name: str, owner: int) -> Table:
    with _opened(path) as file:
        if name not in file:
            return {}
        first, last = np.searchsorted(file[name]["owner"][()], [owner, owner + 1])
        return {column: values[first:last] for column, values in file[name].items()}


def read_jpegs(path: Path, name: str, rows: Array) -> Array:
    with _opened(path) as file:
        wanted, places = np.unique(rows, return_inverse=True)  # HDF5 reads rows in rising order only
        files: Array = file[f"{name}/jpeg"][wanted][places]
        return files


def read_parents(path: Path) -> dict[str, str]:
    """Each table's parent, or "" for a root. Parents come before their children."""
    with _opened(path) as file:
        return {name: group.attrs["parent"] for name, group in file.items()}


def read_part(path: Path, without: Collection[str] = ()) -> Part:
    """The whole part, less all that belongs to the sources named in `without`."""
    parents, part = read_parents(path), Part()
    kept: dict[str, Array] = {}
    for (name, parent), table in zip(parents.items(), read_tables(path, *parents), strict=True):
        if parent:
            kept[name] = kept[parent][table["owner"]]
            table["owner"] = (np.cumsum(kept[parent]) - 1)[table["owner"]].astype(np.int32)
        else:
            kept[name] = ~np.isin(table["source"], [source.encode() for source in without])
        if kept[name].any():
            part.add(name, select(table, kept[name]), parent)
    return part
