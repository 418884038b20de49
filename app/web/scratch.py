"""Folders of files that last as long as the server: uploaded pictures, and converted clips."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from shotseek.common.text import MEGABYTE


class Scratch:
    """Holds about `megabytes`. Past that, the files that were used longest ago go."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        folder.mkdir()
        self.folder, self._limit = folder, megabytes * MEGABYTE
        self._sizes: dict[str, int] = {}  # by id, in order of use
        self._listing, self._making = Lock(), Lock()

    def find(self, file: str) -> Path | None:
        with self._listing:
            if file not in self._sizes:
                return None
            self._sizes[file] = self._sizes.pop(file)
            return self.folder / file

    def keep(self, key: bytes, write: Callable[[Path], object]) -> Path:
        """The file for this key, whose name is its id. One is written at a time, which bounds the load."""
        file = hashlib.sha256(key).hexdigest()[:32]
        if found := self.find(file):
            return found
        with self._making:
            return self.find(file) or self._made(self.folder / file, write)

    def _made(self, path: Path, write: Callable[[Path], object]) -> Path:
        try:
            write(path)
        except Exception:
            path.unlink(missing_ok=True)
            raise
        with self._listing:
            size = path.stat().st_size
            while self._sizes and sum(self._sizes.values()) + size > self._limit:
                del self._sizes[oldest := next(iter(self._sizes))]
                with suppress(PermissionError):  # Windows keeps a clip that is being played, until the server stops
                    (self.folder / oldest).unlink(missing_ok=True)
            self._sizes[path.name] = size
        return path
