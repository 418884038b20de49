"""Knowing a file by its content: quickly by samples of it, and surely by all of it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from shotseek.common.errors import ShotseekError

SAMPLES = 64
SAMPLE_BYTES = 2**16
SAMPLED_ABOVE = SAMPLES * SAMPLE_BYTES
"""A larger file's fingerprint is of 4 MB of it, which even a spinning disk delivers within a second."""
DIGITS = 32


def fingerprint(path: Path) -> str:
    """A hash of all of a small file, and of the size and evenly spread samples of a large one."""
    with _opened(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size <= SAMPLED_ABOVE:
            return checksum(path)
        digest = hashlib.sha256(str(size).encode())
        for sample in range(SAMPLES):
            file.seek(sample * (size - SAMPLE_BYTES) // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
        return digest.hexdigest()[:DIGITS]


def checksum(path: Path) -> str:
    """A hash of every byte, which also shows an edit that keeps the size and misses the fingerprint's samples."""
    with _opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]


def last_change(status: os.stat_result) -> int:
    """In nanoseconds. Renaming and `cp -p` keep a file's modification time, but not its change time."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise ShotseekError(f"{path} cannot be read ({error.strerror}). Check the path and its permissions.") from error
