"""Which indexed source each file on disk is: the same, moved, saved again, or other footage in an old one's place."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import SAMPLED_ABOVE, checksum, fingerprint, last_change
from shotseek.common.notices import notify
from shotseek.indexer.media.discovery import is_still
from shotseek.indexer.storage.manifest import Source

MUCH_READING = 2_000_000_000
"""The bytes from which reading files whole takes long enough to deserve a notice."""

FootageComparer: TypeAlias = Callable[[Sequence[tuple[Source, Source]]], list[bool | ShotseekError]]
"""For each indexed source and the file that is now in its place: whether both show the same, or why that is unknown."""


@dataclass
class Inventory:
    """The files on disk, laid against an index."""

    sources: dict[str, Source]
    """What the index knows, by stem, each at the path where it is now."""
    unchanged: list[Source] = field(default_factory=list)
    changed: list[Source] = field(default_factory=list)
    """New versions of indexed footage. Each has the stem, lineage and shot table of the version that it replaces."""
    new: list[Source] = field(default_factory=list)
    """These have no stem yet."""
    displaced: list[Source] = field(default_factory=list)
    """The sources whose place other footage has taken since the last run."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""


def take_inventory(known: Sequence[Source], files: Sequence[Path], compare: FootageComparer) -> Inventory:
    inventory = Inventory({source.stem: source for source in known})
    at_path = {source.path: source for source in known}
    seen: dict[str, Source] = {}
    for path in files:
        try:
            seen[str(path)] = _look_at(path, at_path.get(str(path)))
        except ShotseekError as error:
            inventory.unreadable[str(path)] = str(error)

    origins = _origins(known, seen)
    _add_recognised(inventory, [(origin, seen[path]) for path, origin in origins.items()])
    recognised = {origin.stem for origin in origins.values()}
    overwritten = [source for source in known if source.path in seen and source.stem not in recognised]
    # A card that comes back was told from the one in its place when that arrived.
    returned = {path for path, origin in origins.items() if origin.displaced_from == path}
    pairs = [(old, seen[old.path]) for old in overwritten if old.path not in returned]
    verdicts = {old.path: is_same for (old, _), is_same in zip(pairs, compare(pairs), strict=True)}
    for old in overwritten:
        _add_overwritten(inventory, old, seen[old.path], origins.get(old.path), verdicts.get(old.path, False))

    settled = {*origins, *(old.path for old in overwritten)}
    inventory.new += [file for path, file in seen.items() if path not in settled]
    inventory.unchanged = [inventory.sources[source.stem] for source in inventory.unchanged]
    return inventory


def _look_at(path: Path, known: Source | None) -> Source:
    """The file as it is now. It is read only if its size or time differs from what is `known` at its path."""
    try:
        status = path.stat()
    except OSError as error:
        raise ShotseekError(f"{path} cannot be read ({error.strerror}): check its permissions") from error
    if known and (known.size, known.modified) == (status.st_size, last_change(status)):
        return known
    content = fingerprint(path)
    still = is_still(path)
    # A new video gets its checksum from the worker that reads all of it anyway.
    whole = checksum(path) if still and status.st_size > SAMPLED_ABOVE else ""
    return Source("", str(path), status.st_size, last_change(status), content, content, still, checksum=whole)


