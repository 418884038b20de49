"""Knowing indexed footage again: a file that has moved, and a new copy in an old one's place."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.media.discovery import fingerprint, is_still
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_tables
from shotseek.indexer.storage.store import Store

SKETCH = (16, 16)
SAME_MOMENT = 3.0  # seconds; another encoding has its keyframes at slightly other times
SAME_PICTURE = 0.9  # correlation of two sketches


def look_at(path: Path, known: Source | None) -> Source:
    """The file as it is now. It is read only if it differs from what is `known` at its path."""
    try:
        status = path.stat()
    except OSError as error:
        raise ShotseekError(f"{path} cannot be read ({error.strerror}): check its permissions") from error
    modified = max(status.st_mtime_ns, status.st_ctime_ns)  # renaming and `cp -p` keep the first, but not the second
    if known and (known.size, known.modified) == (status.st_size, modified):
        return known
    content = fingerprint(path)
    return Source("", str(path), status.st_size, modified, content, content, is_still(path))


def origins(known: Sequence[Source], seen: Mapping[str, Source]) -> dict[str, Source]:
    """By path, the indexed source that each file is: in its old place, or gone from there."""
    found: dict[str, Source] = {}
    elsewhere: dict[str, list[Source]] = defaultdict(list)
    for source in known:
        if source.path in seen and seen[source.path].fingerprint == source.fingerprint:
            found[source.path] = source
        else:
            elsewhere[source.fingerprint].append(source)
    for path, file in seen.items():
        copies = [] if path in found else elsewhere[file.fingerprint]
        if gone := [each for each in copies if each.path in seen or not _is_another_file(each.path, path)]:
            found[path] = max(gone, key=lambda each: Path(each.path).name == Path(path).name)
            copies.remove(found[path])
    return found


def _is_another_file(old: str, new: str) -> bool:
    """An old name can lead to the same file through a link, or on a disk that ignores letter case."""
    return os.path.exists(old) and not Path(old).samefile(new)  # noqa: PTH110 - which raises on no forbidden folder


def same_footage(store: Store, old: Source, new: Source) -> bool:
    """Whether most of the old file's opening keyframes are in the new one, at the same times."""
    try:
        (old_times, old_sketches), (new_times, new_sketches) = _opening(store, old), _opening(store, new)
    except (ShotseekError, LookupError):  # a part is damaged, or holds no picture
        return False
    alike = (old_sketches @ new_sketches.T > SAME_PICTURE) & (abs(old_times[:, None] - new_times) < SAME_MOMENT)
    return bool(alike[old_times < new_times.max() + SAME_MOMENT].any(axis=1).mean() >= 0.5)


def _opening(store: Store, source: Source) -> tuple[Array, Array]:
    """The times (n,) and sketches (n, d) of the thumbnails in a file's first part."""
    takes, keyframes, thumbnails = read_tables(store.part(source.parts[0]), "takes", "keyframes", "thumbnails")
    own = takes["source"][keyframes["owner"][thumbnails["owner"]]] == source.stem.encode()
    pictures = (decode_jpeg(file.tobytes()) for file in thumbnails["jpeg"][own])
    sketches = np.array([cv2.resize(each, SKETCH, interpolation=cv2.INTER_AREA).ravel() for each in pictures], float)
    return keyframes["time"][thumbnails["owner"][own]], unit(sketches - sketches.mean(axis=1, keepdims=True))
