"""Folders of files that last while there is room: uploaded pictures, and converted clips."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from shotseek.common.files import replacing
from shotseek.common.text import MEGABYTE


class Scratch:
    """A folder that holds about `megabytes`. Beyond that, the least recently used files are deleted."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._max_bytes = megabytes * MEGABYTE
        by_age = sorted(folder.glob("[!.]*"), key=lambda file: file.stat().st_mtime)
        self._sizes = {file.name: file.stat().st_size for file in by_age}
        """Each file's bytes, by its id, with the least recently used first."""
        self._sizes_lock = Lock()
        self._writing_lock = Lock()

    def find(self, file: str) -> Path | None:
        """The path of the file with this id, if it is still here. It then counts as the most recently used."""
        with self._sizes_lock:
            if file not in self._sizes or not (self.folder / file).exists():
                return None
            self._sizes[file] = self._sizes.pop(file)
            return self.folder / file

    def keep(self, key: bytes, write: Callable[[Path], object]) -> Path:
        """The file for `key`, which `write` is called to make if it is not here. The file's name is its id.

        Only one file is written at a time, which bounds the load.
        """
        file = hashlib.sha256(key).hexdigest()[:32]
        if found := self.find(file):
            return found
        with self._writing_lock:
            return self.find(file) or self._add(self.folder / file, write)

    def _add(self, path: Path, write: Callable[[Path], object]) -> Path:
        with replacing(path) as draft:
            write(draft)
        with self._sizes_lock:
            size = path.stat().st_size
            while self._sizes and sum(self._sizes.values()) + size > self._max_bytes:
                oldest = next(iter(self._sizes))
                del self._sizes[oldest]
                # Windows cannot delete a clip that is being played.
                with suppress(PermissionError):
                    (self.folder / oldest).unlink(missing_ok=True)
            self._sizes[path.name] = size
        return path