def _origins(known: Sequence[Source], seen: Mapping[str, Source]) -> dict[str, Source]:
    """By path, the indexed source whose fingerprint each file has: in its old place, or gone from there."""
    origins = {
        source.path: source
        for source in known
        if source.path in seen and seen[source.path].fingerprint == source.fingerprint
    }
    strangers = {path: file for path, file in seen.items() if path not in origins}
    wanted = {file.fingerprint for file in strangers.values()}
    elsewhere = [source for source in known if source.path not in origins and source.fingerprint in wanted]

    def same_file(source: Source) -> object:
        """An old name can lead to the same file through a link, or on a disk that ignores letter case."""
        return source.fingerprint, _file_number(source.path)

    def same_place(source: Source) -> object:
        return source.fingerprint, source.displaced_from or source.path

    def same_name(source: Source) -> object:
        return source.fingerprint, Path(source.displaced_from or source.path).name

    gone = [source for source in elsewhere if source.path in seen or _file_number(source.path) is None]
    still_there = [source for source in elsewhere if source.path not in seen and _file_number(source.path)]
    origins |= _paired(strangers, still_there, same_file)
    # Among identical copies, the closest kind of match is made first.
    for key in (same_place, same_name, lambda source: source.fingerprint):
        taken = {origin.stem for origin in origins.values()}
        strangers = {path: file for path, file in strangers.items() if path not in origins}
        origins |= _paired(strangers, [source for source in gone if source.stem not in taken], key)
    return origins


def _paired(
    files: Mapping[str, Source], sources: Sequence[Source], key: Callable[[Source], object]
) -> dict[str, Source]:
    """Give each file a source with the same key, while there are any. No source is given twice."""
    if not sources:
        return {}
    waiting: dict[object, list[Source]] = defaultdict(list)
    for source in reversed(sources):
        waiting[key(source)].append(source)
    return {path: matches.pop() for path, file in files.items() if (matches := waiting[key(file)])}


def _file_number(path: str) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _add_recognised(inventory: Inventory, pairs: Sequence[tuple[Source, Source]]) -> None:
    """Sort files that have an indexed source's fingerprint. Where the time differs, only every byte can tell."""
    doubtful = [file for origin, file in pairs if not file.content and not _is_vouched_for(origin, file)]
    if (size := sum(file.size for file in doubtful)) > MUCH_READING:
        notify(f"Reading {len(doubtful):,} indexed files ({size / 1e9:,.0f} GB), to see whether they have changed.")
    for origin, file in pairs:
        moved = replace(origin, path=file.path, displaced_from="")
        inventory.sources[origin.stem] = moved
        try:
            if not file.content:
                whole = origin.checksum if _is_vouched_for(origin, file) else checksum(file.file)
                file = replace(file, checksum=whole)
        except ShotseekError as error:
            inventory.unreadable[file.path] = str(error)
            continue
        if file.content == origin.content or (not origin.content and file.modified == origin.modified):
            inventory.sources[origin.stem] = replace(moved, modified=file.modified, checksum=file.checksum)
            inventory.unchanged.append(moved)
        else:
            inventory.changed.append(_as_version_of(origin, file))


def _is_vouched_for(origin: Source, file: Source) -> bool:
    """Moving a folder leaves its files' times as they were, so those need not be read."""
    return bool(origin.content) and file.modified == origin.modified


def _add_overwritten(
    inventory: Inventory, old: Source, file: Source, origin: Source | None, is_same: bool | ShotseekError
) -> None:
    """Settle a source whose path holds a file with another fingerprint. `origin` is that file's own source, if any."""
    if isinstance(is_same, ShotseekError) and origin is None:
        inventory.unreadable[file.path] = str(is_same)
    elif is_same is not True:
        inventory.sources[old.stem] = _displaced(old)
        inventory.displaced.append(inventory.sources[old.stem])
        if origin is None:
            inventory.new.append(file)
    elif origin is None:
        inventory.changed.append(_as_version_of(old, file))
    else:  # an edited copy, which is indexed already, was moved over its original
        del inventory.sources[old.stem]
        moved = inventory.sources[origin.stem]
        inventory.sources[origin.stem] = replace(moved, lineage=old.lineage)


def _as_version_of(old: Source, file: Source) -> Source:
    return replace(file, stem=old.stem, lineage=old.lineage, listing=old.listing, sample=old.sample)


def _displaced(source: Source) -> Source:
    """The source under a name that no file has. Its stem tells it from others that were at the same place."""
    name = f"{source.stem} (offline){source.file.suffix}"
    return replace(source, path=str(source.file.with_name(name)), displaced_from=source.path)
