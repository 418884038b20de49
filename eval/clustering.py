"""How well clusters of face tracks agree with the people in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError


@dataclass(frozen=True)
class ClusterScores:
    wcp: float
    """Weighted clustering purity: the share of tracks that belong to their cluster's commonest person."""
    clusters: int
    purity: float
    """The share of time that belongs to its cluster's longest-seen person."""
    coverage: float
    """The share of time that lies in its person's longest cluster."""
    der: float
    """Diarisation error rate: the share of time that is wrong under the best one-to-one map of clusters to people."""
    pairwise_f1: float
    """2 · pairs of tracks of one person and one cluster / (pairs of one person + pairs of one cluster)."""


def score_clusters(truth: Sequence[str], clusters: Sequence[int], durations: Sequence[float]) -> ClusterScores:
    """Score tracks, given each one's person, cluster and seconds. If none lasts any time (stills), all weigh alike."""
    if len(truth) == 0:
        raise ShotseekError("No face track matches the labels. Check that they describe the files in this index.")
    person_of_track = np.unique(np.asarray(truth), return_inverse=True)[1]
    cluster_of_track = np.unique(np.asarray(clusters), return_inverse=True)[1]
    cells = (person_of_track, cluster_of_track)
    # Two (people, clusters) contingency tables: one counts tracks, and the other seconds.
    tracks = csr_array((np.ones(len(truth)), cells))
    time = csr_array((np.asarray(durations, np.float64), cells)) if np.any(durations) else tracks
    predicted_pairs = _pair_count(tracks.sum(axis=0))
    true_pairs = _pair_count(tracks.sum(axis=1))
    correct_pairs = _pair_count(tracks.data)
    all_pairs = predicted_pairs + true_pairs
    return ClusterScores(
        wcp=float(tracks.max(axis=0).sum() / len(truth)),
        clusters=tracks.shape[1],
        purity=float(time.max(axis=0).sum() / time.sum()),
        coverage=float(time.max(axis=1).sum() / time.sum()),
        der=max(0.0, 1 - best_assignment(time / time.sum())),
        pairwise_f1=2 * correct_pairs / all_pairs if all_pairs else 1.0,
    )


def _pair_count(sizes: Array) -> float:
    """The number of pairs within groups of these sizes."""
    return float((sizes * (sizes - 1) / 2).sum())


def best_assignment(shares: csr_array) -> float:
    """The greatest sum of cells with at most one in each row and column."""
    # The solver must match every row and takes no zero weight: give each row a spare column, and add 1 throughout.
    raised = shares.copy()
    raised.data += 1
    choices = hstack([raised, eye_array(shares.shape[0])], format="csr")
    rows, columns = min_weight_full_bipartite_matching(choices, maximize=True)
    return float((choices[rows, columns] - 1).sum())
