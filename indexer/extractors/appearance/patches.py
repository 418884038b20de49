"""The `patches` channel: each of the example's patches votes for the views that hold its nearest neighbours."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, first_of_each
from shotseek.features.codes import fixed_rotation, sign_bits
from shotseek.indexer.evidence import inverted
from shotseek.indexer.evidence.channel import IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.queries import Nearby, Pictures, Seed, Shortlist
from shotseek.indexer.evidence.vocabulary import learn_vocabulary
from shotseek.indexer.extractors.appearance.closer_look import look_nearby, rerank
from shotseek.indexer.extractors.appearance.descriptors import (
    EXTRACTOR,
    MOST_PATCHES,
    TABLE,
    describe_example,
    patch_places,
    patches_in,
    patches_within,
    projected,
)
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.storage.tables import Table, length

KEPT_DIMENSIONS = 192
"""The strongest directions of a collection's patches."""
CODE_BITS = 256
WHITENING = 0.3
"""Each direction is divided by this power of its energy. At 0.5 all would count alike, but the weak ones are noise."""
SAMPLED_PATCHES = 200_000
"""At most so many are learned from."""
MOST_SEED_PATCHES = 130
"""Of a first hit. Neighbouring patches say much the same."""
NEIGHBOURS = 100
"""For each patch, in an index of that many views or more."""
PROBES = 40
MARGIN_UNIT = 10
"""The margin, in bits, of a neighbour whose vote is 1."""
PLACE_STEPS = 256
"""A patch's x and y are kept in a byte each."""


class Patches(IndexedChannel[Pictures | Seed | Shortlist | Nearby]):
    accepts = (Pictures, Seed, Shortlist, Nearby)
    scale = Scale.ABSOLUTE
    averages_examples = False

    def sample_size(self, total: int) -> int:
        return max(200, inverted.list_count(total * MOST_PATCHES) // 8)

    def train(self, sample: Table, total: int) -> Learned:
        views = length(sample)
        # Where there are views enough, every third patch will do. Each view starts at another.
        step = max(min(3, views // 100), views * MOST_PATCHES // SAMPLED_PATCHES, 1)
        patches = np.concatenate([patches_in(sample, view)[view % step :: step] for view in range(views)])
        mean = patches.mean(0)
        patches -= mean
        energy, axes = np.linalg.eigh(patches.T @ patches)
        kept_energy = energy[-KEPT_DIMENSIONS:].clip(energy.mean() / 10 + 1e-6)
        whitening = axes[:, -KEPT_DIMENSIONS:] / kept_energy**WHITENING
        projection = whitening @ fixed_rotation(CODE_BITS)[:KEPT_DIMENSIONS]
        vocabulary = learn_vocabulary(sign_bits(patches @ projection), inverted.list_count(total * MOST_PATCHES))
        return Learned({**vocabulary, "mean": mean, "projection": projection})

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if learned is not None:
            inverted.build(folder, self.name, learned, _entries(self.rows(shard.stored(EXTRACTOR)), learned))

    def score(self, query: Pictures | Seed | Shortlist | Nearby, context: SearchContext) -> list[Matches]:
        learned = context.index.files(self.name).learned
        if learned is None:
            return []
        if isinstance(query, Shortlist):
            return [rerank(query, _unrotated(learned), context)]
        if isinstance(query, Nearby):
            return look_nearby(query, _unrotated(learned), context.index)
        if isinstance(query, Seed):
            examples = _seed_patches(query, context.index)
        else:
            examples = [example.patches for example in query.described(describe_example, context.models)]
        return [self._votes(projected(patches, learned), context.index) for patches in examples]

    def _votes(self, queries: Array, index: Snapshot) -> Matches:
        keyframes = index.catalogue.keyframes
        count = int(np.clip(keyframes["view"].sum(), NEIGHBOURS // 4, NEIGHBOURS) * inverted.reach(index))
        near = inverted.search(index, self.name, queries, count, PROBES)
        weights = (near.margin / MARGIN_UNIT) ** 2
        patch, rank = np.nonzero(weights)
        # A patch votes once for a view, with its nearest neighbour there.
        nearest = first_of_each(near.keyframe[patch, rank] * len(queries) + patch)
        chosen = patch[nearest], rank[nearest]
        voted = near.keyframe[chosen]
        scores = np.sqrt(np.bincount(voted, weights[chosen], length(keyframes)) / len(queries))
        boxes = _boxes_of_votes(voted, near.payload[chosen], weights[chosen], keyframes["size"])
        return Matches(index.catalogue.keyframe_units, np.where(keyframes["view"], scores, np.nan), boxes)


def _unrotated(learned: Learned) -> Learned:
    """The projection without its last step, which only spreads it over the bits of a code. Cosines are the same."""
    projection = learned["projection"] @ fixed_rotation(CODE_BITS)[:KEPT_DIMENSIONS].T
    return Learned({"mean": learned["mean"], "projection": projection.astype(np.float32)})


def _entries(tables: Iterator[Table], learned: Learned) -> Iterator[tuple[Array, Array, Array]]:
    """For the inverted file: each patch's code, its view, and its place as the payload."""
    for rows in tables:
        codes = [sign_bits(projected(patches_in(rows, row), learned)) for row in range(length(rows))]
        places = np.concatenate([patch_places(grid) for grid in rows["grid"]])
        payloads = (places * PLACE_STEPS).astype(np.uint8).view("<u2")[:, 0]
        yield np.concatenate(codes), np.repeat(rows["owner"], list(map(len, codes))), payloads


def _seed_patches(seed: Seed, index: Snapshot) -> list[Array]:
    """The stored patches in a seed's box, as the one example. None if there are none."""
    view = index.catalogue.view_of(seed.keyframe)
    rows = index.rows_of_keyframe(EXTRACTOR, TABLE, view)
    if not length(rows):
        return []
    patches = patches_in(rows, 0)
    if seed.box is not None:
        patches = patches[patches_within(seed.box, rows["grid"][0], index.catalogue.keyframes["size"][view])]
    return [patches[:: len(patches) // MOST_SEED_PATCHES + 1]] if len(patches) else []


def _boxes_of_votes(voted: Array, payloads: Array, votes: Array, sizes: Array) -> dict[int, Array]:
    """For each view with votes, the box that has the centre and spread of its voted patches."""
    views, slots = np.unique(voted, return_inverse=True)
    shares_of_sides = np.column_stack([payloads & 255, payloads >> 8]) / PLACE_STEPS
    places = shares_of_sides * sizes[voted] / sizes[voted].max(1, keepdims=True)
    weights = votes.astype(float) ** 2

    def weighted_sum(values: Array) -> Array:
        return np.column_stack([np.bincount(slots, weights * axis) for axis in values.T])

    total = np.bincount(slots, weights)[:, None]
    centres = weighted_sum(places) / total
    variances = weighted_sum(places**2) / total - centres**2
    # A uniform spread over a side s has the variance s² / 12. The box is at least a patch.
    sides = np.sqrt(12 * variances + 1 / MOST_PATCHES)
    return dict(zip(views.tolist(), np.hstack([centres - sides / 2, sides]), strict=True))
