"""Bags of visual words, learned on the stored SIFT codes: NII's regional bag of words, and Glocal."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.pictures import shrink
from shotseek.indexer.channels.channel import Channel, Descriptor, Matches, Subject
from shotseek.indexer.channels.stored.points import unpack_frames
from shotseek.indexer.channels.vocabulary import POINTS_A_WORD, Vocabulary, learn_vocabulary
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.folders import map_table, save_table
from shotseek.indexer.storage.parts import Table, length, select
from shotseek.indexer.toolkit import Toolkit

GRID = 3
CELLS = GRID * GRID
CHUNK = 512  # keyframes whose histograms are spread out at one time


@dataclass(frozen=True)
class _Bag(Channel):
    """Keeps each feature's word and grid cell in two bytes. Keyframes that hold only changed regions are left out."""

    views_only: bool = True
    words: ClassVar[int]

    def sample_size(self, total: int) -> int:
        return self.words * POINTS_A_WORD

    def train(self, sample: Table, total: int) -> Table:
        return learn_vocabulary(sample["code"], self.words)

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:
        keyframes, vocabulary = map_table(folder, "keyframes"), Vocabulary(learned)
        terms, counts = [np.empty(0, np.uint16)], np.zeros(length(keyframes), np.int64)
        for table in rows:
            kept = select(table, keyframes["view"][table["owner"]]) if self.views_only else table
            terms.append(_terms(kept, keyframes["size"][kept["owner"]], vocabulary))
            np.add.at(counts, kept["owner"], 1)
        save_table(folder, self.name, {"term": np.concatenate(terms), "counts": counts})

    def match(self, query: Table, index: Snapshot) -> Matches:
        scores = np.full(length(index.catalogue.keyframes), np.nan)
        if self.name not in index.learned or not length(query):
            return Matches(scores)
        wanted = self._histograms(_terms(query, query["size"], index.vocabulary(self.name)), np.array([length(query)]))
        for shard, first in zip(index.tables, index.catalogue.offsets("keyframes"), strict=False):
            terms, counts = shard[self.name]["term"], shard[self.name]["counts"]
            filled, ends = np.flatnonzero(counts), np.cumsum(counts)
            for chunk in (filled[at : at + CHUNK] for at in range(0, len(filled), CHUNK)):
                held = terms[ends[chunk[0]] - counts[chunk[0]] : ends[chunk[-1]]]
                scores[first + chunk] = self.similarity(wanted, self._histograms(held, counts[chunk]))
        return Matches(scores)

    def _histograms(self, terms: Array, counts: Array) -> Array:
        """(pictures, cells, words), from the terms of several pictures in a row."""
        size = CELLS * self.words
        flat = np.bincount(np.repeat(np.arange(len(counts)), counts) * size + terms, minlength=len(counts) * size)
        return flat.astype(np.float32).reshape(len(counts), self.words, CELLS).transpose(0, 2, 1)

    @staticmethod
    @abstractmethod
    def similarity(wanted: Array, held: Array) -> Array: ...


class RegionalBag(_Bag):
    words = 738

    @staticmethod
    def similarity(wanted: Array, held: Array) -> Array:
        """Histogram intersection over 10 regions (the frame and its 9 cells), of histograms that sum to 1."""
        first, second = (np.concatenate([cells.sum(1, keepdims=True), cells], 1) for cells in (wanted, held))
        first, second = (regions / regions.sum((1, 2), keepdims=True) for regions in (first, second))
        shared: Array = np.minimum(first, second).sum((1, 2))
        return shared


class Glocal(_Bag):
    words = 2048

    @staticmethod
    def similarity(wanted: Array, held: Array) -> Array:
        """The Dice coefficient of the sets of words present."""
        first, second = wanted.any(1), held.any(1)
        dice: Array = 2 * (first & second).sum(1) / (first.sum(1) + second.sum(1))
        return dice


def at_stored_size(descriptor: Descriptor) -> Descriptor:
    """The descriptor, with examples described as keyframes are: once, and at their size."""

    def describe_example(example: Subject, toolkit: Toolkit) -> Table:
        picture = shrink(example.picture, toolkit.settings.resolution)
        size = picture.shape[1::-1]
        mask = None if example.mask is None else cv2.resize(example.mask.astype(np.uint8) * 255, size) > 0
        rows = descriptor.describe(Subject(picture, mask), toolkit)
        return rows | {"size": np.tile(size, (length(rows), 1))}

    return replace(descriptor, describe_example=describe_example)


def _terms(rows: Table, sizes: Array, vocabulary: Vocabulary) -> Array:
    """Each feature's word × 9 + cell. `sizes` is (n, 2): the width and height of its picture."""
    place, _ = unpack_frames(rows["frame"])
    shares = np.column_stack([place.real, place.imag]) * sizes.max(1, keepdims=True) / sizes
    column, row = (shares * GRID).astype(int).clip(0, GRID - 1).T
    terms: Array = (vocabulary.nearest(rows["code"])[:, 0] * CELLS + row * GRID + column).astype(np.uint16)
    return terms
