"""A FAISS inverted file of binary codes, across shards. A code's id holds its keyframe and 32 bits of payload."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.folders import save_index

MOST_LISTS = 8192
SMALL_INDEX = 2000  # keyframes
POINTS_A_WORD = 16  # to learn from
MARGIN_UNIT = 10  # bits
CHANCE_DISTANCE = 60  # bits; stands for the last neighbour's distance where there are too few
ROUNDS = 3  # of k-means; more make no better ranking


@dataclass(frozen=True)
class Neighbours:
    """(queries, k) each, nearest first. Where there are fewer than k, the keyframe is -1."""

    distance: Array
    keyframe: Array
    payload: Array


def list_count(total: int) -> int:
    return min(MOST_LISTS, max(1, round(total**0.5)))


def reach(index: Snapshot) -> float:
    """From 1 to 4. In a larger index a target recurs more often, so more neighbours and candidates are needed."""
    return float(np.clip((index.catalogue.offsets("keyframes")[-1] / SMALL_INDEX) ** 0.5, 1, 4))


def learn_words(codes: Array, count: int) -> Array:
    """(at most `count`, bytes): k-means centres of the codes, as codes."""
    if len(codes) <= count:
        return codes
    bits = np.unpackbits(codes, axis=1).astype(np.float32)
    means = faiss.Kmeans(bits.shape[1], count, niter=ROUNDS, min_points_per_centroid=1, seed=1)
    means.train(bits)
    return np.packbits(means.centroids > 0.5, axis=1)


def nearest_words(codes: Array, words: Array, count: int = 1) -> Array:
    """(n, count)"""
    nearest: Array = _flat(words).search(np.ascontiguousarray(codes), min(count, len(words)))[1]
    return nearest


def build_inverted_file(folder: Path, name: str, words: Array, entries: Iterable[tuple[Array, Array, Array]]) -> None:
    """`entries` yields codes with their keyframes and payloads."""
    index = faiss.IndexBinaryIVF(_flat(words), words.shape[1] * 8, len(words))
    for codes, keyframes, payloads in entries:
        index.add_with_ids(codes, keyframes.astype(np.int64) << 32 | payloads)
    save_index(folder, name, index)


def search_inverted_file(index: Snapshot, name: str, codes: Array, count: int, probes: int) -> Neighbours:
    lists = nearest_words(codes, index.learned[name]["words"], probes)
    heap = faiss.ResultHeap(len(codes), count)
    for shard, first in zip(index.indexes, index.catalogue.offsets("keyframes"), strict=False):
        shard[name].nprobe = lists.shape[1]
        distances, ids = shard[name].search_preassigned(codes, count, lists, np.zeros(lists.shape, np.int32))
        heap.add_result(np.where(ids < 0, np.inf, distances).astype(np.float32), ids + (int(first) << 32))
    heap.finalize()
    return Neighbours(heap.D, heap.I >> 32, heap.I & 0xFFFFFFFF)


def margins(neighbours: Neighbours) -> Array:
    """The square of how much nearer each neighbour is than the last.

    What recurs everywhere, as bricks, captions and a channel's logo do, has many equal neighbours and so no margin.
    """
    found = neighbours.keyframe >= 0
    last = np.where(found[:, -1:], neighbours.distance[:, -1:], CHANCE_DISTANCE)
    return np.asarray((np.where(found, last - neighbours.distance, 0).clip(0) / MARGIN_UNIT) ** 2, np.float32)


def _flat(words: Array) -> faiss.IndexBinaryFlat:
    index = faiss.IndexBinaryFlat(words.shape[1] * 8)
    index.add(np.ascontiguousarray(words))
    return index
