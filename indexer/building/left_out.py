"""Counting what looks like media in a run's folders and is not indexed, so that nothing is dropped in silence."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from shotseek.indexer.media.discovery import Discovery
from shotseek.indexer.media.suffixes import STILL_SUFFIXES
from shotseek.indexer.subtitles.sidecars import sidecars

ByFolder = Mapping[str, Mapping[str, int]]
"""For each folder, the number of each kind."""


def left_out_by(discovery: Discovery) -> dict[str, dict[str, int]]:
    """What was not read, and the subtitle files that go with no video."""
    by_folder = {folder: Counter(counts) for folder, counts in discovery.left_out.items()}
    videos = [file for file in discovery.files if file.suffix.lower() not in STILL_SUFFIXES and discovery.subtitles]
    used = {file for video in videos for file in sidecars(video)}
    for file in set(discovery.subtitles) - used:
        by_folder.setdefault(str(file.parent), Counter())[f"{file.suffix.lower()} without a video"] += 1
    return {folder: dict(counts) for folder, counts in by_folder.items()}


def outside(left_out: ByFolder, folders: list[Path]) -> dict[str, dict[str, int]]:
    """The counts that a run on these folders does not renew."""
    return {
        folder: dict(counts)
        for folder, counts in left_out.items()
        if not any(map(Path(folder).is_relative_to, folders)) and Path(folder).exists()
    }


def totals(left_out: ByFolder) -> dict[str, int]:
    """By kind, the most first."""
    total: Counter[str] = Counter()
    for counts in left_out.values():
        total.update(counts)
    return dict(sorted(total.items(), key=lambda item: (-item[1], item[0])))
