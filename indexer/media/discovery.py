"""Finding the videos and stills under some paths."""

# ruff: noqa: PTH112, PTH113 - unlike pathlib, os.path does not raise on a link to somewhere forbidden

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import is_picture
from shotseek.indexer.storage.manifest import MANIFEST

STILL_SUFFIXES = {f".{name}" for name in "bmp jfif jpe jpeg jpg png tif tiff webp".split()}  # noqa: SIM905
VIDEO_SUFFIXES = {
    f".{name}"
    for name in (  # noqa: SIM905
        "264 265 3g2 3gp asf avi divx dv f4v flv gxf h264 h265 hevc m1v m2t m2ts m2v m4v mkv mov mp4 mpe mpeg mpg mts "
        "mxf nut ogv qt rm rmvb ts vob webm wmv wtv y4m"
    ).split()
}
MEDIA_SUFFIXES = STILL_SUFFIXES | VIDEO_SUFFIXES


def find_media(paths: Sequence[Path], exclude: Path) -> list[Path]:
    """The files named, and the videos and stills under the folders named, but none in `exclude` or another index."""
    seen = {Path(os.path.realpath(exclude))}
    found: dict[Path, Path] = {}
    for path in sorted(map(_absolute, paths)):
        try:
            if not path.is_dir() and not path.is_file():
                problem = "is not an ordinary file" if path.exists() else "does not exist"
                raise ShotseekError(f"{path} {problem}. Give a video, a picture or a folder of them.")
            for file in _walk(path, seen) if path.is_dir() else [path]:
                found.setdefault(file.resolve(), file)
        except OSError as error:
            raise ShotseekError(
                f"{error.filename} cannot be read ({error.strerror}). Check its permissions."
            ) from error
    return sorted(found.values())


def is_still(path: Path) -> bool:
    """Judge by the extension, or by the content where the extension says nothing."""
    suffix = path.suffix.lower()
    return suffix in STILL_SUFFIXES or (suffix not in VIDEO_SUFFIXES and is_picture(path))


def _absolute(path: Path) -> Path:
    """Resolve the folders, but keep the name under which the user knows a linked file."""
    return Path(os.path.realpath(path)) if os.path.isdir(path) else Path(os.path.realpath(path.parent), path.name)


def _walk(top: Path, seen: set[Path]) -> Iterator[Path]:
    """Follow links, but enter no folder twice. What is there in its own right comes before a link to it."""
    pending: list[Path] = [top]
    links: list[Path] = []
    while pending or links:
        path = pending.pop() if pending else links.pop()
        if not os.path.isdir(path):
            if path.suffix.lower() in MEDIA_SUFFIXES and os.path.isfile(path):
                yield path
        elif (real := path.resolve()) not in seen:
            seen.add(real)
            if not os.access(path, os.R_OK | os.X_OK):
                yield path  # reading it fails with the reason, so the user learns what was left out
            elif not (path / MANIFEST).is_file():
                for child in sorted(path.glob("[!.]*"), reverse=True):
                    (links if child.is_symlink() else pending).append(child)
