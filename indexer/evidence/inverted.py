"""A FAISS inverted file of binary codes, across shards. A code's id holds its keyframe and 32 bits of payload.

FAISS makes a shortlist by Hamming distance. The query's own values then order it: a bit counts for as much as the
query is sure of it, which wins back most of what a short code loses.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.codes import sign_bits
from shotseek.indexer.evidence.vocabulary import Vocabulary, flat_index, vocabulary_of
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.inverted_files import InvertedFile, save_inverted_file

LISTS_FACTOR = 4
"""The number of lists is this many times the root of the number of codes."""
MOST_SCANNED = 120_000
"""Codes for one query. From about 30 hours, where lists grow long, fewer lists are probed to stay within it."""
SMALL_INDEX = 2000
"""Up to this many keyframes, a search has its least reach."""
SHORTLIST = 1.6
"""FAISS's shortlist is this many times the neighbours that are wanted."""
FAIR_SHARES = 2
"""A shard may fill so many times its share of the shortlist. Long lists from every shard are what costs time."""
LEAST_SHARE = 0.25
"""Any shard may fill this share of it."""
WEIGHT_BITS = 3
"""The size of each of a query's values is rounded to this many bits."""
WEIGHT_STEP = 0.4
"""One step of that rounding, as a share of the values' mean size."""
CHANCE_SHARE = 0.2
"""Where there are too few neighbours, the last is taken to differ in this share of the bits."""


@dataclass(frozen=True)
class Neighbours:
    """(queries, k) each, nearest first. Where there are fewer than k, the keyframe is -1."""

    margin: Array
    """By how many bits each is nearer than the last.

    What recurs everywhere, as bricks, captions and a channel's logo do, has many equal neighbours and so no margin.
    """
    keyframe: Array
    payload: Array


def list_count(total: int) -> int:
    return max(1, round(LISTS_FACTOR * total**0.5))


def reach(index: Snapshot) -> float:
    """From 1 to 3. In a larger index a target recurs more often, so more neighbours and candidates are needed."""
    return float(np.clip((index.catalogue.keyframe_offsets[-1] / SMALL_INDEX) ** 0.5, 1, 3))


def build(folder: Path, channel: str, learned: Learned, entries: Iterable[tuple[Array, Array, Array]]) -> None:
    """Write one shard's file. `entries` yields (n, bytes) codes with their (n,) keyframes and payloads."""
    vocabulary = Vocabulary(learned)
    count, width = vocabulary.words.shape
    file = faiss.IndexBinaryIVF(flat_index(vocabulary.words), 8 * width, count)
    for codes, keyframes, payloads in entries:
        codes = np.ascontiguousarray(codes)
        ids = keyframes.astype(np.int64) << 32 | payloads
        lists = vocabulary.nearest(codes)
        file.add_core(len(codes), faiss.swig_ptr(codes), faiss.swig_ptr(ids), faiss.swig_ptr(lists))
    save_inverted_file(folder, channel, file)


def search(index: Snapshot, channel: str, queries: Array, count: int, probes: int) -> Neighbours:
    """The `count` nearest codes in up to `probes` lists. `queries` is (n, bits): the values whose signs are codes."""
    codes, ids = _shortlist(index, channel, sign_bits(queries), int(count * SHORTLIST), probes)
    distances = np.where(ids < 0, np.inf, weighted_distances(queries, codes))
    nearest = np.argsort(distances)[:, :count]
    distances = np.take_along_axis(distances, nearest, 1)
    ids = np.take_along_axis(ids, nearest, 1)
    return Neighbours(margins(distances, queries.shape[1]), ids >> 32, ids & 0xFFFFFFFF)


def _shortlist(index: Snapshot, channel: str, queries: Array, count: int, probes: int) -> tuple[Array, Array]:
    """The (n, count, bytes) codes that are nearest by Hamming distance, and their (n, count) ids. -1 is no code."""
    files = _files(index, channel)
    lists = probed_lists(index, channel, queries, probes)
    first_keyframes = index.catalogue.keyframe_offsets
    shares = np.diff(first_keyframes) / first_keyframes[-1]
    quotas = np.ceil(count * (FAIR_SHARES * shares).clip(LEAST_SHARE, 1)).astype(int).tolist()
    offers = [file.search(queries, lists, quota) for file, quota in zip(files, quotas, strict=True)]
    distances = np.hstack([distances for distances, _ in offers])
    chosen = np.argpartition(distances, count - 1)[:, :count]
    addresses = np.take_along_axis(np.hstack([addresses for _, addresses in offers]), chosen, 1)
    shards = np.repeat(range(len(files)), quotas)[chosen]
    codes = np.zeros((*chosen.shape, queries.shape[1]), np.uint8)
    ids = np.full(chosen.shape, -1)
    for shard, file in enumerate(files):
        is_here = (shards == shard) & (addresses >= 0)
        codes[is_here], own_ids = file.entries(addresses[is_here])
        ids[is_here] = own_ids + (int(first_keyframes[shard]) << 32)
    return codes, ids


def _files(index: Snapshot, channel: str) -> list[InvertedFile]:
    return [shard.inverted_files[channel] for shard in index.files(channel).shards]


def probed_lists(index: Snapshot, channel: str, codes: Array, probes: int) -> Array:
    """(n, at most `probes`): the lists to search for each code."""
    vocabulary = vocabulary_of(index, channel)
    total = max(1, sum(map(len, _files(index, channel))))
    affordable = math.ceil(MOST_SCANNED * len(vocabulary.words) / total)
    return vocabulary.nearest(codes, min(probes, affordable))


def weighted_distances(queries: Array, codes: Array) -> Array:
    """(n, k) float32: the bits in which (n, k, bytes) codes differ from their queries, each at the query's weight."""
    sizes = abs(queries)
    steps = np.rint(sizes / (WEIGHT_STEP * sizes.mean(1, keepdims=True) + 1e-12)).clip(max=2**WEIGHT_BITS - 1)
    # Each bit of the weights is a plane of its own, so that the sum is a few counts of bits in 64-bit words.
    planes = [sign_bits(steps.astype(np.uint8) >> bit & 1).view(np.uint64) for bit in range(WEIGHT_BITS)]
    signs = sign_bits(queries).view(np.uint64)
    words = codes.view(np.uint64)
    total = np.zeros(codes.shape[:2], np.uint16)
    for word in range(signs.shape[1]):
        differing = words[..., word] ^ signs[:, word, None]
        for bit, plane in enumerate(planes):
            total += np.bitwise_count(differing & plane[:, word, None]) * np.uint16(1 << bit)
    return np.asarray(total / steps.mean(1, keepdims=True).clip(1), np.float32)


def margins(distances: Array, bits: int) -> Array:
    """`distances` is (n, k), rising, and infinite where there is no neighbour."""
    last = np.where(np.isinf(distances[:, -1:]), CHANCE_SHARE * bits, distances[:, -1:])
    return np.asarray((last - distances).clip(0), np.float32)
