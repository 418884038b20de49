"""An index as a long-running program needs it: warmed up, and quick to look things up in."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.index import Index
from shotseek.records import File, Shot


@dataclass(frozen=True)
class _Listing:
    revision: str
    by_id: dict[str, File]
    by_path: dict[Path, File]


class Library:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._listing = _Listing("", {}, {})

    def files(self) -> list[File]:
        return list(self._current().by_id.values())

    def files_by_path(self) -> dict[Path, File]:
        return self._current().by_path

    def file(self, file: str) -> File:
        if (found := self._current().by_id.get(file)) is None:
            raise ShotseekError(f"the index has no file {quoted(file)}: it may have been removed")
        return found

    def shots(self, file: str) -> list[Shot]:
        return self.index.shots(self.file(file).id)

    def poster(self, file: str) -> bytes:
        """A JPEG from the middle of the file, where no title or black leader is."""
        if not (shots := self.shots(file)):
            raise ShotseekError(f"{quoted(file)} has no shots yet: finish `shotseek index`")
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
        self.index.find(text="shot", top=1)

    def _current(self) -> _Listing:
        if (revision := self.index.revision().media) != self._listing.revision:
            files = self.index.files()
            self._listing = _Listing(revision, {file.id: file for file in files}, {file.path: file for file in files})
        return self._listing
