"""The `appearance` extractor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shotseek.features.models.catalogue import DINOV2, Model
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.appearance.descriptors import EXTRACTOR, TABLE, describe_view, load_dinov2, patches_in
from shotseek.indexer.extractors.appearance.patches import Patches
from shotseek.indexer.extractors.appearance.whole import WholeView
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import Table, length
from shotseek.indexer.structure.keyframes import Keyframe


@dataclass(frozen=True)
class AppearanceExtractor(SegmentExtractor):
    name = EXTRACTOR
    vector_kinds = ("whole", "patches")

    def models(self) -> Sequence[Model]:
        return [DINOV2]

    def load(self, models: LoadedModels) -> None:
        models.get(load_dinov2)

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        return {TABLE: describe_view(keyframe.picture, models)} if keyframe.is_view else {}

    def channels(self) -> Sequence[Channel[Any]]:
        return [
            WholeView(name="whole", extractor=self.name, table=TABLE, confident_from=0.6),
            Patches(name="patches", extractor=self.name, table=TABLE),
        ]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        units = index.catalogue.keyframe_units
        for rows in index.stored(self.name).of_keyframes(TABLE):
            if kind == "whole":
                yield VectorBlock(vectors_in(rows, "whole"), units, rows["owner"])
            else:
                patches = [patches_in(rows, row) for row in range(length(rows))]
                yield VectorBlock(np.concatenate(patches), units, np.repeat(rows["owner"], list(map(len, patches))))
