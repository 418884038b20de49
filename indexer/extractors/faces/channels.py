"""The channels of faces. An identity channel gives each face one vector, with what varies within tracks taken out."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.faces.blank import blank_directions, without
from shotseek.features.faces.variability import compensate, learn_compensation, within_tracks
from shotseek.features.models.catalogue import SFACE
from shotseek.indexer.clustering.problem import weighted_sums
from shotseek.indexer.evidence.channel import Channel, IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.evidence.exhaustive import compare_with_all
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Faces, NamedPerson
from shotseek.indexer.extractors.faces.clusters import cluster_tracks
from shotseek.indexer.extractors.faces.descriptors import TEXTURE, describe_texture, embed_example, face_rows
from shotseek.indexer.extractors.faces.scoring import PersonSearch
from shotseek.indexer.people.tracks import EXTRACTOR, face_tracks, gather_tracks
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.reading.stored import StoredRows
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import Table

SAMPLED_FACES = 3000


@dataclass(frozen=True, kw_only=True, eq=False)
class Identity(IndexedChannel[Faces | NamedPerson]):
    """Its files in each shard hold the tracks too, and its summary is their clusters."""

    threshold: float
    """The similarity above which two faces are taken for one person."""
    blind_rounds: ClassVar[tuple[int, ...]] = ()
    """How many first hits are taken for the person in each round of expansion, however weak they are."""
    accepts = (Faces, NamedPerson)
    scale = Scale.ABSOLUTE
    summarises = True

    @abstractmethod
    def vectors(self, rows: Table, learned: Learned) -> Array:
        """(n, d) at length 1."""

    @abstractmethod
    def describe(self, query: Faces, models: LoadedModels) -> list[Table]:
        """A row like the stored ones for each example."""

    def identifying(self, vectors: Array, index: Snapshot) -> Array:
        """The part of each of this channel's vectors that says who the face is. It is short for a poor face."""
        return vectors

    def cluster(
        self, index: Snapshot, folder: Path, method: str, people: int | None = None, earlier: Snapshot | None = None
    ) -> None:
        """Write the clusters of all tracks into `folder`."""
        vectors = self.identifying(face_tracks(index).vectors, index)
        cluster_tracks(index, vectors, self.threshold, folder, method=method, people=people, earlier=earlier)

    def rows(self, stored: StoredRows) -> Iterator[Table]:
        return face_rows(stored, self.table)

    def sample_size(self, total: int) -> int:
        return SAMPLED_FACES

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        stored = shard.stored(EXTRACTOR)
        tables = gather_tracks(stored, shard.shots_of_takes())
        for name, table in tables.items():
            save_table(folder, name, table)
        faces = tables["faces"]
        if learned is None or not len(faces["track"]):
            return
        vectors = np.concatenate([self.vectors(rows, learned) for rows in self.rows(stored)])
        sums = weighted_sums(vectors, faces["track"], faces["quality"] + 1e-6)
        save_table(folder, self.name, {"face": vectors, "track": unit(sums)})

    def summarise(self, index: Snapshot, earlier: Snapshot | None, folder: Path) -> None:
        self.cluster(index, folder, "c1c", earlier=earlier)

    def score(self, query: Faces | NamedPerson, context: SearchContext) -> list[Matches]:
        identifying = partial(self.identifying, index=context.index)
        search = PersonSearch(context, identifying, self.threshold, self.confident_from, self.blind_rounds)
        if isinstance(query, NamedPerson):
            return [Matches(context.cast.tracks.units, search.by_person(context.cast.person(query.label)))]
        learned = context.index.files(self.name).learned
        if learned is None:
            return []
        examples = np.vstack([self.vectors(rows, learned) for rows in self.describe(query, context.models)])
        is_hidden = context.cast.is_hidden[context.cast.tracks.faces["track"]]
        return [Matches(context.cast.tracks.units, np.where(is_hidden, np.nan, search.by_examples(examples)))]


@dataclass(frozen=True, kw_only=True, eq=False)
class LearnedIdentity(Identity):
    face_model: str

    def train(self, sample: Table, total: int) -> Learned:
        """Damp the directions in which one track's embeddings differ: pose, light and blur."""
        within = within_tracks(vectors_in(sample, "vector"), sample["track"])
        energy, axes = np.linalg.eigh(within.T @ within)
        floor = max(energy.mean(), 1.0)  # with few tracks to learn from, little is changed
        return Learned({"projection": (axes / np.sqrt(energy.clip(0) + floor)).astype(np.float32)})

    def vectors(self, rows: Table, learned: Learned) -> Array:
        return unit(vectors_in(rows, "vector") @ learned["projection"])

    def identifying(self, vectors: Array, index: Snapshot) -> Array:
        learned = index.files(self.name).learned
        if learned is None or self.face_model != SFACE.name:
            return vectors
        return without(vectors, blank_directions() @ learned["projection"])

    def describe(self, query: Faces, models: LoadedModels) -> list[Table]:
        return query.described(embed_example, models, self.face_model)


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassicalIdentity(Identity):
    """The facial points, face LBP and, where DINOv2 is at hand, the figure: each compensated, side by side."""

    figure: bool
    blind_rounds = (3, 6)  # these vectors seldom pass the threshold, and so leave most tracks unclustered
    column_weights: ClassVar = {"points": 1, "lbp": 2, "figure": 4}

    def train(self, sample: Table, total: int) -> Learned:
        learned = Learned({})
        for column in filter(sample.__contains__, self.column_weights):
            compensation = learn_compensation(vectors_in(sample, column), sample["track"])
            learned.update({f"{column}-{name}": values for name, values in compensation.items()})
        return learned

    def vectors(self, rows: Table, learned: Learned) -> Array:
        pieces = []
        for column in filter(rows.__contains__, self.column_weights):
            compensation = {name.removeprefix(f"{column}-"): values for name, values in learned.items()}
            pieces.append(compensate(compensation, vectors_in(rows, column)) * self.column_weights[column] ** 0.5)
        return unit(np.hstack(pieces))

    def describe(self, query: Faces, models: LoadedModels) -> list[Table]:
        return query.described(describe_texture, models, self.figure)


@dataclass(frozen=True, kw_only=True, eq=False)
class FaceDistance(Channel[Faces]):
    """One classical descriptor as it is, compared with every stored face's."""

    column: str
    accepts = (Faces,)

    def score(self, query: Faces, context: SearchContext) -> list[Matches]:
        examples = query.described(describe_texture, context.models, False)
        stored = face_rows(context.index.stored(EXTRACTOR), TEXTURE)
        return compare_with_all(examples, stored, self.column, context.cast.tracks.units, context.norm)
