"""An index's folder: what lies where, and the lock that admits one writer."""

import hashlib
import os
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from shotseek.common.errors import ShotseekError
from shotseek.common.files import DRAFT_SUFFIX
from shotseek.indexer.storage.manifest import MANIFEST, Manifest, read_manifest

LOCK, HOLDER = ".writer.lock", ".writer"
HARMLESS = {LOCK, HOLDER, ".DS_Store", "Thumbs.db", "lost+found"}


def digest(*ingredients: object) -> str:
    """A file name that follows from what the file is made of."""
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Store:
    folder: Path

    def part(self, name: str) -> Path:
        return self.folder / "parts" / f"{name}.h5"

    def derived(self, name: str) -> Path:
        return self.folder / "derived" / name

    @property
    def own_models(self) -> Path:
        return self.folder / "models"

    @property
    def edits(self) -> Path:
        return self.folder / "people.json"

    @property
    def exists(self) -> bool:
        return (self.folder / MANIFEST).exists()

    def size(self) -> int:
        total = 0
        for folder, _, files in os.walk(self.folder):
            for file in files:
                with suppress(FileNotFoundError):  # a writer may be at work
                    total += Path(folder, file).stat().st_size
        return total

    def check_usable(self) -> None:
        """Refuse, before anything is written, a newer index and a folder that holds something else."""
        if self.exists:
            read_manifest(self.folder)
        elif self.folder.exists() and (
            not self.folder.is_dir()
            or any(each.name not in HARMLESS and each.suffix != DRAFT_SUFFIX for each in self.folder.iterdir())
        ):
            raise ShotseekError(f"{self.folder} holds other files and is not an index: give --index a new folder")

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[None]:
        if create:
            self.check_usable()
        else:
            read_manifest(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        lock, holder = FileLock(self.folder / LOCK), self.folder / HOLDER
        try:
            lock.acquire(timeout=0)
        except Timeout:
            who = holder.read_text() if holder.exists() else "another process"
            raise ShotseekError(f"{self.folder} is being written by {who}: wait for it, or stop it") from None
        try:
            holder.write_text(f"process {os.getpid()} on {socket.gethostname()}, since {time.strftime('%F %T')}")
            for draft in (*self.folder.glob(f"parts/.*{DRAFT_SUFFIX}"), *self.folder.glob(f"models/.*{DRAFT_SUFFIX}")):
                draft.unlink(missing_ok=True)
            yield
        finally:
            holder.unlink(missing_ok=True)
            lock.release()

    def unlisted_parts(self, manifest: Manifest) -> list[Path]:
        """Parts that are not live: replaced ones, and finished work that an interruption kept from the manifest."""
        live = {name for source in manifest.sources for name in (*source.parts, source.subtitles)}
        return [part for part in self.folder.glob("parts/*.h5") if part.stem not in live]

    def sweep_derived(self, manifest: Manifest) -> None:
        live = manifest.derived.folders
        for folder in self.folder.glob("derived/*"):
            if folder.name not in live:
                shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what a reader has mapped, until next time
