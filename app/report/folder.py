"""A report's folder: index.html, and pictures named by their content. Nothing else is ever replaced or removed."""

import hashlib
from pathlib import Path

from shotseek import ShotseekError
from shotseek.common.files import DRAFT_SUFFIX, is_hidden, replacing
from shotseek.common.outputs import Output, OutputKind, opening_of

PAGE = "index.html"
"""The name of the report's one page."""
PICTURES = "pictures"
"""The name of the sub-folder that holds its pictures."""
SIGNATURE = b'<meta name="generator" content="Shotseek report">'
"""The tag that tells an earlier report from another program's page."""
REPORT = OutputKind("a report", lambda path: SIGNATURE in opening_of(path))
FILE_MANAGER_FILES = {".DS_Store", "Thumbs.db"}
"""Files that macOS and Windows create when a user merely opens a folder."""


class Folder:
    def __init__(self, path: Path, overwrite: bool = False) -> None:
        """With `overwrite`, the folder may hold other files, and another program's index.html is replaced."""
        self._path = path
        self._used: set[Path] = set()
        self.page = Output(path / PAGE, REPORT, overwrite)
        if path.exists() and not path.is_dir():
            raise ShotseekError(f"{path} is a file: give --out a new folder")
        if overwrite:
            return
        foreign = next((entry for entry in path.rglob("*") if not self._is_ours(entry)), None)
        if foreign is not None:
            raise ShotseekError(
                f"{path} holds other files, such as {foreign.name}: give --out a new or empty folder, or --overwrite"
            )

    def add(self, jpeg: bytes) -> str:
        """Store a picture, and return its address from the page."""
        address = f"{PICTURES}/{_content_name(jpeg)}"
        picture = self._path / address
        if not picture.exists():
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
        """Whether an earlier report or a file manager left this entry, so that it is not the user's own."""
        if entry.is_symlink():
            return False
        if not entry.is_file():
            return entry == self._path / PICTURES
        if entry == self._path / PAGE:
            return REPORT.recognise(entry)
        if is_hidden(entry):
            return entry.name in FILE_MANAGER_FILES or entry.name.startswith("._") or entry.suffix == DRAFT_SUFFIX
        if entry.parent == self._path / PICTURES and entry.suffix == ".jpg":
            return entry.name == _content_name(entry.read_bytes())
        return entry.name in FILE_MANAGER_FILES


def _content_name(jpeg: bytes) -> str:
    return f"{hashlib.sha256(jpeg).hexdigest()[:16]}.jpg"
