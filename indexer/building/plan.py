"""Comparing the files on disk with the index: which are new, changed, moved or done."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.indexer.media.discovery import fingerprint, is_still
from shotseek.indexer.shots.tables import Listing, ShotTable
from shotseek.indexer.storage.manifest import Source

NOT_IN_IDS = re.compile(r"[\s,;\"\x00-\x1f\x7f\ud800-\udfff]+")  # what would split or break a line of a run


@dataclass
class Plan:
    sources: dict[str, Source]
    """What the index holds, by stem, at the paths where the files are now."""
    pending: list[Source] = field(default_factory=list)
    listings: dict[str, Listing] = field(default_factory=dict)
    """The shot tables of pending videos, by stem."""
    skipped: dict[str, str] = field(default_factory=dict)
    unchanged: int = 0


def make_plan(known: Sequence[Source], files: Sequence[Path], table: ShotTable | None) -> Plan:
    plan = Plan({source.stem: source for source in known})
    by_path = {source.path: source for source in known}
    seen: dict[str, Source] = {}
    for path in files:
        try:
            seen[str(path)] = _look_at(path, by_path.get(str(path)))
        except ShotseekError as error:
            plan.skipped[str(path)] = str(error)
    origins = _origins(known, seen)
    moved = {source.stem for source in origins.values()}
    stems = _Stems(known)
    listed = {source.listing: source.stem for source in known}
    for file in seen.values():
        before = origins.get(file.path)
        replaced = by_path.get(file.path)
        if before:
            source = plan.sources[before.stem] = replace(before, path=file.path, modified=file.modified)
        elif replaced and replaced.stem not in moved:
            source = replace(file, stem=replaced.stem)
        else:
            source = replace(file, stem=stems.new(file))
        if replaced and replaced.stem not in moved and replaced.stem != source.stem:
            del plan.sources[replaced.stem]  # another indexed file was moved over it
        if table is not None and not source.still:
            listing = table.of(Path(source.path))
            if listing is not None and listed.setdefault(listing.digest, source.stem) != source.stem:
                plan.skipped[source.path] = f"{source.path} has the shot ids of another file: index one of them"
                continue
            source = replace(source, sample=table.is_sample(Path(source.path)))
            if before:
                plan.sources[source.stem] = source
            if listing is not None:
                source, plan.listings[source.stem] = replace(source, listing=listing.digest), listing
        if before and before.parts and source.listing == before.listing:
            plan.unchanged += 1
        else:
            plan.pending.append(source)
    return plan


def _look_at(path: Path, known: Source | None) -> Source:
    try:
        status = path.stat()
    except OSError as error:
        raise ShotseekError(f"{path} cannot be read ({error.strerror})") from error
    if known and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
        return known
    content = fingerprint(path)
    return Source("", str(path), status.st_size, status.st_mtime_ns, content, content, is_still(path))


def _origins(known: Sequence[Source], seen: dict[str, Source]) -> dict[str, Source]:
    """By path, the indexed source that each file is: in its old place, or gone from there."""
    origins: dict[str, Source] = {}
    elsewhere: dict[str, list[Source]] = defaultdict(list)
    for source in known:
        if source.path in seen and seen[source.path].fingerprint == source.fingerprint:
            origins[source.path] = source
        else:
            elsewhere[source.fingerprint].append(source)
    for path, file in seen.items():
        if path not in origins:
            gone = [each for each in elsewhere[file.fingerprint] if each.path in seen or not os.path.exists(each.path)]  # noqa: PTH110
            if gone:
                origins[path] = max(gone, key=lambda each: Path(each.path).name == Path(path).name)
                elsewhere[file.fingerprint].remove(origins[path])
    return origins


class _Stems:
    """Hands out stems whose shot ids cannot clash, as the still `holiday_2` would with the video `holiday`."""

    def __init__(self, known: Iterable[Source]) -> None:
        self._taken: set[str] = set()
        self._videos: set[str] = set()
        self._numbered_stills: set[str] = set()
        for source in known:
            self._take(source.stem, source.still)

    def new(self, file: Source) -> str:
        plain = NOT_IN_IDS.sub("_", unicodedata.normalize("NFC", Path(file.path).stem))
        hashed = f"{plain}-{file.fingerprint[:6]}"
        choices = chain([plain, hashed], (f"{hashed}-{copy}" for copy in count(2)))
        stem = next(stem for stem in choices if stem not in self._taken and not self._clashes(stem, file.still))
        self._take(stem, file.still)
        return stem

    def _clashes(self, stem: str, still: bool) -> bool:
        return _unnumbered(stem) in self._videos if still else stem in self._numbered_stills

    def _take(self, stem: str, still: bool) -> None:
        self._taken.add(stem)
        if still:
            self._numbered_stills.add(_unnumbered(stem))
        else:
            self._videos.add(stem)


def _unnumbered(stem: str) -> str:
    start, _, number = stem.rpartition("_")
    return start if number.isdigit() else ""
