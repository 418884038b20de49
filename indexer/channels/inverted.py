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
from shotseek.indexer.channels.vocabulary import Vocabulary, flat_index
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.inverted_files import save_inverted_file
from shotseek.indexer.storage.parts import Table

LISTS = 4  # × the root of the number of codes
MOST_SCANNED = 120_000  # codes for one query: from about 30 hours, where lists grow long, fewer are probed
SMALL_INDEX = 2000  # keyframes
SHORTLIST = 1.6  # × the neighbours that are wanted
# A shard may fill so many times its share of the shortlist, and any shard this much: long lists are what costs time.
FAIR_SHARES, LEAST_SHARE = 2, 0.25
WEIGHT_BITS, WEIGHT_STEP = 3, 0.4  # a query's values are rounded to 8 steps of this share of their mean
CHANCE_SHARE = 0.2  # of the bits; stands for the last neighbour's distance where there are too few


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
    return max(1, round(LISTS * total**0.5))


def reach(index: Snapshot) -> float:
    """From 1 to 3. In a larger index a target recurs more often, so more neighbours and candidates are needed."""
    return float(np.clip((index.catalogue.offsets("keyframes")[-1] / SMALL_INDEX) ** 0.5, 1, 3))


def build(folder: Path, name: str, learned: Table, entries: Iterable[tuple[Array, Array, Array]]) -> None:
    """`entries` yields codes with their keyframes and payloads."""
    vocabulary = Vocabulary(learned)
    count, width = vocabulary.words.shape
    file = faiss.IndexBinaryIVF(flat_index(vocabulary.words), 8 * width, count)
    for codes, keyframes, payloads in entries:
        arrays = np.ascontiguousarray(codes), keyframes.astype(np.int64) << 32 | payloads, vocabulary.nearest(codes)
        file.add_core(len(codes), *map(faiss.swig_ptr, arrays))
    save_inverted_file(folder, name, file)


def search(index: Snapshot, name: str, queries: Array, count: int, probes: int) -> Neighbours:
    """`queries` is (n, bits): the values whose signs would be their codes."""
    codes, files = sign_bits(queries), [shard[name] for shard in index.inverted_files]
    lists, wanted = probed_lists(index, name, codes, probes), int(count * SHORTLIST)
    firsts = index.catalogue.offsets("keyframes")
    quotas = np.ceil(wanted * (FAIR_SHARES * np.diff(firsts) / firsts[-1]).clip(LEAST_SHARE, 1)).astype(int).tolist()
    offers = (file.search(codes, lists, quota) for file, quota in zip(files, quotas, strict=True))
    distances, addresses = map(np.hstack, zip(*offers, strict=True))
    shortlist = np.argpartition(distances, wanted - 1)[:, :wanted]
    shards, addresses = np.repeat(range(len(files)), quotas)[shortlist], np.take_along_axis(addresses, shortlist, 1)
    found, ids = np.zeros((*shortlist.shape, codes.shape[1]), np.uint8), np.full(shortlist.shape, -1)
    for number, file in enumerate(files):
        held = (shards == number) & (addresses >= 0)
        found[held], own_ids = file.entries(addresses[held])
        ids[held] = own_ids + (int(firsts[number]) << 32)
    distances = np.where(ids < 0, np.inf, weighted_distances(queries, found))
    order = np.argsort(distances)[:, :count]
    distances, ids = np.take_along_axis(distances, order, 1), np.take_along_axis(ids, order, 1)
    return Neighbours(margins(distances, queries.shape[1]), ids >> 32, ids & 0xFFFFFFFF)


def probed_lists(index: Snapshot, name: str, codes: Array, probes: int) -> Array:
    """(n, at most `probes`): the lists to search for each code."""
    vocabulary, total = index.vocabulary(name), sum(len(shard[name]) for shard in index.inverted_files)
    return vocabulary.nearest(codes, min(probes, math.ceil(MOST_SCANNED * len(vocabulary.words) / max(total, 1))))


def weighted_distances(queries: Array, codes: Array) -> Array:
    """(n, k) float32: the bits in which (n, k, bytes) codes differ from their queries, each at the query's weight."""
    sureness = abs(queries)
    steps = np.rint(sureness / (WEIGHT_STEP * sureness.mean(1, keepdims=True) + 1e-12)).clip(max=2**WEIGHT_BITS - 1)
    signs, words = sign_bits(queries).view(np.uint64), codes.view(np.uint64)
    planes = [sign_bits(steps.astype(np.uint8) >> bit & 1).view(np.uint64) for bit in range(WEIGHT_BITS)]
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
