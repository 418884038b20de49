"""Finding the files that a topic names, which may have been typed on another system."""

import os
import re
from contextlib import suppress
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded, quoted
from shotseek.search.topics.moments import split_times
from shotseek.search.topics.topic import Example

MAX_PATH_LENGTH = 1024
"""The most characters in a path. This is macOS's limit, the lowest among the supported systems."""


class Finder:
    """Resolves paths against one folder. Each folder on the way is listed once at most."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def example(self, text: str) -> Example:
        """Of `IMAGE`, `VIDEO@TIME` or `VIDEO@START-END`, with the file resolved by `file`."""
        file, time, end = split_times(text, self.file)
        return Example(file, time, end=end)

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
