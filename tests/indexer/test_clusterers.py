"""What every clusterer promises, and the published ones on cases that can be checked by hand or by a library."""

import subprocess
import sys
import warnings
from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import mutual_info_score

from shotseek.common.errors import ShotseekError
from shotseek.indexer.clustering.problem import renumbered
from shotseek.indexer.clustering.reference.finch import hierarchy
from shotseek.indexer.clustering.reference.mutual_information import fuzzy_c_means, mutual_information
from shotseek.indexer.clustering.reference.sift import keypoint_descriptors, matched_shares
from shotseek.indexer.clustering.registry import CLUSTERERS, load_clusterer
from tests.casts import at_angles, embeddings, problem_of, texture

every_clusterer = pytest.mark.parametrize("name", CLUSTERERS)


def pictured(people):
    random = np.random.default_rng(0)
    crops = np.array([texture(person) + random.integers(0, 3, (112, 112, 3), np.uint8) for person in people], np.uint8)
    return problem_of(embeddings(people, clarity=0.9), crops=lambda: crops, people=len(set(people)))


@every_clusterer
@pytest.mark.parametrize("people", [[], [0], [0, 0], [0, 0, 0, 0], [0, 1, 2, 1, 0, 2, 2, 0, 1], [0, 0, 1, 0, 0, 1, 0]])
def test_distinct_people_are_found_and_numbered_as_they_appear(name, people):
    problem = pictured(people)
    before = problem.vectors.copy()
    labels = load_clusterer(name)(problem)
    assert labels.dtype.kind == "i"
    assert labels.tolist() == people
    assert np.array_equal(problem.vectors, before)


@every_clusterer
def test_a_muddle_gets_the_same_partition_each_time_and_in_any_order(name):
    people, order = np.arange(24) % 8, np.random.default_rng(1).permutation(24)
    problem = replace(pictured(people), vectors=embeddings(people, clarity=0.35), people=3)
    shuffled = replace(problem, vectors=problem.vectors[order], crops=lambda: problem.crops()[order])
    cluster = load_clusterer(name)
    assert cluster(problem).tolist() == cluster(problem).tolist()
    assert cluster(shuffled).tolist() == renumbered(cluster(problem)[order]).tolist()


@every_clusterer
@pytest.mark.filterwarnings("error")
def test_blank_faces_and_too_many_classes_are_no_trouble(name):
    problem = problem_of(np.zeros((3, 8), np.float32), crops=lambda: np.zeros((3, 112, 112, 3), np.uint8), people=5)
    assert load_clusterer(name)(problem).tolist() in ([0, 0, 0], [0, 1, 2])


@pytest.mark.parametrize(("name", "limit"), [("threshold", 10_000), ("mutual-information", 2_000), ("sift", 2_000)])
def test_quadratic_methods_refuse_a_large_problem_before_loading_it(name, limit):
    with pytest.raises(ShotseekError, match=f"at most {limit:,}.*Use c1c"):
        load_clusterer(name)(problem_of(np.ones((limit + 1, 1), np.float32), people=2))


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(ShotseekError, match="c1c, finch"):
        load_clusterer("k-means")


def test_the_default_imports_no_reference_method():
    script = "import sys, shotseek.indexer.clustering.registry as t; t.load_clusterer('c1c'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "clustering.c1c" in modules
    assert "clustering.reference" not in modules
    assert "sklearn" not in modules


def test_finch_joins_pairs_then_pairs_of_pairs():
    problem = problem_of(at_angles(0, 2, 20, 22, 100, 102, 120, 122))
    assert load_clusterer("finch")(problem).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert load_clusterer("finch")(replace(problem, people=2)).tolist() == [0, 0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_finch_agrees_with_its_authors_code(seed):
    with warnings.catch_warnings(action="ignore"):  # it misses an optional package
        from finch import FINCH

    vectors = embeddings(np.arange(300) % 20, clarity=0.3, seed=seed)
    theirs = [renumbered(level).tolist() for level in FINCH(vectors, ensure_early_exit=False)[0].T]
    assert len(theirs) >= 2
    assert [level.tolist() for level in hierarchy(vectors)][: len(theirs)] == theirs


def test_agglomeration_goes_by_the_average():
    # The third is 40° from the second, but (cos 40° + cos 70°) / 2 = 0.554 on average.
    vectors, cluster = at_angles(0, 30, 70), load_clusterer("threshold")
    assert cluster(problem_of(vectors, threshold=0.56)).tolist() == [0, 0, 1]
    assert cluster(problem_of(vectors, threshold=0.55)).tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_agglomeration_agrees_with_scikit_learn(seed):
    problem = problem_of(embeddings(np.arange(200) % 20, clarity=0.35, seed=seed))
    theirs = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=1 - problem.threshold)
    assert load_clusterer("threshold")(problem).tolist() == renumbered(theirs.fit_predict(problem.vectors)).tolist()


def test_a_negative_tells_all_and_a_crossed_pattern_nothing():
    stripes = np.array([[0, 255], [0, 255]], np.uint8)
    information = mutual_information(np.array([stripes, 255 - stripes, stripes.T]))
    assert information[0] == pytest.approx([np.log(2), np.log(2), 0])


def test_mutual_information_agrees_with_scikit_learn():
    greys = np.array([texture(seed)[..., 0] for seed in range(3)])
    theirs = [[mutual_info_score(a.ravel(), b.ravel()) for a in greys] for b in greys]
    assert mutual_information(greys) == pytest.approx(np.array(theirs))


def test_a_point_halfway_belongs_half_to_each_class():
    memberships = fuzzy_c_means(np.array([[-1.0], [-1], [0], [1], [1]]), 2, fuzziness=2)
    assert memberships[2] == pytest.approx([0.5, 0.5], abs=1e-3)
    assert memberships[0] == pytest.approx(memberships[4, ::-1], abs=1e-3)
    assert memberships[0].max() > 0.99


def test_c_means_asks_for_the_number_of_people():
    with pytest.raises(ShotseekError, match="number of people"):
        load_clusterer("mutual-information")(replace(pictured([0, 1]), people=None))


def test_two_faces_with_half_their_keypoints_in_common():
    axes = np.eye(128, dtype=np.float32)
    shares = matched_shares([axes[:4], axes[2:6], axes[6:8], axes[:0]])
    assert shares[0].tolist() == [1, 0.5, 0, 0]


def test_sift_matching_agrees_with_opencv():
    a, b = keypoint_descriptors(texture(0)), keypoint_descriptors(np.hstack([texture(0)[:, :56], texture(1)[:, 56:]]))
    pairs = [*cv2.BFMatcher().knnMatch(a, b, 2), *cv2.BFMatcher().knnMatch(b, a, 2)]
    theirs = np.mean([best.distance < 0.8 * second.distance for best, second in pairs])
    assert 0.2 < theirs < 0.8
    assert matched_shares([a, b])[0, 1] == pytest.approx(theirs)


def test_sift_can_do_without_the_number_of_people():
    assert load_clusterer("sift")(replace(pictured([0, 1, 0, 2]), people=None)).tolist() == [0, 1, 0, 2]
