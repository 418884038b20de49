"""Derived folders: written once, sealed with checksums, and memory-mapped by readers."""

import json
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from shotseek.indexer.storage.parts import Table
from shotseek.indexer.storage.store import Store

SEAL = "checksums.json"


@contextmanager
def new_folder(store: Store, kind: str) -> Iterator[Path]:
    """A fresh folder, on disk for good when the block ends. Only a manifest that names it makes it live."""
    folder = store.derived(f"{kind}-{secrets.token_hex(6)}")
    folder.mkdir(parents=True)
    try:
        yield folder
        (folder / SEAL).write_text(json.dumps({path.name: _checksum(path) for path in folder.iterdir()}))
        for path in folder.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # the disk may be full
        raise


def is_sound(folder: Path, since: int = 0) -> bool:
    """Whether every file is as it was sealed. Those last written before `since` (in nanoseconds) are trusted."""
    try:
        sums = {folder / name: checksum for name, checksum in dict(json.loads((folder / SEAL).read_bytes())).items()}
        return all(0 < path.stat().st_mtime_ns < since or _checksum(path) == sums[path] for path in sums)
    except (OSError, ValueError, TypeError):
        return False


def save_table(folder: Path, name: str, table: Table) -> None:
    for column, values in table.items():
        np.save(folder / f"{name}.{column}.npy", values)


def map_table(folder: Path, name: str) -> Table:
    """A table of a folder that is still being written."""
    return {file.name.split(".")[1]: np.load(file, mmap_mode="r") for file in folder.glob(f"{name}.*.npy")}


def map_tables(folder: Path) -> dict[str, Table]:
    """All of a folder's tables. Once mapped, they outlive the folder's removal by a writer."""
    tables: dict[str, Table] = {}
    for file in files_in(folder, ".npy"):
        name, column, _ = file.name.split(".")
        tables.setdefault(name, {})[column] = np.asarray(np.load(file, mmap_mode="r"))
    return tables


def files_in(folder: Path, suffix: str) -> list[Path]:
    """As sealed, so that a file that has gone is missed."""
    return [folder / name for name in json.loads((folder / SEAL).read_bytes()) if name.endswith(suffix)]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**22):
            checksum = zlib.crc32(block, checksum)
    return checksum
