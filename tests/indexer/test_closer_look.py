"""The parts that weigh evidence by what it holds: saliency, colour, blank faces and a cluster's strangers."""

import numpy as np
import pytest

from shotseek.common.arrays import unit
from shotseek.features.faces.blank import without
from shotseek.indexer.clustering.membership import without_strangers
from shotseek.indexer.extractors.appearance.reranking import ColouredPatches, reranked
from shotseek.indexer.extractors.appearance.saliency import standing_out


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_stands_out_from_two_backgrounds_though_it_touches_the_edge(seed):
    random = np.random.default_rng(seed)
    sky, ground, subject = random.normal(size=(3, 64))
    patches = np.where(np.arange(10)[:, None, None] < 5, sky, ground) + np.zeros((10, 10, 64))
    patches[3:, 4:7] = subject
    found = standing_out(patches + random.normal(0, 0.3, patches.shape))
    assert np.array_equal(found, (patches == subject).all(-1))


def test_a_picture_without_a_subject_is_meant_whole():
    assert standing_out(np.ones((6, 8, 16))).all()


@pytest.mark.parametrize("seeds", [0, 3])
def test_of_two_views_alike_in_shape_the_one_of_the_right_colours_wins(seeds):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(12, 20, 48))).astype(np.float32)
    colours = random.normal(0, 3, (12, 20, 3)).astype(np.float32)
    vectors[7] = vectors[4]
    example = ColouredPatches(vectors[4], colours[7])
    views = ColouredPatches(vectors.reshape(-1, 48), colours.reshape(-1, 3))
    scores = reranked(example, views, np.arange(13) * 20, seeds)
    assert np.argsort(-scores)[:2].tolist() == [7, 4]


def test_what_two_faces_share_in_the_blank_directions_counts_for_nothing():
    blank, first, second = np.eye(3)
    poor = unit(np.array([3 * blank + first, 3 * blank + second]))
    assert poor[0] @ poor[1] == pytest.approx(0.9)
    assert without(poor[0], 5 * blank[None]) @ poor[1] == pytest.approx(0)
    assert without(first, blank[None]) == pytest.approx(first)


def test_a_poor_track_must_be_more_like_its_cluster_than_a_good_one():
    person, one_way, another = np.eye(3, dtype=np.float32)
    doubtful = [0.45 * person + 0.89 * direction for direction in (one_way, another)]
    vectors = np.array([person] * 8 + doubtful)
    quality = np.array([0.5] * 9 + [0.05])
    labels = np.zeros(10, int)
    assert without_strangers(labels, vectors, quality, 0.36, judged=None).tolist() == [0] * 9 + [1]
    assert not without_strangers(labels, vectors, quality, 0.36, judged=np.arange(10) < 9).any()
