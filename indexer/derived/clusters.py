"""Grouping the index's face tracks into people."""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.channels.table import identity_channel
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.clustering.table import load_clusterer
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.folders import new_folder, save_table
from shotseek.indexer.storage.parts import length

FEW_TRACKS = 10_000  # so few are clustered afresh in a second or two, and the order of their arrival leaves no trace


def cluster_tracks(
    snapshot: Snapshot, method: str = "c1c", people: int | None = None, earlier: Snapshot | None = None
) -> str:
    """Cluster, starting from an earlier state's clusters if the index is large. Returns the new folder's name."""
    catalogue, channel = snapshot.catalogue, identity_channel(snapshot.manifest.settings)

    def crops() -> Array:
        return np.array([decode_jpeg(file) for file in snapshot.crops(range(length(catalogue.tracks)))])

    groups = fresh = None
    if earlier is not None and length(catalogue.tracks) > FEW_TRACKS:
        groups = _carried_over(earlier, snapshot)
        fresh = groups < 0
        groups[fresh] = groups.max() + 1 + np.arange(fresh.sum())
    vectors, quality = channel.track_vectors(snapshot), catalogue.faces["quality"][catalogue.best_faces]
    labels = load_clusterer(method)(
        Problem(vectors, catalogue.together, channel.threshold, crops, groups, people, fresh, quality)
    )
    with new_folder(snapshot.store, "clusters") as folder:
        save_table(folder, "tracks", {"cluster": labels})
    return folder.name


def _carried_over(earlier: Snapshot, now: Snapshot) -> Array:
    """Each track's earlier cluster, or -1 if its part is new."""
    before, after = _tracks_by_part(earlier), _tracks_by_part(now)
    groups = np.full(length(now.catalogue.tracks), -1)
    for part in before.keys() & after.keys():
        groups[after[part]] = earlier.clusters[before[part]]
    return groups


def _tracks_by_part(snapshot: Snapshot) -> dict[str, slice]:
    edges = np.searchsorted(snapshot.catalogue.tracks["part"], np.arange(len(snapshot.parts) + 1))
    return {part: slice(edges[number], edges[number + 1]) for number, part in enumerate(snapshot.parts)}
