from dataclasses import asdict

import numpy as np
import pytest
from pyannote.core import Annotation, Segment
from pyannote.metrics.diarization import DiarizationCoverage, DiarizationErrorRate, DiarizationPurity
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix

from shotseek.common.errors import ShotseekError
from shotseek.eval.clustering import ClusterScores, score_clusters


def test_a_case_by_hand():
    # Cluster 0 holds Ann for 1 + 1 s and Bob for 4 s; cluster 1 holds Bob for 3 s; cluster 2 holds Ann for 1 s.
    scores = score_clusters(["Ann", "Ann", "Bob", "Bob", "Ann"], [0, 0, 0, 1, 2], [1, 1, 4, 3, 1])
    expected = ClusterScores(wcp=4 / 5, clusters=3, purity=0.8, coverage=0.6, der=0.5, pairwise_f1=2 * 1 / (4 + 3))
    assert asdict(scores) == pytest.approx(asdict(expected))


def test_strangers_each_alone_are_perfect():
    assert score_clusters(["a", "b"], [9, 4], [1, 1]) == ClusterScores(1, 2, 1, 1, 0, 1)


def test_stills_weigh_alike():
    assert score_clusters(list("aab"), [0, 1, 1], [0, 0, 0]) == score_clusters(list("aab"), [0, 1, 1], [1, 1, 1])


def test_nothing_to_score_is_an_error():
    with pytest.raises(ShotseekError, match="No face track matches"):
        score_clusters([], [], [])


def annotation(labels, durations):
    turns = Annotation()
    for label, end, duration in zip(labels, durations.cumsum(), durations, strict=True):
        turns[Segment(end - duration, end)] = label
    return turns


@pytest.mark.parametrize("seed", range(15))
def test_agreement_with_pyannote_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, clusters = (random.integers(0, random.integers(1, 12), 40) for _ in range(2))
    truth, durations = truth.astype(str).tolist(), random.integers(0, 9, 40) / 4
    scores = score_clusters(truth, clusters.tolist(), durations.tolist())

    both = annotation(truth, durations), annotation(clusters.tolist(), durations)
    assert scores.purity == pytest.approx(DiarizationPurity()(*both))
    assert scores.coverage == pytest.approx(DiarizationCoverage()(*both))
    assert scores.der == pytest.approx(DiarizationErrorRate()(*both, uem=both[0].get_timeline().support()))
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, clusters)
    assert scores.pairwise_f1 == pytest.approx(2 * right / (2 * right + wrong + missed))
    assert scores.wcp == pytest.approx(contingency_matrix(truth, clusters).max(axis=0).sum() / 40)
