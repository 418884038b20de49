"""An extractor: what makes one kind of evidence from media, and offers the channels that search it.

It is a frozen dataclass whose fields are its settings. What it stores is known by its name, its version, those settings
and its models' hashes, and is made again when any of them changes.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from shotseek.common.arrays import Array
from shotseek.features.models.catalogue import Model
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.media.video import Video
from shotseek.indexer.reading.catalogue import Units
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import ExtractorSpec, Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import Part
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.structure.keyframes import Keyframe
from shotseek.indexer.structure.takes import Take

Passage = TypeVar("Passage")


class VectorBlock(NamedTuple):
    """Some of an extractor's vectors, as programs get them."""

    values: Array
    """(n, d): float32, or uint8 for packed bits."""
    units: Units
    owners: Array
    """(n,): the unit that each belongs to."""


@dataclass(frozen=True)
class Extractor(ABC):
    name: ClassVar[str]
    """Lower-case letters, digits and hyphens."""
    version: ClassVar[int] = 1
    """Raise it when the same media and settings would give other rows."""
    vector_kinds: ClassVar[tuple[str, ...]] = ()
    """The names that `vectors` takes. The first is the default."""

    @classmethod
    def configure(cls, settings: Settings) -> Self:
        """The extractor for an index with these settings. Its fields must be strings, numbers, booleans or None."""
        return cls()

    def models(self) -> Sequence[Model]:
        """The downloadable models that it uses."""
        return ()

    def load(self, models: LoadedModels) -> None:
        """Get all that it needs ready, so that what is missing is reported once and before any work."""
        for model in self.models():
            models.file(model)

    @abstractmethod
    def channels(self) -> Sequence[Channel[Any]]: ...

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        """What it has stored of one of its `vector_kinds`, a part at a time."""
        return iter(())

    @property
    def spec(self) -> ExtractorSpec:
        settings = json.loads(json.dumps(asdict(self)))  # as they come back from the manifest, where a tuple is a list
        return ExtractorSpec(self.version, settings, {model.name: model.sha256 for model in self.models()})


@dataclass(frozen=True)
class SegmentExtractor(Extractor):
    """Describes pictures. A segment is decoded once for all of these, and each gets a part of its own."""

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        """The rows to store for a keyframe, by the name of their table."""
        return {}

    def add_take(self, part: Part, take: Take, models: LoadedModels) -> None:
        """Add rows that belong to a whole take, which has about five frames a second. Their parent is "takes"."""


@dataclass(frozen=True)
class FileFindings:
    part: Part | None
    """None if the file has nothing of this kind."""
    notices: dict[str, list[str]] = field(default_factory=dict)
    """What could not be used, under headings of the extractor's own."""
    errors: dict[str, str] = field(default_factory=dict)
    """The reason, by path, for each other file that it needed and that is damaged."""


class EarlierFindings(NamedTuple):
    part: Path | None
    notices: dict[str, list[str]]


@dataclass(frozen=True)
class FileExtractor(Extractor):
    """Makes one part for a whole video, without decoding its pictures.

    What it finds is not compared between files, so an older version's findings serve until a video is read again.
    """

    def state(self, source: Source) -> str:
        """A digest of what it depends on apart from the video itself. The video is read again when that changes."""
        return ""

    def has_read(self, source: Source) -> bool:
        """Whether reading this video now would give what the index has."""
        reading = source.readings.get(self.name)
        return reading is not None and (reading.spec, reading.state) == (self.spec.key, self.state(source))

    def part_name(self, source: Source, state: str) -> str:
        return digest(self.name, self.spec.key, state, source.stem, source.content or source.fingerprint)


@dataclass(frozen=True)
class PacketExtractor(FileExtractor):
    """Is quick enough to read a video in one go, when that is first surveyed."""

    @abstractmethod
    def read_file(self, source: Source, probe: Callable[[], Video], earlier: EarlierFindings | None) -> FileFindings:
        """`probe` reads all of the video's packets. `earlier` is given if only the `state` has changed since then."""


@dataclass(frozen=True)
class SoundExtractor(FileExtractor, Generic[Passage]):
    """Listens to a video in passages, each of which is a job of its own. It comes after every `PacketExtractor`."""

    @abstractmethod
    def divide(self, source: Source, models: LoadedModels, beat: Callable[[], None]) -> Sequence[Passage]:
        """The passages that are worth hearing, as plain data. It calls `beat` now and then, as a sign of life."""

    @abstractmethod
    def listen(self, source: Source, passage: Passage, models: LoadedModels) -> Table:
        """The rows for one passage. Those of all passages, in order, become the table of this extractor's name."""
