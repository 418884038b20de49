"""Grouping an index's face tracks into people."""

from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.clustering.membership import without_strangers
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.clustering.registry import load_clusterer
from shotseek.indexer.people.tracks import EXTRACTOR, LEARNED_IDENTITY, face_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.folders import save_table

FEW_TRACKS = 10_000
"""So few are clustered afresh in a second or two, and the order of their arrival then leaves no trace."""


def cluster_tracks(
    index: Snapshot,
    vectors: Array,
    threshold: float,
    folder: Path,
    *,
    method: str,
    people: int | None = None,
    earlier: Snapshot | None = None,
) -> None:
    """Write each track's cluster into `folder`. A large index starts from the clusters of an `earlier` state.

    The tracks' `vectors` and the `threshold` are the identity channel's. `people` is for the methods that must be told
    how many there are.
    """
    tracks = face_tracks(index)

    def crops() -> Array:
        return np.array([decode_jpeg(file) for file in tracks.crops(range(len(tracks)))])

    groups = None
    is_new = None
    if earlier is not None and len(tracks) > FEW_TRACKS:
        groups = _carried_over(earlier, index)
        is_new = groups < 0
        groups[is_new] = groups.max() + 1 + np.arange(is_new.sum())
    problem = Problem(unit(vectors), tracks.together, threshold, crops, groups, people, is_new, tracks.best_quality)
    labels = load_clusterer(method)(problem)
    # The other methods stay as published, and the classical vectors are too weak to judge a single track by.
    if method == "c1c" and tracks.channel == LEARNED_IDENTITY:
        labels = without_strangers(labels, vectors, tracks.best_quality, threshold, judged=is_new)
    save_table(folder, "tracks", {"cluster": labels})


def _carried_over(earlier: Snapshot, now: Snapshot) -> Array:
    """Each track's earlier cluster, or -1 if its part is new."""
    before = _tracks_by_part(earlier)
    after = _tracks_by_part(now)
    groups = np.full(len(face_tracks(now)), -1)
    for part in before.keys() & after.keys():
        groups[after[part]] = face_tracks(earlier).clusters[before[part]]
    return groups


def _tracks_by_part(index: Snapshot) -> dict[str, slice]:
    parts = index.stored(EXTRACTOR).parts
    edges = np.searchsorted(face_tracks(index).tracks["part"], np.arange(len(parts) + 1))
    return {part: slice(edges[segment], edges[segment + 1]) for segment, part in enumerate(parts) if part}
