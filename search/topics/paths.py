"""Finding the files that a topic names, which may have been typed on another system."""

import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded, quoted
from shotseek.search.topics.topic import Example

MAX_PATH_LENGTH = 1024
"""The most characters in a path. This is macOS's limit, the lowest among the supported systems."""

_TIME = r"(?:\d{1,6}:){0,2}(?:-?\d+(?:[.,]\d*)?|\.\d+)"
_MOMENT = re.compile(rf"(.+)@\s*({_TIME})s?(?:\s*[-–]\s*({_TIME})s?)?", re.DOTALL)
"""`VIDEO@TIME` or `VIDEO@START-END`. Its groups are the file and the one or two times."""


def parse_example(text: str) -> Example:
    """The example in `IMAGE`, `VIDEO@TIME` or `VIDEO@START-END`, where a time is seconds or H:MM:SS.

    If a file exists under the whole text, the @ is taken as part of its name.
    """
    return _example(text, Path)


def _example(text: str, find_file: Callable[[str], Path]) -> Example:
    whole = find_file(text)
    match = _MOMENT.fullmatch(text)
    if not match or os.path.lexists(whole):
        return Example(whole)
    name, start, end = match.groups()
    example = Example(find_file(name), _seconds(start, text), end=_seconds(end, text) if end else None)
    if example.end is not None and example.end <= (example.time or 0):
        raise ShotseekError(f"{quoted(text)} does not end after it starts; write a clip as in a.mp4@3.5-6")
    return example


def _seconds(time: str, text: str) -> float:
    *hours_and_minutes, written_seconds = time.split(":")
    minutes = 0
    for part in hours_and_minutes:
        minutes = 60 * minutes + int(part)
    seconds = float(written_seconds.replace(",", "."))
    if not 0 <= seconds < math.inf:
        raise ShotseekError(f"{quoted(text)} names no moment of a video; give seconds from its start, as in a.mp4@3.5")
    return 60 * minutes + seconds


class Finder:
    """Resolves paths against one folder. Each folder on the way is listed once at most."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def example(self, text: str) -> Example:
        """As `parse_example`, with the file resolved by `file`."""
        return _example(text, self.file)

    def file(self, text: str) -> Path:
        """The file that `text` means or, if there is none, the place where it should be."""
        if len(text) > MAX_PATH_LENGTH or "\0" in text:
            raise ShotseekError(f"{quoted(text)} is not a path; name a file")
        written = text.replace("\\", "/")
        parts = [part for part in written.split("/") if part not in ("", ".")]
        # A URL or network path is never opened. Its parts are only looked for below our own folder.
        is_remote = re.match(r"//|\w{2,}://", written) is not None
        literal = self.folder.joinpath(*parts) if is_remote else self.folder / written
        if os.path.lexists(literal):
            return literal
        # The last folders of another machine's absolute path may have been copied along with the topic file.
        is_foreign = is_remote or re.match(r"[A-Za-z]:/", written) is not None
        tails = [parts[start:] for start in range(len(parts))] if is_foreign else [parts]
        root = Path(literal.anchor) if written.startswith("/") and not is_remote else self.folder
        for tail in tails:
            if found := self.below(root, *tail):
                return found
        return literal

    def below(self, folder: Path, *names: str) -> Path | None:
        """Follow `names` down from `folder`, forgiving letter case where only one entry can be meant."""
        for name in names:
            entries = [name] if name == ".." else self._listing(folder).get(folded(name), [])
            if name in entries:
                folder /= name
            elif len(entries) == 1:
                folder /= entries[0]
            else:
                return None
        return folder

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        """The folder's entries, grouped by their case-folded names."""
        if folder not in self._listings:
            listing: dict[str, list[str]] = {}
            with suppress(OSError):
                for entry in folder.iterdir():
                    listing.setdefault(folded(entry.name), []).append(entry.name)
            self._listings[folder] = listing
        return self._listings[folder]
