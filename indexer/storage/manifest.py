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
from shotseek.common.fingerprints import SAMPLED_ABOVE, fingerprint, last_change
from shotseek.indexer.settings import Settings

FORMAT = 3
OLDEST_FORMAT = 2
MANIFEST = "shotseek.json"
COPIES_TRIED = 5
"""So many files are read to tell whether an index was copied together with its media."""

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
    subtitle_reader: int = 0
    """The version of the code that read its streams' subtitles."""
    subtitle_notices: dict[str, list[str]] = field(default_factory=dict)
    """What could not be used of the subtitles inside it, and of those beside it."""
    checksum: str = ""
    """A hash of every byte, where the fingerprint is only of samples. Format 2 did not keep it."""
    displaced_from: str = ""
    """Where it lay until other footage took that place. Its `path` then leads nowhere, so nothing wrong is played."""

    @property
    def content(self) -> str:
        """A hash of every byte, or "" if that is not known."""
        return self.checksum if self.size > SAMPLED_ABOVE else self.fingerprint

    def is_online(self) -> bool:
        """Whether this footage is at its path now. Another card or drive may have put other footage there."""
        try:
            status = self.file.stat()
            if (status.st_size, last_change(status)) == (self.size, self.modified):
                return True
            return status.st_size == self.size and fingerprint(self.file) == self.fingerprint
        except (OSError, ShotseekError):
            return False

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
    left_out: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each folder that was searched, how much it holds of each kind that looks like media and is not read."""

    @property
    def listed_parts(self) -> set[str]:
        return {name for source in (*self.sources, *self.lost) for name in source.all_parts}

    @property
    def subtitle_notices(self) -> list[str]:
        return [notice for source in self.sources for notices in source.subtitle_notices.values() for notice in notices]

    @property
    def out_of_date(self) -> list[str]:
        """The paths of the files that could not be described again, and that are searched as they were before."""
        return [source.path for source in self.sources if source.path in self.skipped]


def read_manifest(index: Path) -> Manifest:
    if not (index / MANIFEST).is_file():
        raise ShotseekError(f"{index} is not an index: make one with `shotseek index`, or name another with --index")
    try:
        saved = json.loads((index / MANIFEST).read_bytes())
        if saved["format"] > FORMAT:
            raise ShotseekError(f"{index} was made by a newer Shotseek (format {saved['format']}): upgrade to open it")
        if saved["format"] < OLDEST_FORMAT:
            raise ShotseekError(f"{index} is from before the first release: index into a new folder")
        return _parsed(saved, index.resolve())
    except (ValueError, KeyError, TypeError) as error:
        raise ShotseekError(f"{index / MANIFEST} is damaged: restore it, or index into a new folder") from error


def write_manifest(index: Path, manifest: Manifest) -> None:
    saved = {"format": FORMAT, "home": str(index.resolve()), **asdict(replace(manifest, sources=[]))}
    saved["sources"] = [vars(source) for source in manifest.sources]  # `asdict` copies, which is slow for so many
    with replacing(index / MANIFEST) as draft:
        draft.write_text(json.dumps(saved))


def _parsed(saved: dict[str, Any], home: Path) -> Manifest:
    shards = [Shard(**shard) for shard in saved["derived"]["shards"]]
    manifest = Manifest(
        settings=Settings(**saved["settings"]),
        model_hashes=saved["model_hashes"],
        notice=saved["notice"],
        sources=[Source(**source) for source in saved["sources"]],
        skipped=saved["skipped"],
        derived=Derived(**saved["derived"] | {"shards": shards}),
        lost=[Source(**source) for source in saved.get("lost", ())],
        left_out=saved.get("left_out", {}),
    )
    return manifest if saved["home"] == str(home) else _moved(manifest, saved["home"], home)


def _moved(manifest: Manifest, old_home: str, home: Path) -> Manifest:
    """Follow the media that was moved or copied together with the index, as on a drive that is mounted elsewhere."""
    beside: dict[str, str] = {}
    for path in (
        *(source.path for source in (*manifest.sources, *manifest.lost)),
        *manifest.skipped,
        *manifest.left_out,
    ):
        if Path(path).anchor == Path(old_home).anchor:
            place = os.path.normpath(home / os.path.relpath(path, old_home))
            if place != path and os.path.exists(place):  # noqa: PTH110 - which does not raise on a forbidden folder
                beside[path] = place
    # Where both places hold a file, this is a copy of the whole folder, or else other files only share the names.
    twice = [source for source in manifest.sources if source.path in beside and source.file.exists()]
    if twice and not any(replace(each, path=beside[each.path]).is_online() for each in twice[:COPIES_TRIED]):
        beside = {path: place for path, place in beside.items() if not Path(path).exists()}
    return replace(
        manifest,
        sources=[replace(source, path=beside.get(source.path, source.path)) for source in manifest.sources],
        lost=[replace(source, path=beside.get(source.path, source.path)) for source in manifest.lost],
        skipped={beside.get(path, path): reason for path, reason in manifest.skipped.items()},
        left_out={beside.get(folder, folder): counts for folder, counts in manifest.left_out.items()},
    )
