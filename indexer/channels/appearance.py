"""DINOv2's two channels: one vector for a whole view, and an inverted file of its patches."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, first_of_each, unit
from shotseek.features.codes import fixed_rotation, sign_bits
from shotseek.features.dinov2 import DIMENSIONS
from shotseek.indexer.channels import inverted
from shotseek.indexer.channels.channel import Channel, Matches, Scale
from shotseek.indexer.channels.stored.vectors import vectors_in
from shotseek.indexer.channels.stored.views import MOST_PATCHES, patch_places, patches_in
from shotseek.indexer.channels.vocabulary import learn_vocabulary
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.parts import Table, length

FEW_VIEWS = 30  # with about this many, the mean and spread of a collection begin to be trusted
DAMPING = 5  # mean eigenvalues: only the few directions that all of a collection's views share are turned down
PATCH_DIMENSIONS, PATCH_BITS = 192, 256
PATCH_WHITENING = 0.3  # 0.5 would make all directions count alike, and the weak ones hold the noise of storage
SAMPLED_PATCHES = 200_000
MOST_RECALLED = 130  # patches; neighbouring ones say much the same
NEIGHBOURS, PROBES = 100, 40
MARGIN_UNIT = 10  # bits


class WholeView(Channel):
    scale = Scale.ABSOLUTE

    def sample_size(self, total: int) -> int:
        return 2000

    def train(self, sample: Table, total: int) -> Table:
        vectors = vectors_in(sample, "whole")
        mean = vectors.sum(0) / (len(vectors) + FEW_VIEWS)
        energy, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean))
        floor = DAMPING * energy.mean() * (1 + DIMENSIONS / len(vectors)) + 1e-6
        return {"mean": mean, "projection": axes / np.sqrt(energy.clip(0) + floor)}

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:
        owners, vectors = zip(*((table["owner"], self._vectors(table, learned)) for table in rows), strict=True)
        save_table(folder, self.name, {"owner": np.concatenate(owners), "vector": np.concatenate(vectors)})

    def match(self, query: Table, index: Snapshot) -> Matches:
        scores = np.full(length(index.catalogue.keyframes), np.nan)
        vector = self._vectors(query, index.learned[self.name])[0]
        for shard, first in zip(index.tables, index.catalogue.offsets("keyframes"), strict=False):
            scores[first + shard[self.name]["owner"]] = shard[self.name]["vector"] @ vector
        return Matches(scores)

    def recall(self, index: Snapshot, keyframe: int, box: Array | None) -> Table:
        return index.rows_of(self.descriptor, index.catalogue.view_of(keyframe))

    def stored(self, index: Snapshot, views: Sequence[int]) -> Array:
        """(views, d), at length 1."""
        firsts = index.catalogue.offsets("keyframes")
        shards = np.searchsorted(firsts, views, "right") - 1
        tables = (index.tables[shard][self.name] for shard in shards)
        rows = zip(tables, np.array(views) - firsts[shards], strict=True)
        return np.array([table["vector"][table["owner"].searchsorted(view)] for table, view in rows])

    @staticmethod
    def _vectors(rows: Table, learned: Table) -> Array:
        return unit((vectors_in(rows, "whole") - learned["mean"]) @ learned["projection"])


class Patches(Channel):
    """Each of the example's patches votes for the views that hold its nearest neighbours."""

    scale = Scale.ABSOLUTE

    def sample_size(self, total: int) -> int:
        return max(200, inverted.list_count(total * MOST_PATCHES) // 8)

    def train(self, sample: Table, total: int) -> Table:
        step = max(min(3, length(sample) // 100), length(sample) * MOST_PATCHES // SAMPLED_PATCHES, 1)
        patches = np.concatenate([patches_in(sample, row)[row % step :: step] for row in range(length(sample))])
        mean = patches.mean(0)
        patches -= mean
        energy, axes = np.linalg.eigh(patches.T @ patches)
        energy, axes = energy[-PATCH_DIMENSIONS:].clip(energy.mean() / 10 + 1e-6), axes[:, -PATCH_DIMENSIONS:]
        projection = axes / energy**PATCH_WHITENING @ fixed_rotation(PATCH_BITS)[:PATCH_DIMENSIONS]
        vocabulary = learn_vocabulary(sign_bits(patches @ projection), inverted.list_count(total * MOST_PATCHES))
        return vocabulary | {"mean": mean, "projection": projection}

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:
        def entries() -> Iterator[tuple[Array, Array, Array]]:
            for table in rows:
                codes = [sign_bits(_projected(patches_in(table, row), learned)) for row in range(length(table))]
                places = np.concatenate([patch_places(grid) for grid in table["grid"]])
                packed = (places * 256).astype(np.uint8).view("<u2")[:, 0]
                yield np.concatenate(codes), np.repeat(table["owner"], list(map(len, codes))), packed

        inverted.build(folder, self.name, learned, entries())

    def match(self, query: Table, index: Snapshot) -> Matches:
        keyframes = index.catalogue.keyframes
        asked = _projected(query["patches"], index.learned[self.name])
        count = int(np.clip(keyframes["view"].sum(), NEIGHBOURS // 4, NEIGHBOURS) * inverted.reach(index))
        near = inverted.search(index, self.name, asked, count, PROBES)
        weights = (near.margin / MARGIN_UNIT) ** 2
        patch, rank = np.nonzero(weights)
        best = first_of_each(near.keyframe[patch, rank] * len(asked) + patch)  # one vote a view
        voted, votes, places = (values[patch[best], rank[best]] for values in (near.keyframe, weights, near.payload))
        scores = np.sqrt(np.bincount(voted, votes, length(keyframes)) / len(asked))
        views, boxes = _boxes_of_votes(voted, places, votes, keyframes["size"])
        return Matches(np.where(keyframes["view"], scores, np.nan), dict(zip(views.tolist(), boxes, strict=True)))

    def recall(self, index: Snapshot, keyframe: int, box: Array | None) -> Table:
        view = index.catalogue.view_of(keyframe)
        rows, size = index.rows_of(self.descriptor, view), index.catalogue.keyframes["size"][view]
        places = patch_places(rows["grid"][0]) * size / size.max()
        inside = slice(None) if box is None else ((places >= box[:2]) & (places <= box[:2] + box[2:])).all(1)
        patches = patches_in(rows, 0)[inside]
        return {"patches": patches[:: len(patches) // MOST_RECALLED + 1]}


def _projected(patches: Array, learned: Table) -> Array:
    return np.asarray((patches - learned["mean"]) @ learned["projection"])


def _boxes_of_votes(voted: Array, packed: Array, votes: Array, sizes: Array) -> tuple[Array, Array]:
    """The views with votes, and for each the box with the centre and spread of its voted patches."""
    views, slots = np.unique(voted, return_inverse=True)
    places = np.column_stack([packed & 255, packed >> 8]) / 256 * sizes[voted] / sizes[voted].max(1, keepdims=True)
    weights = votes.astype(float) ** 2
    total, first, second = (
        np.column_stack([np.bincount(slots, weights * axis**power) for axis in places.T]) for power in range(3)
    )
    centres = first / total
    sides = np.sqrt(12 * (second / total - centres**2) + 1 / MOST_PATCHES)  # a uniform spread's, and at least a patch
    return views, np.hstack([centres - sides / 2, sides])
