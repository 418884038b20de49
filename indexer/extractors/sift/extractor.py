"""The `sift` extractor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.sift.bags import Glocal, RegionalBag
from shotseek.indexer.extractors.sift.descriptors import EXTRACTOR, HARRIS_HESSIAN, SIFT, describe
from shotseek.indexer.extractors.sift.matching import LocalMatch
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.structure.keyframes import Keyframe


@dataclass(frozen=True)
class SiftExtractor(SegmentExtractor):
    classic: bool = False
    """As NII's systems have it: SIFT in views alone, and features at Harris-Hessian points in every keyframe."""
    name = EXTRACTOR
    vector_kinds = ("code",)

    @classmethod
    def configure(cls, settings: Settings) -> Self:
        return cls(classic=settings.classic)

    def describe_keyframe(self, keyframe: Keyframe, models: LoadedModels) -> Mapping[str, Table]:
        tables = [HARRIS_HESSIAN] if self.classic else []
        if keyframe.is_view or not self.classic:
            tables.append(SIFT)
        return {table: describe(table, keyframe.picture, keyframe.changed) for table in tables}

    def channels(self) -> Sequence[Channel[Any]]:
        bagged = HARRIS_HESSIAN if self.classic else SIFT
        return [
            LocalMatch(name="sift", extractor=self.name, table=SIFT, confident_from=25),
            RegionalBag(name="bow", extractor=self.name, table=bagged, views_only=not self.classic),
            Glocal(name="glocal", extractor=self.name, table=SIFT),
        ]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        """Each feature's code, in 16 bytes."""
        for rows in index.stored(self.name).of_keyframes(SIFT):
            yield VectorBlock(np.asarray(rows["code"]), index.catalogue.keyframe_units, rows["owner"])
