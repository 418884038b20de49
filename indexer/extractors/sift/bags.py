"""Bags of visual words, learned on the stored codes: NII's regional bag of words (`bow`), and `glocal`."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.pictures import shrink
from shotseek.indexer.evidence.channel import IndexedChannel, Matches, SearchContext, ShardContents
from shotseek.indexer.evidence.queries import ExamplePicture, Pictures
from shotseek.indexer.evidence.vocabulary import POINTS_A_WORD, Vocabulary, learn_vocabulary, vocabulary_of
from shotseek.indexer.extractors.sift.descriptors import EXTRACTOR, GEOMETRY, describe, unpack_geometry
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import Table, length, select

GRID = 3
"""Cells along each side of a picture."""
CELLS = GRID * GRID
CHUNK = 512
"""The histograms of so many keyframes are spread out at one time."""


@dataclass(frozen=True, kw_only=True, eq=False)
class _Bag(IndexedChannel[Pictures]):
    """Keeps each feature's word and grid cell as one term of two bytes."""

    views_only: bool = True
    """Whether the other keyframes are left out, since they hold only the regions that have changed."""
    words: ClassVar[int]
    accepts = (Pictures,)

    @staticmethod
    @abstractmethod
    def similarity(wanted: Array, held: Array) -> Array:
        """(n,) for the example's (1, cells, words) histogram and n keyframes'."""

    def sample_size(self, total: int) -> int:
        return self.words * POINTS_A_WORD

    def train(self, sample: Table, total: int) -> Learned:
        return learn_vocabulary(sample["code"], self.words)

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if learned is None:
            return
        keyframes = shard.keyframes
        vocabulary = Vocabulary(learned)
        terms = [np.empty(0, np.uint16)]
        counts = np.zeros(length(keyframes), np.int64)
        for rows in self.rows(shard.stored(EXTRACTOR)):
            kept = select(rows, keyframes["view"][rows["owner"]]) if self.views_only else rows
            terms.append(_terms(kept, keyframes["size"][kept["owner"]], vocabulary))
            np.add.at(counts, kept["owner"], 1)
        save_table(folder, self.name, {"term": np.concatenate(terms), "counts": counts})

    def score(self, query: Pictures, context: SearchContext) -> list[Matches]:
        examples = query.described(_describe_as_keyframe, self.table, context.index.manifest.settings.resolution)
        return [self._match(rows, size, context.index) for rows, size in examples]

    def _match(self, example: Table, size: tuple[int, ...], index: Snapshot) -> Matches:
        units = index.catalogue.keyframe_units
        scores = np.full(len(units), np.nan)
        files = index.files(self.name)
        if files.learned is None or not length(example):
            return Matches(units, scores)
        example_terms = _terms(example, np.tile(size, (length(example), 1)), vocabulary_of(index, self.name))
        wanted = self._histograms(example_terms, np.array([length(example)]))
        for shard, first in zip(files.shards, index.catalogue.keyframe_offsets, strict=False):
            terms = shard.tables[self.name]["term"]
            counts = shard.tables[self.name]["counts"]
            ends = np.cumsum(counts)
            filled = np.flatnonzero(counts)
            for at in range(0, len(filled), CHUNK):
                chunk = filled[at : at + CHUNK]
                held = terms[ends[chunk[0]] - counts[chunk[0]] : ends[chunk[-1]]]
                scores[first + chunk] = self.similarity(wanted, self._histograms(held, counts[chunk]))
        return Matches(units, scores)

    def _histograms(self, terms: Array, counts: Array) -> Array:
        """(pictures, cells, words), from the terms of several pictures in a row and how many each has."""
        bins = CELLS * self.words
        pictures = np.repeat(np.arange(len(counts)), counts)
        flat = np.bincount(pictures * bins + terms, minlength=len(counts) * bins)
        return flat.astype(np.float32).reshape(len(counts), self.words, CELLS).transpose(0, 2, 1)


class RegionalBag(_Bag):
    words = 738

    @staticmethod
    def similarity(wanted: Array, held: Array) -> Array:
        """Histogram intersection over 10 regions: the frame and its 9 cells."""
        return np.asarray(np.minimum(_regions(wanted), _regions(held)).sum((1, 2)))


class Glocal(_Bag):
    words = 2048

    @staticmethod
    def similarity(wanted: Array, held: Array) -> Array:
        """The Dice coefficient of the sets of words present."""
        wanted_words = wanted.any(1)
        held_words = held.any(1)
        return np.asarray(2 * (wanted_words & held_words).sum(1) / (wanted_words.sum(1) + held_words.sum(1)))


def _regions(cells: Array) -> Array:
    """(n, 1 + cells, words), summing to 1 for each picture."""
    regions = np.concatenate([cells.sum(1, keepdims=True), cells], 1)
    return np.asarray(regions / regions.sum((1, 2), keepdims=True))


def _describe_as_keyframe(example: ExamplePicture, table: str, resolution: int) -> tuple[Table, tuple[int, ...]]:
    """The example's rows, at one scale and the size of a keyframe, and that size."""
    picture = shrink(example.picture, resolution)
    size = picture.shape[1::-1]
    mask = None if example.mask is None else cv2.resize(example.mask.astype(np.uint8) * 255, size) > 0
    return describe(table, picture, mask), size


def _terms(rows: Table, sizes: Array, vocabulary: Vocabulary) -> Array:
    """Each feature's word × 9 + cell. `sizes` is (n, 2): the width and height of its picture."""
    place, _ = unpack_geometry(rows[GEOMETRY])
    shares_of_sides = np.column_stack([place.real, place.imag]) * sizes.max(1, keepdims=True) / sizes
    column, row = (shares_of_sides * GRID).astype(int).clip(0, GRID - 1).T
    words = vocabulary.nearest(rows["code"])[:, 0]
    return np.asarray(words * CELLS + row * GRID + column, np.uint16)
