"""The `sift` channel: the example's features find their nearest neighbours, and geometry checks them."""

from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, Picture, best_first, first_of_each, ordinals
from shotseek.features.likeness import Likeness
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.evidence import inverted
from shotseek.indexer.evidence.channel import IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.queries import Pictures, Seed
from shotseek.indexer.evidence.vocabulary import POINTS_A_WORD, learn_vocabulary
from shotseek.indexer.extractors.sift.descriptors import EXTRACTOR, GEOMETRY, unpack_geometry
from shotseek.indexer.extractors.sift.geometry import Pairs, further_instances, verify
from shotseek.indexer.extractors.sift.queries import LocalQuery, query_from_example, query_from_keyframe
from shotseek.indexer.reading.snapshot import Learned
from shotseek.indexer.storage.tables import Table

NEIGHBOURS = 50
"""For each of the example's features, in a small index."""
PROBES = 48
MARGIN_UNIT = 4
"""The margin, in bits, of a match whose weight is 1."""
LEAST_MARGIN = 0.5
"""Bits. A neighbour with less is no match."""
VERIFIED = 200
"""So many keyframes, those with the most votes, are checked by geometry in a small index."""
MATCHES = 160
"""The strongest so many of each keyframe take part."""
COMPARED = 20
"""The thumbnails of so many keyframes, the best verified, are compared with the example."""
WORTH_COMPARING = 6.0
"""In a thorough search, so are all that have this score."""
AS_ALIKE = 0.6
"""Another placing is an instance too if its pixels give at least this share of the best one's factor."""


class LocalMatch(IndexedChannel[Pictures | Seed]):
    accepts = (Pictures, Seed)
    scale = Scale.VERIFIED
    averages_examples = False

    def sample_size(self, total: int) -> int:
        return inverted.list_count(total) * POINTS_A_WORD

    def train(self, sample: Table, total: int) -> Learned:
        return learn_vocabulary(sample["code"], inverted.list_count(total))

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if learned is not None:
            entries = ((rows["code"], rows["owner"], rows[GEOMETRY]) for rows in self.rows(shard.stored(EXTRACTOR)))
            inverted.build(folder, self.name, learned, entries)

    def score(self, query: Pictures | Seed, context: SearchContext) -> list[Matches]:
        if isinstance(query, Seed):
            examples = list(filter(None, [query_from_keyframe(query, context.index)]))
        else:
            examples = query.described(query_from_example)
        return [self._match(example, context) for example in examples]

    def _match(self, query: LocalQuery, context: SearchContext) -> Matches:
        index = context.index
        units = index.catalogue.keyframe_units
        scores = np.zeros(len(units))
        if index.files(self.name).learned is None or not len(query.values):
            return Matches(units, scores)
        reach = inverted.reach(index)
        near = inverted.search(index, self.name, query.values, int(NEIGHBOURS * reach), PROBES)
        keyframes, pairs = _candidates(near, query, int(VERIFIED * reach))
        if not len(keyframes):
            return Matches(units, scores)
        scores[keyframes], maps = verify(pairs)
        others = {}
        if query.likeness is not None:
            worth_comparing = int((scores >= WORTH_COMPARING).sum()) if context.thorough else 0
            best = np.argsort(-scores[keyframes])[: max(COMPARED, worth_comparing)]
            placings = [[(scores[keyframes[at]], maps[at])] for at in best]
            further = further_instances(pairs.take(best), scores[keyframes[best]], maps[best], query.extent)
            for row, score, placing in further:
                placings[row].append((score, placing))
            for at, found, thumbnail in zip(best, placings, index.thumbnails(keyframes[best]), strict=True):
                own_scores, instances = _by_likeness(found, query.likeness, decode_jpeg(thumbnail))
                scores[keyframes[at]] = own_scores[0]
                maps[at] = instances[0]
                if len(instances) > 1:
                    other_boxes = _boxes(instances[1:], query.extent)
                    others[int(keyframes[at])] = list(zip(other_boxes, own_scores[1:].tolist(), strict=True))
        boxes = dict(zip(keyframes.tolist(), _boxes(maps, query.extent), strict=True))
        return Matches(units, scores, boxes, further=others)


def _by_likeness(placings: list[tuple[float, Array]], likeness: Likeness, picture: Picture) -> tuple[Array, Array]:
    """The scores and maps of a keyframe's best placing, once their pixels are compared, and of those as alike.

    On a shelf, the placing with the most matches is often a larger pack of a sister product.
    """
    maps = np.array([placing for _, placing in placings])
    factors = np.array([likeness.factor(picture, placing) for placing in maps])
    scores = factors * [score for score, _ in placings]
    order = np.argsort(-scores)
    is_alike = factors[order] >= AS_ALIKE * factors[order[0]]
    return scores[order[is_alike]], maps[order[is_alike]]


def _boxes(maps: Array, extent: Array) -> Array:
    """(n, 4): the upright box around the target's corners, under each of n affine maps."""
    width, height = extent
    corners = maps @ np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    points = np.stack([corners.real, corners.imag], 2)
    return np.hstack([points.min(1), np.ptp(points, axis=1)])


def _candidates(near: inverted.Neighbours, query: LocalQuery, count: int) -> tuple[Array, Pairs]:
    """The `count` keyframes with most votes, and their matches. No feature, on either side, votes twice for one."""
    margins = near.margin.ravel()
    keyframes = near.keyframe.ravel()
    geometries = near.payload.ravel()
    # The matches, strongest first, with each stored feature in only its strongest.
    matches = np.flatnonzero(margins >= LEAST_MARGIN)
    matches = matches[np.argsort(-margins[matches])]
    matches = matches[first_of_each(keyframes[matches] << 32 | geometries[matches])]
    features = matches // near.margin.shape[1]
    weights = (margins[matches] / MARGIN_UNIT) ** 2

    voted, slots = np.unique(keyframes[matches], return_inverse=True)
    voting = first_of_each(slots * len(near.margin) + features)
    chosen = best_first(np.bincount(slots[voting], weights[voting]), count)

    # A table with a row for each chosen keyframe, and a column for each of its matches.
    row_of_slot = np.full(len(voted), -1, np.int16)  # a type that NumPy sorts in linear time
    row_of_slot[chosen] = np.arange(len(chosen))
    order = np.argsort(row_of_slot[slots], kind="stable")
    rows = row_of_slot[slots][order]
    columns = ordinals(slots[order]) - 1
    is_kept = (rows >= 0) & (columns < MATCHES)
    kept = order[is_kept]

    def padded(values: Array, fill: float) -> Array:
        table = np.full((len(chosen), columns[is_kept].max(initial=0) + 1), fill, values.dtype)
        table[rows[is_kept], columns[is_kept]] = values
        return table

    place, shape = unpack_geometry(geometries[matches[kept]])
    pairs = Pairs(
        weight=padded(weights[kept], 0),
        source=padded(query.place[features[kept]].astype(np.complex64), 1),
        target=padded(place.astype(np.complex64), 1),
        turn=padded((shape / query.shape[features[kept]]).astype(np.complex64), 1),
    )
    return voted[chosen], pairs
