"""Reading the text files that people write."""

import json
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from shotseek.common.errors import ShotseekError

MEGABYTE = 1_000_000
QUOTED_LENGTH = 60  # enough to recognise a line, short enough for a one-line message


def read_bytes(path: Path, megabytes: int) -> bytes:
    """The file's content, unless it is longer than `megabytes`. Pipes work too."""
    limit = megabytes * MEGABYTE
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise ShotseekError(f"cannot read {path}: {error.strerror}; check the path") from None
    raise ShotseekError(f"{path} is over the limit of {megabytes} MB for this kind of file; split it")


def decode(data: bytes, path: Path) -> str:
    """UTF-8, -16 or -32, with or without a byte-order mark, as text whose lines end in a line feed."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ShotseekError(f"{path}, line {line}: this is not Unicode text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, megabytes: int) -> str:
    return decode(read_bytes(path, megabytes), path)


def quoted(value: object) -> str:
    """A value from a user's file, made fit for a message: short, on one line, free of control characters."""
    shown = repr(value)
    return shown if len(shown) <= QUOTED_LENGTH else shown[:QUOTED_LENGTH] + "..."


def folded(name: str) -> str:
    """A file's name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def file_key(path: str) -> str:
    """What names a file in a list of labels, which may have been made on another system: no folder, no letter case."""
    return folded(PureWindowsPath(path).name)


def tally(counts: Mapping[str, int]) -> str:
    """As in "12 × .cr2, 1 × .psd"."""
    return ", ".join(f"{count:,} × {kind}" for kind, count in counts.items())
