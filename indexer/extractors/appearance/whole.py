"""The `whole` channel: the cosine of class tokens, with what all of a collection's views share turned down."""

from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.dinov2 import DIMENSIONS
from shotseek.indexer.evidence.channel import IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.evidence.queries import Leaders, Pictures, Seed
from shotseek.indexer.evidence.vector_extractor import cosines_with_views
from shotseek.indexer.extractors.appearance.descriptors import EXTRACTOR, TABLE, describe_example
from shotseek.indexer.extractors.appearance.diffusion import diffused
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import Table, length, stack

SAMPLED_VIEWS = 2000
FEW_VIEWS = 30
"""With about this many, the mean and spread of a collection begin to be trusted."""
DAMPING = 5
"""In mean eigenvalues. So large a floor turns down only the few strongest directions."""


class WholeView(IndexedChannel[Pictures | Seed | Leaders]):
    accepts = (Pictures, Seed, Leaders)
    scale = Scale.ABSOLUTE
    averages_examples = False

    def sample_size(self, total: int) -> int:
        return SAMPLED_VIEWS

    def train(self, sample: Table, total: int) -> Learned:
        vectors = vectors_in(sample, "whole")
        mean = vectors.sum(0) / (len(vectors) + FEW_VIEWS)
        energy, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean))
        floor = DAMPING * energy.mean() * (1 + DIMENSIONS / len(vectors)) + 1e-6
        return Learned({"mean": mean, "projection": axes / np.sqrt(energy.clip(0) + floor)})

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if learned is None:
            return
        pieces = [
            {"owner": rows["owner"], "vector": _whitened(vectors_in(rows, "whole"), learned)}
            for rows in self.rows(shard.stored(EXTRACTOR))
        ]
        save_table(folder, self.name, stack(pieces))

    def score(self, query: Pictures | Seed | Leaders, context: SearchContext) -> list[Matches]:
        index = context.index
        learned = index.files(self.name).learned
        if learned is None:
            return []
        if isinstance(query, Leaders):
            return [self._diffuse(query, index)]
        if isinstance(query, Seed):
            rows = index.rows_of_keyframe(EXTRACTOR, TABLE, index.catalogue.view_of(query.keyframe))
            tokens = list(vectors_in(rows, "whole")) if length(rows) else []
        else:
            tokens = [example.whole for example in query.described(describe_example, context.models)]
        return [cosines_with_views(index, self.name, _whitened(token[None], learned)[0]) for token in tokens]

    def _diffuse(self, leaders: Leaders, index: Snapshot) -> Matches:
        catalogue = index.catalogue
        vectors = []
        for view in map(catalogue.view_of, leaders.keyframes.tolist()):
            shard = int(np.searchsorted(catalogue.keyframe_offsets, view, "right")) - 1
            table = index.files(self.name).shards[shard].tables[self.name]
            vectors.append(table["vector"][table["owner"].searchsorted(view - catalogue.keyframe_offsets[shard])])
        received = np.zeros(catalogue.shot_count)
        received[leaders.shots] = diffused(leaders.scores, np.array(vectors))
        return Matches(catalogue.shot_units, received)


def _whitened(tokens: Array, learned: Learned) -> Array:
    return unit((tokens - learned["mean"]) @ learned["projection"])
