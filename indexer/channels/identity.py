"""Who a face is: one vector a face, with what varies within tracks taken out. Search and clustering both use it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from shotseek.common.arrays import Array, unit
from shotseek.features.faces.variability import compensate, learn_compensation, within_tracks
from shotseek.indexer.channels.channel import Channel, Matches, Scale
from shotseek.indexer.channels.stored.vectors import vectors_in
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.folders import map_table, save_table
from shotseek.indexer.storage.parts import Table

SAMPLE = 3000  # faces


@dataclass(frozen=True)
class Identity(Channel):
    threshold: float
    """The similarity above which two faces are taken for one person."""
    scale = Scale.ABSOLUTE
    blind_rounds: ClassVar[tuple[int, ...]] = ()
    """How many first hits are taken for the person in each round of expansion, however unsure they are."""

    @property
    def seed_likeness(self) -> float:
        """An example is compared with every person of the index, so it takes a little more to say who it is."""
        return 1.1 * self.threshold

    def sample_size(self, total: int) -> int:
        return SAMPLE

    @abstractmethod
    def vectors(self, rows: Table, learned: Table) -> Array:
        """(n, d) at length 1."""

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:
        if pieces := [self.vectors(table, learned) for table in rows]:
            vectors, faces = np.concatenate(pieces), map_table(folder, "faces")
            weights = csr_array((faces["quality"] + 1e-6, (faces["track"], np.arange(len(vectors)))))
            save_table(folder, self.name, {"face": vectors, "track": unit(weights @ vectors)})

    def match(self, query: Table, index: Snapshot) -> Matches:
        return Matches(self.similarities(self.vectors(query, index.learned[self.name])[0], index))

    def similarities(self, vector: Array, index: Snapshot) -> Array:
        return np.concatenate([shard[self.name]["face"] @ vector for shard in index.tables if self.name in shard])

    def track_vectors(self, index: Snapshot) -> Array:
        """(tracks, d): the mean of each track's faces, weighted by their quality, at length 1."""
        means = [shard[self.name]["track"] for shard in index.tables if self.name in shard]
        return np.concatenate(means) if means else np.empty((0, 1), np.float32)


class LearnedIdentity(Identity):
    def train(self, sample: Table, total: int) -> Table:
        """Damp the directions in which one track's embeddings differ: pose, light and blur."""
        within = within_tracks(vectors_in(sample, "vector"), sample["track"])
        energy, axes = np.linalg.eigh(within.T @ within)
        floor = max(energy.mean(), 1.0)  # with few tracks to learn from, little is changed
        return {"projection": (axes / np.sqrt(energy.clip(0) + floor)).astype(np.float32)}

    def vectors(self, rows: Table, learned: Table) -> Array:
        return unit(vectors_in(rows, "vector") @ learned["projection"])


class ClassicalIdentity(Identity):
    """The facial points, face LBP and, where DINOv2 is at hand, the figure: each compensated, side by side."""

    blind_rounds = (3, 6)  # these vectors are seldom sure, and so leave most tracks unclustered
    columns: ClassVar = {"points": 1, "lbp": 2, "figure": 4}
    """Each one's weight in the similarity."""

    def train(self, sample: Table, total: int) -> Table:
        return {
            f"{column}-{name}": values
            for column in self.columns
            if column in sample
            for name, values in learn_compensation(vectors_in(sample, column), sample["track"]).items()
        }

    def vectors(self, rows: Table, learned: Table) -> Array:
        pieces = []
        for column in filter(rows.__contains__, self.columns):
            own = {name.removeprefix(f"{column}-"): values for name, values in learned.items()}
            pieces.append(compensate(own, vectors_in(rows, column)) * self.columns[column] ** 0.5)
        return unit(np.hstack(pieces))
