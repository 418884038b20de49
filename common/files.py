"""Writing files so that no reader, and no crash, ever meets half of one."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_SUFFIX = ".draft"
OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
"""Windows refuses to replace or delete a file while any program has it open."""
READER_PATIENCE = 10.0
"""The seconds to wait for such a program. Our own readers and virus scanners let go within a moment."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path. When the block ends well, the draft is flushed to disk and takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(8)}{DRAFT_SUFFIX}")
    try:
        with naming_in_errors(path):
            yield draft
            sync_file(draft)
        # A private file must stay private. Some drives have no permissions, and the file may be new.
        with suppress(OSError):
            shutil.copymode(path, draft)
        _rename_over(draft, path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming_in_errors(path: Path) -> Iterator[None]:
    """A failed write, as on a full disk, does not say which file it was to. Make it name `path`."""
    try:
        yield
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(DRAFT_SUFFIX):
            error.filename = str(path)
        raise


def sync_file(path: Path) -> None:
    """Make the file's content outlast a power cut."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the folder's list of names outlast a power cut, where the system can. Windows and some shares cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_hidden(path: Path) -> bool:
    """This includes the `._NAME` that macOS writes beside each file on exFAT drives and shares."""
    return path.name.startswith(".")


def _rename_over(draft: Path, path: Path) -> None:
    deadline = time.monotonic() + READER_PATIENCE
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError:
            if not OPEN_FILES_ARE_LOCKED or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
