"""An index's folder: what lies where, and the lock that admits one writer."""

import os
import shlex
import shutil
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from shotseek.common.errors import ShotseekError
from shotseek.common.files import DRAFT_SUFFIX, replacing, sync_folder
from shotseek.indexer.storage.manifest import Manifest
from shotseek.indexer.storage.manifest_file import MANIFEST, read_manifest
from shotseek.indexer.storage.parts import PartSource, read_sources

LOCK = ".writer.lock"
HOLDER = ".writer"
EDITS_LOCK = ".edits.lock"
DISCARDS = ".discards"
"""Lists the parts that a writer is about to delete, so that the next one can finish if it is killed."""
DRAFTS = f".*{DRAFT_SUFFIX}"
HARMLESS = (LOCK, HOLDER, EDITS_LOCK, DRAFTS, "._*", ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found")
"""What may lie in a folder that is to become an index."""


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
    def journal(self) -> Path:
        return self.folder / "people-journal"

    @property
    def searches(self) -> Path:
        return self.folder / "searches"

    @property
    def error_log(self) -> Path:
        return self.folder / "errors.log"

    def command_to_add(self, extractor: str) -> str:
        """For a message, in backquotes, and ready to be pasted into a shell."""
        return f"`shotseek index --add {extractor} --index {shlex.quote(str(self.folder))}`"

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is one of the index's own files. Users may keep other files in its folder."""
        home = self.folder.resolve()
        if not path.is_relative_to(home) or path == home:
            return False
        first = path.relative_to(home).parts[0].casefold()
        users_work = (self.edits.name, self.journal.name, self.searches.name)
        return first in (MANIFEST, *users_work, "parts", "derived", "models", LOCK, HOLDER, EDITS_LOCK, DISCARDS)

    @property
    def edits_lock(self) -> FileLock:
        """Not the writer's lock, so that people can be named during indexing."""
        return FileLock(self.folder / EDITS_LOCK)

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
            not self.folder.is_dir() or not all(any(map(each.match, HARMLESS)) for each in self.folder.iterdir())
        ):
            raise ShotseekError(f"{self.folder} holds other files and is not an index: give --index a new folder")

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[None]:
        """Be the one writer, after tidying up what a killed one has left. With `create`, the index may be new."""
        if create:
            self.check_usable()
        else:
            read_manifest(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / LOCK)
        holder = self.folder / HOLDER
        try:
            lock.acquire(timeout=0)
        except Timeout:
            who = "another process"
            with suppress(OSError):  # it may be just starting, or ending
                who = holder.read_text("utf-8") or who
            raise ShotseekError(f"{self.folder} is being written by {who}: wait for it, or stop it") from None
        try:
            self._clear_leftovers()
            holder.write_text(
                f"process {os.getpid()} on {socket.gethostname()}, since {time.strftime('%F %T')}", "utf-8"
            )
            yield
        finally:
            holder.unlink(missing_ok=True)
            lock.release()

    def _clear_leftovers(self) -> None:
        """Delete what a killed writer had half written. It may be what fills the disk."""
        with self.edits_lock:
            for pattern in (DRAFTS, f"parts/{DRAFTS}", f"models/{DRAFTS}"):
                for draft in self.folder.glob(pattern):
                    draft.unlink(missing_ok=True)
        if self.exists:
            self.sweep_derived(read_manifest(self.folder))
            self._delete_discards()

    @contextmanager
    def discarding(self, parts: Collection[str]) -> Iterator[None]:
        """When the block ends, delete those of these parts that the manifest then does not list.

        However the process is stopped, they are deleted at the latest when the next writer starts.
        """
        self._note_discards(parts)
        yield
        self._delete_discards()

    def _note_discards(self, parts: Collection[str]) -> None:
        if parts:
            names = sorted({*self._discards(), *parts})
            with replacing(self.folder / DISCARDS) as draft:
                draft.write_text("\n".join(names), "utf-8")

    def _discards(self) -> list[str]:
        journal = self.folder / DISCARDS
        return journal.read_text("utf-8", "replace").split() if journal.exists() else []

    def _delete_discards(self) -> None:
        if not (discards := self._discards()):
            return
        unlisted = set(discards) - read_manifest(self.folder).listed_parts
        is_done = True
        for name in filter(str.isalnum, unlisted):
            try:
                self.part(name).unlink(missing_ok=True)
            except PermissionError:  # Windows keeps what a reader has open, until the next writer tries again
                is_done = False
        if is_done:
            sync_folder(self.folder / "parts")
            (self.folder / DISCARDS).unlink()

    def unlisted_parts(self, manifest: Manifest) -> dict[Path, list[PartSource]]:
        """Parts that were replaced, or that an interruption kept from the manifest. A damaged one has no sources."""
        listed = manifest.listed_parts
        parts: dict[Path, list[PartSource]] = {}
        for part in (part for part in self.folder.glob("parts/[!.]*.h5") if part.stem not in listed):
            parts[part] = []
            with suppress(ShotseekError):
                parts[part] = read_sources(part)
        return parts

    def sweep_parts(self, manifest: Manifest) -> None:
        """Delete the unlisted parts of indexed files. Those of other files are finished work for a later run."""
        files = [*manifest.sources, *manifest.lost]
        stems = {file.stem for file in files}
        fingerprints = {file.fingerprint for file in files}
        stale = [
            part.stem
            for part, sources in self.unlisted_parts(manifest).items()
            if not sources or any(source.stem in stems or source.fingerprint in fingerprints for source in sources)
        ]
        self._note_discards(stale)
        self._delete_discards()

    def sweep_derived(self, manifest: Manifest) -> None:
        live = manifest.derived.folders
        for folder in self.folder.glob("derived/*"):
            if folder.name not in live:
                shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what a reader has mapped, until next time
