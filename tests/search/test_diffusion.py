import numpy as np

from shotseek.indexer.extractors.appearance.diffusion import diffused


def test_a_chain_of_views_leads_to_one_that_is_nothing_like_the_first():
    vectors, angles = np.eye(20), np.radians([0, 45, 90, 135])
    chain = [0, 17, 18, 19]
    vectors[chain] = np.cos(angles)[:, None] * vectors[0] + np.sin(angles)[:, None] * vectors[19]
    received = diffused(np.r_[1.0, np.zeros(19)], vectors)
    assert received[17] > received[18] > received[19] > 0
    assert not received[1:17].any()


def test_a_flat_ranking_and_a_handful_of_shots_pass_nothing_on():
    assert not diffused(np.ones(30), np.ones((30, 1))).any()
    assert not diffused(np.array([3.0, 1, 0]), np.ones((3, 1))).any()
