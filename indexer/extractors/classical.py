"""NII's descriptors of a whole keyframe: colour moments, local binary patterns and an RGB histogram.

The default system needs them only where a model is missing, so they have no derived copy and are read from the parts.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.colour import colour_moments, rgb_histogram
from shotseek.features.classical.lbp import grid_lbp
from shotseek.indexer.evidence.channel import Channel, Matches, SearchContext
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.evidence.exhaustive import compare_with_all
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import ExamplePicture, Pictures, Seed
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import Table, length
from shotseek.indexer.structure.keyframes import Keyframe

TABLE = "frame"
MEASURES = {"colour": colour_moments, "lbp": grid_lbp, "rgb": rgb_histogram}
"""Each is a column of the table, and a channel."""


@dataclass(frozen=True)
class ClassicalExtractor(SegmentExtractor):
    name = "classical"
    vector_kinds = tuple(MEASURES)

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        return {TABLE: _measured(keyframe.picture, None)}

    def channels(self) -> Sequence[Channel[Any]]:
        return [FrameDistance(name=column, extractor=self.name) for column in MEASURES]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        for rows in index.stored(self.name).of_keyframes(TABLE):
            yield VectorBlock(vectors_in(rows, kind), index.catalogue.keyframe_units, rows["owner"])


class FrameDistance(Channel[Pictures | Seed]):
    accepts = (Pictures, Seed)

    def score(self, query: Pictures | Seed, context: SearchContext) -> list[Matches]:
        index = context.index
        if isinstance(query, Seed):
            examples = list(filter(length, [index.rows_of_keyframe(ClassicalExtractor.name, TABLE, query.keyframe)]))
        else:
            examples = query.described(_describe_example)
        stored = index.stored(ClassicalExtractor.name).of_keyframes(TABLE)
        return compare_with_all(examples, stored, self.name, index.catalogue.keyframe_units, context.norm)


def _describe_example(example: ExamplePicture) -> Table:
    return _measured(example.picture, example.mask)


def _measured(picture: Picture, mask: Array | None) -> Table:
    return {column: measure(picture, mask)[None].astype(np.float16) for column, measure in MEASURES.items()}
