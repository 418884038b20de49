import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from shotseek.common.arrays import unit
from shotseek.indexer.clustering import neighbours
from shotseek.indexer.clustering.c1c import c1c, least_cosine
from shotseek.indexer.clustering.constraints import components
from shotseek.indexer.clustering.problem import renumbered
from tests.casts import at_angles, embeddings, problem_of


def test_a_stranger_is_left_alone():
    assert c1c(problem_of(at_angles(0, 10, 100))).tolist() == [0, 0, 1]


def test_twins_on_screen_together_stay_two_people():
    assert c1c(problem_of(at_angles(0, 1), together=[(1, 0)])).tolist() == [0, 1]


def test_a_chain_between_two_on_screen_together_is_cut_at_its_weakest_link():
    chain = at_angles(0, 5, 15, 35)  # the first neighbours are 0 <-> 5 <- 15 <- 35
    assert c1c(problem_of(chain)).tolist() == [0, 0, 0, 0]
    assert c1c(problem_of(chain, together=[(0, 3)])).tolist() == [0, 0, 0, 1]
    assert c1c(problem_of(chain, together=[(0, 2)])).tolist() == [0, 0, 1, 1]


def test_a_cut_spares_weaker_links_that_are_off_the_path():
    links = np.array([(0, 1), (2, 3), (1, 2), (3, 4)])
    assert renumbered(components(links, np.array([(0, 3)]), 5)).tolist() == [0, 0, 1, 1, 1]


def test_groups_hold_even_against_the_other_evidence():
    problem = problem_of(at_angles(0, 180, 90), together=[(0, 1)], groups=np.array([7, 7, -1]))
    assert c1c(problem).tolist() == [0, 0, 1]


@pytest.mark.parametrize("sizes", [[300], [200, 100], [300, 3, 3, 1, 1]])
def test_whoever_is_seen_most_is_not_taken_for_the_average_face(sizes):
    people = np.repeat(range(len(sizes)), sizes)
    assert c1c(problem_of(embeddings(people))).tolist() == people.tolist()


def test_poor_faces_that_all_look_alike_do_not_gather_or_chain_people():
    people = np.r_[np.arange(200) % 20, 20 + np.arange(200)]
    blur = np.r_[np.full(200, 0.35), np.full(200, 0.6)][:, None] * embeddings([0], seed=9)
    labels = c1c(problem_of(unit(embeddings(people) + blur)))
    assert labels[:200].tolist() == people[:200].tolist()
    assert labels.max() + 1 > 210


def test_strangers_stay_alone_in_a_crowd():
    assert c1c(problem_of(embeddings(np.arange(6_000)))).max() + 1 > 5_970


def test_the_bar_rises_only_in_a_crowd_and_stays_within_reach():
    assert least_cosine(0.363, 2, 1) == least_cosine(0.363, 1_000, 1) == pytest.approx(0.363)
    assert least_cosine(0.363, 2, 1) < least_cosine(0.363, 2, 2) < least_cosine(0.363, 2, 50) < 0.5
    assert 0.9 < least_cosine(0.9, 10**6, 1) < 1


@pytest.mark.parametrize("seed", range(20))
def test_constraints_hold_and_order_does_not_matter(seed):
    random = np.random.default_rng(seed)
    size = random.integers(2, 200)
    vectors = embeddings(random.integers(0, 8, size), clarity=random.uniform(0.3, 0.7), seed=seed)
    groups = random.integers(0, 5 * size, size)
    together = random.integers(0, size, (size // 2, 2))
    together = together[groups[together[:, 0]] != groups[together[:, 1]]]
    labels = c1c(problem_of(vectors, together, groups=groups))
    assert np.all(labels[together[:, 0]] != labels[together[:, 1]])
    assert len(set(zip(groups, labels, strict=True))) == len(set(groups))

    order = random.permutation(size)
    shuffled = c1c(problem_of(vectors[order], order.argsort()[together], groups=groups[order]))
    assert shuffled.tolist() == renumbered(labels[order]).tolist()


def test_fresh_tracks_join_known_people_or_make_new_ones():
    people = np.r_[np.arange(100) % 10, [3] * 30, 4, 10, 10, 11]
    fresh = np.arange(len(people)) >= 100
    groups = np.where(fresh, np.arange(len(people)), people)
    assert c1c(problem_of(embeddings(people), groups=groups, fresh=fresh)).tolist() == people.tolist()


def test_only_fresh_tracks_are_compared_anew():
    problem = problem_of(at_angles(0, 1, 120, 121), groups=np.arange(4), fresh=np.array([False, False, False, True]))
    assert c1c(problem).tolist() == [0, 1, 2, 2]


def test_the_inverted_file_finds_the_same_people(monkeypatch, capfd):
    monkeypatch.setattr(neighbours, "EXACT_COMPARISONS", 0)
    people = np.arange(3_000) % 300
    assert adjusted_rand_score(people, c1c(problem_of(embeddings(people)))) > 0.99
    assert capfd.readouterr().err == ""
