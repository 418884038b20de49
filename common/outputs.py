"""Writing results to the paths that users name, without destroying what is there."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import naming_in_errors, replacing

STANDARD_STREAMS = (1, 2)


@dataclass(frozen=True)
class OutputKind:
    name: str
    """As a message puts it, such as "a run"."""
    recognise: Callable[[Path], bool]
    """Whether an existing file is one that Shotseek wrote as this kind."""


@dataclass(frozen=True)
class Output:
    """A place to write one result. Call `check` before the work, so that a refusal costs no time."""

    path: Path
    kind: OutputKind
    overwrite: bool = False
    """Whether a file of another kind may be replaced."""

    @property
    def is_stream(self) -> bool:
        """Whether this is a pipe, a device, or wherever the shell has sent our own output, as /dev/stdout is."""
        if not self.path.exists():
            return False
        status = self.path.stat()
        if stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode):
            return True
        for descriptor in STANDARD_STREAMS:
            with suppress(OSError):
                if os.path.samestat(status, os.fstat(descriptor)):
                    return True
        return False

    def check(self, inputs: Iterable[Path | None] = ()) -> None:
        """Refuse a file that must not be replaced. One of the `inputs` never may be, under any of its names."""
        if not self.path.exists() or self.is_stream:
            return
        if not self.path.is_file():
            raise ShotseekError(f"{self.path} is not a file, so {self.kind.name} cannot go there: name a file")
        if any(is_same_file(self.path, each) for each in inputs if each is not None):
            raise ShotseekError(f"{self.path} is an input or belongs to the index, and is never replaced: name another")
        is_empty = self.path.stat().st_size == 0
        if not (self.overwrite or is_empty or self.kind.recognise(self.path)):
            raise ShotseekError(
                f"{self.path} exists and is not {self.kind.name} by Shotseek: name another file, or give --overwrite"
            )

    def write(self, content: bytes) -> None:
        """Write to a stream, or replace the file in one step. A link stays, and leads to the new file."""
        self.check()
        if self.is_stream:
            with naming_in_errors(self.path), self.path.open("ab") as stream:
                stream.write(content)
        else:
            with replacing(self.path.resolve()) as draft:
                draft.write_bytes(content)


def is_same_file(first: Path, second: Path) -> bool:
    """Whether both exist and are one file, also through links or on a drive that ignores letter case."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def opening_of(path: Path, count: int = 4096) -> bytes:
    """The file's first bytes, by which most outputs are recognised."""
    with path.open("rb") as file:
        return file.read(count)
