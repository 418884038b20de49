"""The `patches` channel's answers about a few views, whose patches are read whole and compared with their colours."""

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.evidence.channel import Matches, SearchContext
from shotseek.indexer.evidence.queries import Nearby, Shortlist
from shotseek.indexer.extractors.appearance.descriptors import (
    EXTRACTOR,
    TABLE,
    describe_example,
    patches_in,
    patches_within,
    projected,
)
from shotseek.indexer.extractors.appearance.reranking import (
    ColouredPatches,
    coloured_similarities,
    patch_colours,
    reranked,
)
from shotseek.indexer.reading.snapshot import Learned, Snapshot

FEWEST_PATCHES = 6
"""With fewer in a seed's box, anything matches."""


def rerank(query: Shortlist, learned: Learned, context: SearchContext) -> Matches:
    catalogue = context.index.catalogue
    views = np.array([catalogue.view_of(keyframe) for keyframe in query.keyframes.tolist()])
    stored, edges, _ = _read_views(views, learned, context.index)
    examples = query.pictures.described(describe_example, context.models)
    wanted = ColouredPatches(
        unit(projected(np.concatenate([example.patches for example in examples]), learned)),
        np.concatenate([example.colours for example in examples]),
    )
    scores = reranked(wanted, stored, edges, query.seeds)
    # The least of the shortlist gains nothing, like all shots outside it.
    by_shot = np.zeros(catalogue.shot_count)
    by_shot[query.shots] = scores - scores.min()
    return Matches(catalogue.shot_units, by_shot)


def look_nearby(query: Nearby, learned: Learned, index: Snapshot) -> list[Matches]:
    """A view's score is the mean similarity of the better half of the seed's patches, since the rest may be hidden.

    It gives no boxes. The matched patches spread over everyone in the picture.
    """
    catalogue = index.catalogue
    sizes = catalogue.keyframes["size"]
    seed_view = catalogue.view_of(query.seed.keyframe)
    stored, edges, grids = _read_views(np.r_[seed_view, query.views], learned, index)
    is_inside = patches_within(np.asarray(query.seed.box), grids[0], sizes[seed_view])
    is_inside &= ~patches_within(query.ignored, grids[0], sizes[seed_view])
    if is_inside.sum() < FEWEST_PATCHES:
        return []
    similarities = coloured_similarities(stored.take(np.flatnonzero(is_inside)), stored)
    scores = np.full(len(sizes), np.nan)
    best = np.maximum.reduceat(similarities, edges[1:-1], axis=1)
    scores[query.views] = np.sort(best, axis=0)[len(best) // 2 :].mean(0)
    return [Matches(catalogue.keyframe_units, scores)]


def _read_views(views: Array, learned: Learned, index: Snapshot) -> tuple[ColouredPatches, Array, Array]:
    """All of these views' patches, the edges between the views among them, and each view's grid."""
    rows = index.stored(EXTRACTOR).row_of_each(TABLE, index.catalogue.keyframes, views)
    thumbnails = map(decode_jpeg, index.thumbnails(views))
    colours = [patch_colours(thumbnail, grid) for thumbnail, grid in zip(thumbnails, rows["grid"], strict=True)]
    # A view at a time, each step stays within the processor's cache.
    vectors = [unit(projected(patches_in(rows, row), learned)) for row in range(len(views))]
    stored = ColouredPatches(np.concatenate(vectors), np.concatenate(colours))
    return stored, np.cumsum([0, *map(len, colours)]), rows["grid"]
