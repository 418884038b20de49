"""Finding the files that a topic names, which may have been typed on another system."""

import math
import os
import re
from contextlib import suppress
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded, quoted

MAX_PATH_LENGTH = 1024  # macOS's limit, the lowest of the systems' for a whole path

_MOMENT = re.compile(r"(.+)@\s*((?:\d{1,6}:){0,2})(-?\d+(?:[.,]\d*)?|\.\d+)s?", re.DOTALL)


def parse_source(text: str) -> tuple[Path, float | None]:
    """Split `IMAGE`, `VIDEO@SECONDS` or `VIDEO@H:MM:SS`. A file whose real name holds the @ wins."""
    name, time = (text, None) if os.path.lexists(text) else _split_moment(text)
    return Path(name), time


def _split_moment(text: str) -> tuple[str, float | None]:
    if not (match := _MOMENT.fullmatch(text)):
        return text, None
    minutes = 0
    for part in match[2].split(":")[:-1]:
        minutes = 60 * minutes + int(part)
    seconds = float(match[3].replace(",", "."))
    if not 0 <= seconds < math.inf:
        raise ShotseekError(f"{quoted(text)} names no moment of a video; give seconds from its start, as in a.mp4@3.5")
    return match[1], 60 * minutes + seconds


class Finder:
    """Resolves paths against one folder. Each folder on the way is listed once at most."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def source(self, text: str) -> tuple[Path, float | None]:
        whole = self.file(text)
        if os.path.lexists(whole):
            return whole, None
        name, time = _split_moment(text)
        return self.file(name), time

    def file(self, text: str) -> Path:
        """The file that `text` means or, if there is none, the place where it should be."""
        if len(text) > MAX_PATH_LENGTH or "\0" in text:
            raise ShotseekError(f"{quoted(text)} is not a path; name a file")
        written = text.replace("\\", "/")
        parts = [part for part in written.split("/") if part not in ("", ".")]
        # What follows a server's name is looked for here, and never there.
        remote = re.match(r"//|\w{2,}://", written)
        plain = self.folder.joinpath(*parts) if remote else self.folder / written
        if os.path.lexists(plain):
            return plain
        # Another machine's absolute path: its last folders may have been copied along with the topic file.
        foreign = remote or re.match(r"[A-Za-z]:/", written)
        tails = [parts[start:] for start in range(len(parts))] if foreign else [parts]
        root = Path(plain.anchor) if written.startswith("/") and not remote else self.folder
        return next((found for tail in tails if (found := self.below(root, *tail))), plain)

    def below(self, folder: Path, *names: str) -> Path | None:
        """Follow `names` down from `folder`, forgiving letter case where only one entry can be meant."""
        for name in names:
            entries = [name] if name == ".." else self._listing(folder).get(folded(name), [])
            if name not in entries and len(entries) != 1:
                return None
            folder /= name if name in entries else entries[0]
        return folder

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError):
                for entry in folder.iterdir():
                    listing.setdefault(folded(entry.name), []).append(entry.name)
        return self._listings[folder]
