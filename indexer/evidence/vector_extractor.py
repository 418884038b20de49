"""The simplest kind of evidence: one vector for each view, compared by its cosine. Most plug-ins are of this kind."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.indexer.evidence.channel import Channel, IndexedChannel, Matches, SearchContext, ShardContents
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Pictures, TopicType
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import Table, stack
from shotseek.indexer.structure.keyframes import Keyframe

TABLE = "vectors"


@dataclass(frozen=True)
class VectorExtractor(SegmentExtractor):
    """A subclass gives its `name` and `vector`, and gets a channel of that name."""

    weights: ClassVar[Mapping[TopicType, float]] = {}
    """As `Channel.weights`. Without any, the channel is used only when `--channels` names it."""
    vector_kinds = ("vector",)

    @abstractmethod
    def vector(self, picture: Picture, models: LoadedModels) -> Array:
        """(d,) numbers for a (height, width, 3) uint8 BGR picture: a view, or an example cropped to its target."""

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        if not keyframe.is_view:
            return {}
        return {TABLE: {"vector": np.asarray(self.vector(keyframe.picture, models), np.float32).reshape(1, -1)}}

    def channels(self) -> Sequence[Channel[Any]]:
        return [_Cosine(name=self.name, extractor=self.name, weights=self.weights, describer=self)]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        for rows in index.stored(self.name).of_keyframes(TABLE):
            yield VectorBlock(rows["vector"], index.catalogue.keyframe_units, rows["owner"])


def cosines_with_views(index: Snapshot, channel: str, vector: Array) -> Matches:
    """For a channel whose table in each shard has a `vector` of length 1 for each `owner` among the keyframes."""
    units = index.catalogue.keyframe_units
    scores = np.full(len(units), np.nan)
    for shard, first in zip(index.files(channel).shards, index.catalogue.keyframe_offsets, strict=False):
        if table := shard.tables.get(channel):
            scores[first + table["owner"]] = table["vector"] @ vector
    return Matches(units, scores)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Cosine(IndexedChannel[Pictures]):
    describer: VectorExtractor
    accepts = (Pictures,)

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if rows := stack(list(shard.stored(self.name).of_keyframes(TABLE))):
            save_table(folder, self.name, {"owner": rows["owner"], "vector": unit(rows["vector"])})

    def score(self, query: Pictures, context: SearchContext) -> list[Matches]:
        crops = [np.ascontiguousarray(example.around_target(0)[0]) for example in query.examples]
        vectors = [unit(np.ravel(self.describer.vector(crop, context.models))) for crop in crops]
        return [cosines_with_views(context.index, self.name, vector) for vector in vectors]
