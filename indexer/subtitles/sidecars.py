"""Finding the subtitle files that go with a video: beside it, or in a folder of subtitles."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from shotseek.common.files import is_hidden
from shotseek.common.outputs import opening_of
from shotseek.common.text import folded
from shotseek.indexer.media.suffixes import SOUND_SUFFIXES, SUBTITLE_SUFFIXES, VIDEO_SUFFIXES

SUBTITLE_FOLDERS = ("subs", "sub", "subtitles")
FOLDER_CLOCK_TICK = 2.0
"""Seconds, on FAT. Within one tick, a folder can change and keep its time."""

_LABEL_START = re.compile(r"[._ (\[-]")
_NUMBERING = re.compile(r"[_ -]+[0-9]+(\.|$)")
"""After a name, this makes another name: `clip_2.en.srt` is not for `clip.mp4`."""
_ONLY_A_LABEL = re.compile(r"([0-9]+[_. -])?[^0-9]+")
"""Such as `2_English`, and unlike the name of another episode."""


def sidecars(video: Path) -> list[Path]:
    """The files named as the video is, with any label after that and in any letter case, and all in `Subs/NAME/`."""
    folder = video.parent.absolute()
    subtitle_folders = _subtitle_folders(folder, _version(folder))
    by_owner = _by_owner(folder, tuple(_version(each) for each in (folder, *subtitle_folders)))
    names = {folded(video.stem), folded(video.name)}
    found = {path for name in names for path in by_owner.get(name, ())}
    files = [file for path in found for file in (_entries(path) if path.is_dir() else [path])]
    return sorted(filter(_holds_subtitles, files))


def _version(folder: Path) -> float:
    """A key under which a folder's listing can be kept. A folder may hold thousands of videos."""
    changed = folder.stat().st_mtime if folder.exists() else 0
    is_settled = abs(time.time() - changed) > FOLDER_CLOCK_TICK
    return changed if is_settled else time.perf_counter()


@lru_cache(maxsize=64)
def _subtitle_folders(folder: Path, _version: float) -> list[Path]:
    return [path for path in _entries(folder) if path.name.casefold() in SUBTITLE_FOLDERS and path.is_dir()]


@lru_cache(maxsize=64)
def _by_owner(folder: Path, versions: tuple[float, ...]) -> dict[str, list[Path]]:
    """The files and folders that may hold subtitles, by the folded name of the video that they go with."""
    entries = _entries(folder)
    videos = [path for path in entries if path.suffix.lower() in VIDEO_SUFFIXES]
    sounds = [path for path in entries if path.suffix.lower() in SOUND_SUFFIXES]
    owners = {folded(name) for path in (*videos, *sounds) for name in (path.stem, path.name)}
    by_owner = defaultdict(list)
    for path in filter(_is_named_as_subtitles, entries):
        by_owner[_owner(path, owners) or folded(path.stem)].append(path)
    for subtitle_folder in _subtitle_folders(folder, versions[0]):
        for path in _entries(subtitle_folder):
            if path.is_dir():
                by_owner[folded(path.name)].append(path)
            elif owner := _owner(path, owners):
                by_owner[owner].append(path)
            elif len(videos) == 1 and _ONLY_A_LABEL.fullmatch(path.stem):
                by_owner[folded(videos[0].name)].append(path)
    return by_owner


def _owner(subtitles: Path, owners: set[str]) -> str | None:
    """The longest name that fits: `a.intro.srt` goes with `a.intro.mp4` before `a.mp4`."""
    return next((name for name in _without_labels(folded(subtitles.stem)) if name in owners), None)


def _without_labels(name: str) -> Iterator[str]:
    yield name
    for separator in reversed(list(_LABEL_START.finditer(name))):
        if not _NUMBERING.match(name, separator.start()):
            yield name[: separator.start()]


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):  # discovery reports a folder that cannot be read
        return [path for path in folder.iterdir() if not is_hidden(path)]
    return []


def _is_named_as_subtitles(path: Path) -> bool:
    return path.suffix.lower() in SUBTITLE_SUFFIXES or path.suffix.lower() == ".xml"


def _holds_subtitles(path: Path) -> bool:
    """Cameras and editors write other XML under a video's name."""
    if not _is_named_as_subtitles(path) or not path.is_file():
        return False
    if path.suffix.lower() != ".xml":
        return True
    with suppress(OSError):
        return re.search(rb"<(\w+:)?tt\s", opening_of(path).replace(b"\0", b"")) is not None
    return False
