"""A report's folder: index.html, and pictures named by their content. Nothing else is ever replaced or removed."""

import hashlib
from pathlib import Path

from shotseek import ShotseekError
from shotseek.common.files import DRAFT_SUFFIX, is_hidden, replacing
from shotseek.common.outputs import Output, OutputKind, opening_of

PAGE, PICTURES = "index.html", "pictures"
SIGNATURE = b'<meta name="generator" content="Shotseek report">'
REPORT = OutputKind("a report", lambda path: SIGNATURE in opening_of(path))
FILE_MANAGERS = {".DS_Store", "Thumbs.db"}  # left by looking at a folder


class Folder:
    def __init__(self, path: Path, overwrite: bool = False) -> None:
        """With `overwrite`, the folder may hold other files, and another program's index.html is replaced."""
        self._path = path
        self._used: set[Path] = set()
        self.page = Output(path / PAGE, REPORT, overwrite)
        if path.exists() and not path.is_dir():
            raise ShotseekError(f"{path} is a file: give --out a new folder")
        if not overwrite and (other := next((entry for entry in path.rglob("*") if not self._is_ours(entry)), None)):
            raise ShotseekError(
                f"{path} holds other files, such as {other.name}: give --out a new or empty folder, or --overwrite"
            )

    def add(self, jpeg: bytes) -> str:
        """Store a picture, and return its address from the page."""
        address = f"{PICTURES}/{_name(jpeg)}"
        if not (picture := self._path / address).exists():
            with replacing(picture) as draft:
                draft.write_bytes(jpeg)
        self._used.add(picture)
        return address

    def finish(self, html: str) -> Path:
        """Write the page, then remove the pictures that only an earlier report showed."""
        self.page.write(html.encode(errors="replace"))
        for picture in set((self._path / PICTURES).glob("[!.]*.jpg")) - self._used:
            if self._is_ours(picture):
                picture.unlink()
        return self._path / PAGE

    def _is_ours(self, entry: Path) -> bool:
        if entry.is_symlink() or not entry.is_file():
            return entry == self._path / PICTURES and not entry.is_symlink()
        if entry == self._path / PAGE:
            return REPORT.recognise(entry)
        if is_hidden(entry):
            return entry.name in FILE_MANAGERS or entry.name.startswith("._") or entry.suffix == DRAFT_SUFFIX
        if entry.parent == self._path / PICTURES and entry.suffix == ".jpg":
            return entry.name == _name(entry.read_bytes())
        return entry.name in FILE_MANAGERS


def _name(jpeg: bytes) -> str:
    return f"{hashlib.sha256(jpeg).hexdigest()[:16]}.jpg"
