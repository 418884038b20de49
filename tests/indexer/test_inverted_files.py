from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from shotseek.common.arrays import best_first, first_of_each
from shotseek.features.codes import sign_bits
from shotseek.indexer.evidence import inverted
from shotseek.indexer.evidence.vocabulary import Vocabulary, learn_vocabulary, vocabulary_of
from shotseek.indexer.reading.snapshot import ChannelFiles, ShardFiles
from shotseek.indexer.storage.inverted_files import InvertedFile


def clustered(random, count, bits=128):
    return random.normal(size=(count // 20 + 1, bits)).repeat(20, 0)[:count] + random.normal(0, 0.4, (count, bits))


def hamming(first, second):
    return np.bitwise_count(first[:, None] ^ second).sum(2)


def shards_of(folder, codes, edges, words):
    """An index in which each code is a keyframe of its own, and has its number as its payload."""
    learned, files = learn_vocabulary(codes, words), []
    for first, last in pairwise(edges):
        numbers = np.arange(first, last, dtype=np.uint32)
        inverted.build(folder, f"from{first}", learned, [(codes[first:last], numbers - first, numbers)])
        files.append(ShardFiles(folder, {}, {"test": InvertedFile(folder / f"from{first}.faiss")}))
    catalogue = SimpleNamespace(keyframe_offsets=np.array(edges))
    return SimpleNamespace(
        files=lambda _: ChannelFiles(learned, files), catalogue=catalogue, keep=lambda _, make: make()
    )


@pytest.mark.parametrize("seed", range(8))
def test_every_code_is_its_own_nearest_neighbour_in_any_shard(tmp_path, seed):
    random = np.random.default_rng(seed)
    values = clustered(random, count := int(random.integers(30, 3000)), random.choice([128, 256]))
    edges = [0, *np.sort(random.choice(range(1, count), seed % 4, replace=False)), count]
    index = shards_of(tmp_path, sign_bits(values), edges, inverted.list_count(count) * 2)
    near = inverted.search(index, "test", values, 10, probes=len(vocabulary_of(index, "test").words))
    own = near.keyframe == np.arange(count)[:, None]
    assert near.payload[own].tolist() == list(range(count))
    assert (near.margin[own] == near.margin[:, 0]).all()
    assert (np.diff(near.margin) <= 0).all()


def test_fewer_codes_than_neighbours_and_an_empty_shard(tmp_path):
    values = clustered(np.random.default_rng(0), 3)
    near = inverted.search(shards_of(tmp_path, sign_bits(values), [0, 3, 3], 7), "test", values[:1], 5, 4)
    assert sorted(near.keyframe[0]) == [-1, -1, 0, 1, 2]
    assert near.margin[0, 0] > 0 == near.margin[0, 3]


def test_weighted_distances_are_the_querys_values_at_the_differing_bits():
    random = np.random.default_rng(0)
    queries, codes = random.normal(size=(20, 128)), random.integers(0, 256, (20, 30, 16), np.uint8)
    weights = abs(queries) / abs(queries).mean(1, keepdims=True)
    exact = (np.unpackbits(codes ^ sign_bits(queries)[:, None], axis=2) * weights[:, None]).sum(2)
    assert inverted.weighted_distances(queries, codes) == pytest.approx(exact, abs=4)
    plain = np.bitwise_count(codes ^ sign_bits(queries)[:, None]).sum(2)
    assert inverted.weighted_distances(np.sign(queries), codes) == pytest.approx(plain)


def test_the_tree_finds_the_nearest_word_and_learning_brings_words_nearer():
    codes = sign_bits(clustered(np.random.default_rng(0), 6000))
    vocabulary = Vocabulary(learn_vocabulary(codes, 600))
    distances = hamming(codes, vocabulary.words)
    assert (distances[range(6000), vocabulary.nearest(codes)[:, 0]] == distances.min(1)).mean() > 0.85
    assert distances.min(1).mean() < 0.95 * hamming(codes, codes[::10]).min(1).mean()


@pytest.mark.parametrize("seed", range(20))
def test_the_quick_orderings_are_numpys(seed):
    random = np.random.default_rng(seed)
    keys, count = random.integers(-5, 20, seed * 7), int(random.integers(1, 60))
    assert first_of_each(keys).tolist() == sorted(np.unique(keys, return_index=True)[1])
    assert best_first(keys, count).tolist() == np.argsort(-keys, kind="stable")[:count].tolist()
