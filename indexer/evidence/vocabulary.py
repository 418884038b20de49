"""Visual words: k-means centres of binary codes. They are found through a tree of two levels, however many they are."""

import math

import faiss
import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.reading.snapshot import Learned, Snapshot

POINTS_A_WORD = 16
"""So many codes are sampled for each word that is to be learned."""
ROUNDS = 3
"""Of k-means."""
FEW_WORDS = 300
"""A tree over so few would save nothing."""
BRANCHES_TRIED = 2
"""To find the one nearest word, which often lies just across the border of the nearest branch."""


class Vocabulary:
    def __init__(self, learned: Learned) -> None:
        self.words = learned["words"]
        branches = learned["branches"]
        self._tree = faiss.IndexBinaryIVF(flat_index(branches), 8 * branches.shape[1], len(branches))
        self._tree.add(self.words)

    def nearest(self, codes: Array, count: int = 1) -> Array:
        """(n, count) numbers of words, the nearest first, padded with -1."""
        tried = faiss.SearchParametersIVF(nprobe=max(BRANCHES_TRIED, count))
        nearest: Array = self._tree.search(np.ascontiguousarray(codes), count, params=tried)[1]
        return nearest


def vocabulary_of(index: Snapshot, channel: str) -> Vocabulary:
    """For a channel that has learned one."""
    return index.keep((Vocabulary, channel), lambda: Vocabulary(index.files(channel).learned or Learned({})))


def learn_vocabulary(codes: Array, count: int) -> Learned:
    """At most `count` words, and the branches that they are filed under."""
    words = codes[np.linspace(0, len(codes) - 1, min(count, len(codes))).astype(int)]
    branches = words[:1] if len(words) <= FEW_WORDS else learn_vocabulary(words, math.isqrt(2 * len(words)))["words"]
    for _ in range(ROUNDS):
        words = _centres(codes, Vocabulary(_filed(words, branches)).nearest(codes)[:, 0], words)
    return _filed(words, branches)


def flat_index(codes: Array) -> faiss.IndexBinaryFlat:
    index = faiss.IndexBinaryFlat(8 * codes.shape[1])
    index.add(np.ascontiguousarray(codes))
    return index


def _filed(words: Array, branches: Array) -> Learned:
    """Without the branches that no word is nearest to, in which a search would find nothing."""
    _, nearest = flat_index(branches).search(words, 1)
    return Learned({"words": words, "branches": branches[np.unique(nearest)]})


def _centres(codes: Array, nearest: Array, words: Array) -> Array:
    """Each word moved to the majority, bit by bit, of the codes that are nearest to it."""
    centres = words.copy()
    counts = np.bincount(nearest, minlength=len(words))
    used = np.flatnonzero(counts)
    ordered = codes[np.argsort(nearest)]
    firsts = (np.cumsum(counts) - counts)[used]
    for byte in range(codes.shape[1]):
        ones = np.add.reduceat(np.unpackbits(ordered[:, byte, None], axis=1), firsts, dtype=np.int32)
        centres[used, byte] = np.packbits(2 * ones > counts[used, None])
    return centres
