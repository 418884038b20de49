"""A channel: one way to score an index's shots for a query. The search engine knows evidence only through this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from math import inf
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from shotseek.common.arrays import Array
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Query, TopicType
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.reading.catalogue import Units
from shotseek.indexer.reading.gathering import gather_catalogue
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.reading.stored import StoredRows, first_keyframes
from shotseek.indexer.storage.folders import map_tables
from shotseek.indexer.storage.manifest import Shard, Source, evidence_parts, shard_inputs
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.subtitles.cues import Quote

Accepted = TypeVar("Accepted", bound=Query)
MOST_JUDGED = 10
"""So many shots of each verdict become examples. The rest only move to the top, or out."""
WRONG_WEIGHT = 0.3
"""Of the shots judged wrong, against those judged right."""


class Scale(Enum):
    """What a channel's scores mean, and so how they are calibrated."""

    RELATIVE = auto()
    """Only their order counts, as with a distance."""
    ABSOLUTE = auto()
    """They mean the same on every query: about 0 for unrelated pictures, and 1 for a close match."""
    VERIFIED = auto()
    """They are an amount of matches that agree in geometry."""


@dataclass(frozen=True)
class Matches:
    """A channel's answer for one example."""

    units: Units
    scores: Array
    """For each unit: higher is more alike, and NaN is no evidence."""
    boxes: Mapping[int, Array] = field(default_factory=dict)
    """By unit, where the target lies if that is known: x, y, width and height in shares of the longer side."""
    quote: Callable[[int], Quote] | None = None
    """For a shot's number, if the match is in words."""
    further: Mapping[int, Sequence[tuple[Array, float]]] = field(default_factory=dict)
    """By unit, the box and score of each other instance, if the target is there more than once."""

    def instances(self, unit: int) -> list[Array]:
        """The boxes of all of the target's instances in a unit, the best first."""
        box = self.boxes.get(unit) if self.units.boxes is None else self.units.boxes[unit]
        return [] if box is None else [box, *(other for other, _ in self.further.get(unit, ()))]


@dataclass(frozen=True)
class SearchContext:
    """What a channel may use to answer, and how the user wants it answered."""

    index: Snapshot
    cast: Cast
    models: LoadedModels
    expand: bool = True
    """Whether the first hits may serve as further examples."""
    right: Sequence[int] = ()
    """The numbers of the shots that the user has judged right."""
    wrong: Sequence[int] = ()
    norm: int = 1
    """For channels that measure a distance: 1 for L1, 2 for L2."""
    thorough: bool = False
    """Whether every match is wanted, and not only the first hits."""
    keyframes: Array | None = None
    """(keyframes,) bool: those in which a description or an action may be found, since the topic's person is there."""


@dataclass(frozen=True)
class ShardContents:
    """What a channel builds its files for one shard from. Shots and keyframes are numbered within the shard."""

    store: Store
    shard: Shard
    sources: Mapping[str, Source]
    """The shard's own, by stem."""

    @property
    def shots(self) -> Table:
        return self._catalogue["shots"]

    @property
    def keyframes(self) -> Table:
        return self._catalogue["keyframes"]

    def shots_of_takes(self) -> list[Array]:
        """For each segment, the number of each of its takes' shot."""
        return gather_catalogue(self.store, self.shard.parts, self.sources).shots_of_takes

    def stored(self, extractor: str) -> StoredRows:
        parts = evidence_parts(self.sources.values(), extractor)
        firsts = first_keyframes(self.keyframes, len(self.shard.parts))
        return StoredRows(self.store, [parts.get(segment) for segment in self.shard.parts], firsts)

    @cached_property
    def _catalogue(self) -> dict[str, Table]:
        return map_tables(self.store.derived(self.shard.folder))


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel(ABC, Generic[Accepted]):
    """This one reads the parts for each query. Subclass `IndexedChannel` to prepare something quicker."""

    name: str
    extractor: str | None
    """The one whose rows it reads. It has no say about shots that this has not described. None covers every shot."""
    confident_from: float = inf
    """The score from which its word is trusted alone. Where hits have no probability, that makes one confident."""
    weights: Mapping[TopicType, float] = field(default_factory=dict)
    """For each type of topic in whose default fusion it joins, its weight as a share of the greatest there.

    The built-in channels' weights are fitted together, and stand in `search/systems.py`.
    """

    accepts: ClassVar[tuple[type[Query], ...]]
    scale: ClassVar[Scale] = Scale.RELATIVE
    averages_examples: ClassVar[bool] = True
    """Whether a shot must be like the examples on average. Otherwise a good match with one of them is enough."""

    @abstractmethod
    def score(self, query: Accepted, context: SearchContext) -> list[Matches]:
        """The matches for each of the query's examples, or one for all. None at all if it gives nothing to go by."""


@dataclass(frozen=True, kw_only=True, eq=False)
class IndexedChannel(Channel[Accepted]):
    """A channel with derived files in each shard. They are made again whenever what they are made from changes."""

    table: str = ""
    """The one of its extractor's tables that it learns from."""

    def rows(self, stored: StoredRows) -> Iterator[Table]:
        """That table's rows, a part at a time."""
        return stored.of_keyframes(self.table)

    def sample_size(self, total: int) -> int:
        """How many of the table's `total` rows `train` should get. 0 if it learns nothing."""
        return 0

    def train(self, sample: Table, total: int) -> Learned:
        """Learn from rows that are spread over the collection. This is done again when the collection has doubled."""
        return Learned({})

    def inputs(self, shard: ShardContents, training_folder: str) -> str:
        """A digest of all that `build` depends on."""
        return shard_inputs(training_folder, shard.stored(str(self.extractor)).parts)

    @abstractmethod
    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        """Write this channel's files for a shard. `learned` is None if it learns nothing, or no shard has any rows."""

    summarises: ClassVar[bool] = False

    def summarise(self, index: Snapshot, earlier: Snapshot | None, folder: Path) -> None:
        """If it `summarises`, write what it makes of all shards. `earlier` has the last summary, if that holds."""
