"""The manifest, which names everything that is live in an index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import SAMPLED_ABOVE, fingerprint, last_change
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.names import digest

STILL_SECONDS = 2.0
"""A still holds about as much to learn from as this much video."""

_parsed_path = lru_cache(maxsize=4096)(Path)  # parsing paths would be a third of the cost of a thousand hits


@dataclass(frozen=True)
class ExtractorSpec:
    """All that decides what an extractor stores. Descriptors of two specs are never compared."""

    version: int
    settings: dict[str, Any]
    models: dict[str, str]
    """SHA-256 by name."""

    @property
    def key(self) -> str:
        return digest(self.version, sorted(self.settings.items()), sorted(self.models.items()))


@dataclass(frozen=True)
class Reading:
    """What an extractor of whole files, such as that of subtitles, has made of one video."""

    spec: str
    """The key of the extractor's spec at the time."""
    state: str
    """Of the other files that it depends on."""
    part: str | None
    """None if it found nothing."""
    notices: dict[str, list[str]] = field(default_factory=dict)
    """What it could not use, under headings of its own."""
    errors: dict[str, str] = field(default_factory=dict)
    """The reason, by path, for each of those other files that is damaged."""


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
    """The part with the structure of each of its segments. A still shares its one part with the rest of its batch."""
    evidence: dict[str, list[str]] = field(default_factory=dict)
    """For each extractor that has described it, the part for each segment."""
    readings: dict[str, Reading] = field(default_factory=dict)
    """By extractor."""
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
        described = [part for parts in self.evidence.values() for part in parts]
        read = [reading.part for reading in self.readings.values() if reading.part]
        return [*self.parts, *described, *read]

    @property
    def has_text(self) -> bool:
        return any(reading.part for reading in self.readings.values())

    def part_read_by(self, extractor: str) -> str | None:
        """None if that extractor of whole files has not read it, or has found nothing."""
        return self.readings[extractor].part if extractor in self.readings else None

    def is_covered_by(self, extractor: str) -> bool:
        return extractor in self.evidence or extractor in self.readings

    @property
    def file(self) -> Path:
        return _parsed_path(self.path)

    def in_pixels(self, box: Iterable[float]) -> Box:
        """A stored box, in shares of the longer side, as whole display pixels inside the picture."""
        side = max(self.width, self.height)
        x, y, w, h = box
        left = min(max(round(x * side), 0), self.width)
        top = min(max(round(y * side), 0), self.height)
        right = min(max(round((x + w) * side), 0), self.width)
        bottom = min(max(round((y + h) * side), 0), self.height)
        return Box(left, top, right - left, bottom - top)


def amount_of(sources: Iterable[Source]) -> float:
    """How much footage these are, in seconds."""
    return sum(STILL_SECONDS if source.still else source.duration for source in sources)


def evidence_parts(sources: Iterable[Source], extractor: str) -> dict[str, str]:
    """An extractor's part for each segment that it has described, by the segment's part of structure."""
    return {
        segment: part
        for source in sources
        for segment, part in zip(source.parts, source.evidence.get(extractor, ()), strict=False)
    }


@dataclass(frozen=True)
class Built:
    """A channel's derived files."""

    folder: str
    inputs: str
    """A digest of all that they were made from. They are made again when it changes."""


@dataclass(frozen=True)
class Training:
    """What a channel has learned from the collection."""

    folder: str
    """It holds nothing of the channel's if there was nothing to learn from, as with faces among landscapes."""
    spec: str
    """The key of its extractor's spec."""
    amount: float
    """The seconds of footage that the extractor covered at the time."""
    provisional: bool = False
    """Whether it was learned midway through a run, or from files that are being removed."""


@dataclass(frozen=True)
class Shard:
    """Some segments, and the derived files that make them searchable."""

    folder: str
    """Holds their catalogue."""
    parts: list[str]
    """The segments' parts of structure."""
    size: int
    """The bytes of all the segments' parts when the shard was made."""
    channels: dict[str, Built] = field(default_factory=dict)


@dataclass(frozen=True)
class Derived:
    training: dict[str, Training] = field(default_factory=dict)
    """By channel."""
    shards: list[Shard] = field(default_factory=list)
    summaries: dict[str, Built] = field(default_factory=dict)
    """By channel, what it has made of all the shards together, such as the clusters of faces."""

    @property
    def folders(self) -> set[str]:
        built = [each for shard in self.shards for each in shard.channels.values()]
        records: list[Training | Shard | Built]
        records = [*self.training.values(), *self.shards, *built, *self.summaries.values()]
        return {record.folder for record in records}


def shard_inputs(training_folder: str, parts: Sequence[str | None]) -> str:
    """`Built.inputs` for a channel that builds from what it has learned and its extractor's part of each segment."""
    return digest(training_folder, list(parts))


def summary_inputs(shards: Sequence[Shard], channel: str) -> str:
    """`Built.inputs` for a channel's summary."""
    return digest([shard.channels[channel].folder for shard in shards])


@dataclass(frozen=True)
class Manifest:
    settings: Settings
    extractors: dict[str, ExtractorSpec] = field(default_factory=dict)
    """By name, how all of the index's evidence was made. Each may cover only some of the sources."""
    notice: str = ""
    """Why the index does without a model, if it does."""
    sources: list[Source] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""
    derived: Derived = field(default_factory=Derived)
    lost: list[Source] = field(default_factory=list)
    """Files whose structure was damaged. They are remembered, so that they come back with their ids and names."""
    left_out: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each folder that was searched, how much it holds of each kind that looks like media and is not read."""
    purging: list[str] = field(default_factory=list)
    """Dropped extractors whose tables may still lie in parts of format 2, where all extractors shared one."""

    @property
    def model_hashes(self) -> dict[str, str]:
        return {name: sha256 for spec in self.extractors.values() for name, sha256 in spec.models.items()}

    @property
    def listed_parts(self) -> set[str]:
        return {name for source in (*self.sources, *self.lost) for name in source.all_parts}

    @property
    def out_of_date(self) -> list[str]:
        """The paths of the files that could not be described again, and that are searched as they were before."""
        return [source.path for source in self.sources if source.path in self.skipped]

    @property
    def all_skipped(self) -> dict[str, str]:
        """The media that was skipped, and the damaged files beside it."""
        return self.skipped | {path: reason for reading in self._readings for path, reason in reading.errors.items()}

    @property
    def reading_notices(self) -> list[str]:
        return [notice for reading in self._readings for notices in reading.notices.values() for notice in notices]

    @property
    def _readings(self) -> list[Reading]:
        return [reading for source in self.sources for reading in source.readings.values()]
