"""The `descriptions` extractor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shotseek.features.models.catalogue import Model
from shotseek.features.siglip import SIGLIP, SIGLIP_TOKENIZER
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.codes import as_bytes, vectors_in
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.descriptions.actions import baselines, load_actions
from shotseek.indexer.extractors.descriptions.channels import Action, Described, Gist, load_picture_tower
from shotseek.indexer.extractors.descriptions.stored import EXTRACTOR, TABLE
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.structure.keyframes import Keyframe


@dataclass(frozen=True)
class DescriptionExtractor(SegmentExtractor):
    name = EXTRACTOR
    vector_kinds = ("vector",)

    def models(self) -> Sequence[Model]:
        return [SIGLIP, SIGLIP_TOKENIZER]

    def load(self, models: LoadedModels) -> None:
        models.get(load_actions)
        models.get(load_picture_tower)

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        vector = models.get(load_picture_tower).embed(keyframe.picture)
        baseline = baselines(vector[None], models.get(load_actions)).astype(np.float32)
        return {TABLE: as_bytes("vector", vector) | {"baseline": baseline}}

    def channels(self) -> Sequence[Channel[Any]]:
        return [
            Described(name=TABLE, extractor=self.name),
            Action(name="action", extractor=self.name),
            Gist(name="gist", extractor=self.name),
        ]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        for rows in index.stored(self.name).of_keyframes(TABLE):
            yield VectorBlock(vectors_in(rows, "vector"), index.catalogue.keyframe_units, rows["owner"])
