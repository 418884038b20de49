"""Derived folders: written once, sealed with checksums, and memory-mapped by readers."""

import json
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shotseek.common.errors import is_machines_fault
from shotseek.common.files import is_hidden, naming_in_errors, sync_file, sync_folder
from shotseek.indexer.storage.mapping import map_array, save_array
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table

SEAL = "checksums.json"


@contextmanager
def new_folder(store: Store, kind: str) -> Iterator[Path]:
    """A fresh folder, on disk for good when the block ends. Only a manifest that names it makes it live."""
    folder = store.derived(f"{kind}-{secrets.token_hex(6)}")
    folder.mkdir(parents=True)
    try:
        with naming_in_errors(folder):
            yield folder
            files = [path for path in folder.iterdir() if not is_hidden(path)]
            (folder / SEAL).write_text(json.dumps({path.name: _checksum(path) for path in files}))
            for path in (*files, folder / SEAL):
                sync_file(path)
        sync_folder(folder)
        sync_folder(folder.parent)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # the disk may be full
        raise


def is_sound(folder: Path, since: int = 0) -> bool:
    """Whether every file is as it was sealed. Those last written before `since` (in nanoseconds) are trusted."""
    try:
        sums = _sealed(folder)
        return all(0 < path.stat().st_mtime_ns < since or _checksum(path) == sums[path] for path in sums)
    except (OSError, ValueError, TypeError) as error:
        if is_machines_fault(error):
            raise
        return False


def save_table(folder: Path, name: str, table: Table) -> None:
    for column, values in table.items():
        save_array(folder / f"{name}.{column}.npy", values)


def map_tables(folder: Path) -> dict[str, Table]:
    """All of a folder's tables. Once mapped, they outlive the folder's removal by a writer."""
    tables: dict[str, Table] = {}
    for file in files_in(folder, ".npy"):
        name, column, _ = file.name.split(".")
        tables.setdefault(name, {})[column] = map_array(file)
    return tables


def files_in(folder: Path, suffix: str) -> list[Path]:
    """As sealed, so that a file that has gone is missed."""
    return [path for path in _sealed(folder) if path.suffix == suffix]


def _sealed(folder: Path) -> dict[Path, int]:
    checksums = dict(json.loads((folder / SEAL).read_bytes()))
    return {folder / name: checksum for name, checksum in checksums.items() if not is_hidden(Path(name))}


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**22):
            checksum = zlib.crc32(block, checksum)
    return checksum
