"""The keyframes' SigLIP vectors as a search reads them: a byte a value, mapped from each shard's files."""

from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import Table, length, select

EXTRACTOR = "descriptions"
TABLE = "description"
"""Also the name of the channel whose derived files hold a copy of it."""
BLOCK = 256
"""So many rows are turned into floats at a time, which stay within the processor's cache."""
SAMPLE = 2000
"""So many keyframes show what is usual in a collection."""
FEW_KEYFRAMES = 30
"""With about this many, their mean begins to be trusted."""


def stored_vectors(index: Snapshot) -> "StoredVectors":
    return index.keep(StoredVectors, lambda: StoredVectors(index))


class StoredVectors:
    def __init__(self, index: Snapshot) -> None:
        shards = zip(index.files(TABLE).shards, index.catalogue.keyframe_offsets.tolist(), strict=False)
        filled = [(shard.tables[TABLE], first) for shard, first in shards if TABLE in shard.tables]
        self._tables: list[Table] = [table for table, _ in filled]
        self._firsts = [first for _, first in filled]
        self._keyframe_count = int(index.catalogue.keyframe_offsets[-1])

    def __len__(self) -> int:
        return sum(map(length, self._tables))

    def products(self, wanted: Array) -> Array:
        """(n, keyframes): the product of each of the (n, 768) vectors with each keyframe's. NaN if it has none."""
        products = np.full((self._keyframe_count, len(wanted)), np.nan, np.float32)
        columns = np.ascontiguousarray(wanted.T, np.float32)
        for table, first in zip(self._tables, self._firsts, strict=True):
            codes = np.asarray(table["vector"])
            blocks = [codes[row : row + BLOCK].astype(np.float32) @ columns for row in range(0, len(codes), BLOCK)]
            products[first + table["owner"]] = np.concatenate(blocks) * table["vector_step"][:, None]
        return products.T

    def of_keyframes(self, keyframes: Array) -> Array:
        """(n, 768). Each of these must have been described."""
        shards = np.searchsorted(self._firsts, keyframes, "right") - 1
        rows = []
        for keyframe, shard in zip(keyframes.tolist(), shards.tolist(), strict=True):
            table = self._tables[shard]
            row = table["owner"].searchsorted([keyframe - self._firsts[shard]])
            rows.append(vectors_in(select(table, row), "vector"))
        return np.concatenate(rows)

    @cached_property
    def baselines(self) -> Array:
        """(keyframes,): see `actions.baselines`."""
        baselines = np.full(self._keyframe_count, np.nan, np.float32)
        for table, first in zip(self._tables, self._firsts, strict=True):
            baselines[first + table["owner"]] = table["baseline"]
        return baselines

    @cached_property
    def sample(self) -> Array:
        """(n, 768), from across the collection."""
        step = len(self) // SAMPLE + 1
        return np.concatenate(
            [vectors_in(select(each, np.arange(0, length(each), step)), "vector") for each in self._tables]
        )

    @cached_property
    def mean(self) -> Array:
        return np.asarray(self.sample.sum(0) / (len(self.sample) + FEW_KEYFRAMES))

    def likeness(self, pictures: Array) -> Array:
        """(n, keyframes): the cosines with (n, 768) vectors of pictures, once what all pictures share is taken out."""
        centred = pictures - self.mean
        products = self.products(centred) - (centred @ self.mean)[:, None]
        return np.asarray(products / np.linalg.norm(centred, axis=1, keepdims=True) / self._distances_from_mean)

    @cached_property
    def _distances_from_mean(self) -> Array:
        """(keyframes,). Every stored vector has length 1."""
        return np.asarray(np.sqrt((1 - 2 * self.products(self.mean[None])[0] + self.mean @ self.mean).clip(1e-6)))
