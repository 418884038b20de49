"""An index as a long-running program needs it: warmed up, and quick to look things up in."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.index import Index
from shotseek.indexer.storage.names import digest
from shotseek.records import File, Shot
from shotseek.search.reuse.stretches import Reuse


@dataclass(frozen=True)
class _Listing:
    revision: str
    by_id: dict[str, File]
    by_path: dict[Path, File]
    reuse: dict[str, list[Reuse]] = field(default_factory=dict)
    """By file, as far as it has been asked for."""

    @cached_property
    def folders(self) -> dict[str, Path]:
        """Those that hold some of the files and not all, by an id that no file can have."""
        counts = Counter(folder for path in self.by_path for folder in path.parents)
        return {f"/{digest(str(each))}": each for each in sorted(counts) if counts[each] < len(self.by_path)}


class Library:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._listing = _Listing("", {}, {})
        self._reuse_lock = Lock()

    def files(self) -> list[File]:
        return list(self._current().by_id.values())

    def files_by_path(self) -> dict[Path, File]:
        return self._current().by_path

    def files_by_id(self) -> dict[str, File]:
        return self._current().by_id

    def folders(self) -> dict[str, Path]:
        return self._current().folders

    def place(self, place: str) -> Path:
        """The path of the file or folder with this id."""
        return self.folders().get(place) or self.file(place).path

    def who(self, person: str) -> str:
        """The same for all of a person's names and tracks. What stands for no one is left as it is."""
        with suppress(ShotseekError):
            return self.index.people.person(person).person
        return person

    def shot_at(self, file: str, time: float) -> Shot:
        """The one that is on at this time, or else the next, or the last."""
        shots = self.shots(file)
        return next((shot for shot in shots if shot.end > time), shots[-1])

    def reuse(self, file: str) -> list[Reuse]:
        known = self._current().reuse
        with self._reuse_lock:
            if file not in known:
                known[file] = self.index.reuse(self.file(file).path)
        return known[file]

    def file(self, file: str) -> File:
        if (found := self._current().by_id.get(file)) is None:
            raise ShotseekError(f"the index has no file {quoted(file)}: it may have been removed")
        return found

    def shots(self, file: str) -> list[Shot]:
        if not (shots := self.index.shots(self.file(file).id)):
            raise ShotseekError(f"{quoted(file)} has no shots yet: finish `shotseek index`")
        return shots

    def poster(self, file: str) -> bytes:
        """A JPEG from the middle of the file, where no title or black leader is."""
        shots = self.shots(file)
        return self.thumbnail(shots[len(shots) // 2])

    def thumbnail(self, shot: Shot) -> bytes:
        return self.index.thumbnail(shot.shot, (shot.start + shot.end) / 2)

    def warm_up(self) -> None:
        """Run each kind of query once, so that no user waits for a model or a table to load."""
        if not (file := next((file for file in self.files() if file.shots), None)):
            return
        with TemporaryDirectory() as folder:
            picture = Path(folder, "example.jpg")
            picture.write_bytes(self.poster(file.id))
            self.index.find(picture, type="object", top=1)
            for person in self.index.people.ranked(1):
                picture.write_bytes(self.index.people.face(person.portrait))
                self.index.find(picture, type="person", top=1)
        self.index.find(text=file.path.stem, top=1)
        if "descriptions" in self.index.snapshot().manifest.extractors:
            self.index.find(describe="a street", top=1)

    def _current(self) -> _Listing:
        if (revision := self.index.revision().media) != self._listing.revision:
            files = self.index.files()
            self._listing = _Listing(revision, {file.id: file for file in files}, {file.path: file for file in files})
        return self._listing
