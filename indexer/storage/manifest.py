"""The manifest: one JSON file, replaced atomically, that names everything that is live in an index."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.indexer.settings import Settings

FORMAT = 2
MANIFEST = "shotseek.json"

_parsed_path = lru_cache(maxsize=4096)(Path)  # parsing paths would be a third of the cost of a thousand hits


@dataclass(frozen=True)
class Source:
    """An indexed video or still."""

    stem: str
    """Unique in the index, and never changed: a still's shot id, and the start of a video's."""
    path: str
    size: int
    modified: int
    """Nanoseconds. With the size, it shows an unchanged file without reading it."""
    fingerprint: str
    lineage: str
    """The fingerprint of the first copy of this footage that was indexed. The user's edits are anchored to it."""
    still: bool
    width: int = 0
    height: int = 0
    duration: float = 0.0
    frame_rate: float = 0.0
    title: str = ""
    timecode: str | None = None
    damage: str = ""
    listing: str | None = None
    """The digest of its shot table, if it has one."""
    sample: bool = False
    """Marked as a sample by the collection, and so kept out of runs."""
    parts: list[str] = field(default_factory=list)
    subtitles: str | None = None
    """The part that holds its cues."""
    sidecars: str = ""
    """The state of the subtitle files beside it when they were read."""

    @property
    def all_parts(self) -> list[str]:
        return [*self.parts, self.subtitles] if self.subtitles else self.parts

    @property
    def file(self) -> Path:
        return _parsed_path(self.path)

    def in_pixels(self, box: Iterable[float]) -> Box:
        """A stored box, in shares of the longer side, as whole display pixels inside the picture."""
        side, (x, y, w, h) = max(self.width, self.height), box
        left, top = min(max(round(x * side), 0), self.width), min(max(round(y * side), 0), self.height)
        right, bottom = min(max(round((x + w) * side), 0), self.width), min(max(round((y + h) * side), 0), self.height)
        return Box(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Shard:
    """Some parts, and the folders that make them searchable."""

    folder: str
    parts: list[str]
    size: int
    """Bytes of parts."""
    text: str = ""


@dataclass(frozen=True)
class Derived:
    training: str = ""
    trained_size: int = 0
    """Bytes of parts at the time of training."""
    provisional: bool = False
    """Trained midway through a run, or on files that are being removed."""
    shards: list[Shard] = field(default_factory=list)
    clusters: str = ""

    @property
    def folders(self) -> set[str]:
        of_shards = (name for shard in self.shards for name in (shard.folder, shard.text))
        return set(filter(None, (self.training, self.clusters, *of_shards)))


@dataclass(frozen=True)
class Manifest:
    settings: Settings
    model_hashes: dict[str, str] = field(default_factory=dict)
    notice: str = ""
    """Why the index does without a model, if it does."""
    sources: list[Source] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""
    derived: Derived = Derived()
    lost: list[Source] = field(default_factory=list)
    """Files without sound descriptors. They are remembered, so that they come back with their ids and names."""


def read_manifest(index: Path) -> Manifest:
    if not (index / MANIFEST).is_file():
        raise ShotseekError(f"{index} is not an index: make one with `shotseek index`, or name another with --index")
    try:
        saved = json.loads((index / MANIFEST).read_bytes())
        if saved["format"] > FORMAT:
            raise ShotseekError(f"{index} was made by a newer Shotseek (format {saved['format']}): upgrade to open it")
        if saved["format"] < FORMAT:
            raise ShotseekError(f"{index} is from before the first release: index into a new folder")
        return _parsed(saved, index.resolve())
    except (ValueError, KeyError, TypeError) as error:
        raise ShotseekError(f"{index / MANIFEST} is damaged: restore it, or index into a new folder") from error


def write_manifest(index: Path, manifest: Manifest) -> None:
    saved = {"format": FORMAT, "home": str(index.resolve()), **asdict(replace(manifest, sources=[]))}
    saved["sources"] = [vars(source) for source in manifest.sources]  # `asdict` copies, which is slow for so many
    with replacing(index / MANIFEST) as draft:
        draft.write_text(json.dumps(saved))


def paths_under(paths: Iterable[str], place: Path) -> set[str]:
    """The indexed paths that are this file, or lie in this folder. It need not exist any more."""
    spellings = {os.path.realpath(place), str(Path(os.path.realpath(place.parent), place.name))}
    folders = tuple(spelling.rstrip(os.sep) + os.sep for spelling in spellings)
    if found := {path for path in paths if path in spellings or path.startswith(folders)}:
        return found
    raise ShotseekError(f"nothing in the index is from {place}: `shotseek shots` shows what is")


def _parsed(saved: dict[str, Any], home: Path) -> Manifest:
    def sources(key: str) -> list[Source]:
        return [_moved_along(Source(**source), saved["home"], home) for source in saved.get(key, ())]

    derived = Derived(**saved["derived"] | {"shards": [Shard(**shard) for shard in saved["derived"]["shards"]]})
    settings = Settings(**saved["settings"])
    hashes, notice, skipped = saved["model_hashes"], saved["notice"], saved["skipped"]
    return Manifest(settings, hashes, notice, sources("sources"), skipped, derived, sources("lost"))


def _moved_along(source: Source, old_home: str, home: Path) -> Source:
    """Follow media that was moved together with the index, as on a drive that is mounted elsewhere."""
    if old_home == str(home) or Path(source.path).exists() or Path(source.path).anchor != Path(old_home).anchor:
        return source
    beside = Path(os.path.normpath(home / os.path.relpath(source.path, old_home)))
    return replace(source, path=str(beside)) if beside.exists() else source
