"""A closer look at the best shots: every patch of the examples against every patch of theirs, in shape and in colour.

DINOv2 is trained to overlook colour, which is much of what tells two characters or two packs apart. The colours come
from the thumbnails, so nothing more is stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, best_first

COLOUR_WEIGHT = 0.6
"""The share of two patches' similarity that they lose if their colours are far apart."""
COLOUR_SPREAD = np.array([35, 14, 14], np.float32)
"""How far L, a and b may differ, in OpenCV's 8-bit Lab, before that begins to count. Light changes L the most."""
SEEDS = 6
"""So many of the best views, at most, lend their matched patches as further examples."""
SEED_PATCHES = 30
SEED_WEIGHT = 1.5
"""Of all seeds together, against the examples."""


@dataclass(frozen=True)
class ColouredPatches:
    vectors: Array
    """(n, d), at length 1."""
    colours: Array
    """(n, 3), from `patch_colours`."""

    def take(self, rows: Array) -> "ColouredPatches":
        return ColouredPatches(self.vectors[rows], self.colours[rows])


def patch_colours(picture: Array, grid: Sequence[int]) -> Array:
    """(rows × columns, 3): each patch's mean colour, in units of `COLOUR_SPREAD` from mid-grey."""
    rows, columns = map(int, grid)
    means = cv2.resize(picture, (columns, rows), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(means, cv2.COLOR_BGR2Lab).reshape(-1, 3).astype(np.float32)
    return np.asarray((lab - 128) / COLOUR_SPREAD)


def reranked(examples: ColouredPatches, views: ColouredPatches, edges: Array, seeds: int) -> Array:
    """How far each view stands out from the others, from 0. Its patches are those between two of the `edges`."""
    similarities = coloured_similarities(examples, views)
    margins = _margins(similarities, edges)
    scores = _root_mean_square(margins)
    leaders = best_first(scores, min(seeds, SEEDS) + 1)
    leads = scores[leaders[:-1]] - scores[leaders[-1]]
    if not leads.any():
        return scores

    by_seed = []
    for view in leaders[:-1]:
        own = slice(edges[view], edges[view + 1])
        votes = np.bincount(similarities[:, own].argmax(1), margins[:, view])
        matched = own.start + best_first(votes, max(1, min(SEED_PATCHES, int(np.count_nonzero(votes)))))
        like_seed = _root_mean_square(_margins(coloured_similarities(views.take(matched), views), edges))
        like_seed[view] = np.delete(like_seed, view).max()  # its likeness to itself is no evidence
        by_seed.append(like_seed)
    return np.asarray(scores + SEED_WEIGHT * np.average(by_seed, axis=0, weights=np.sqrt(leads)))


def coloured_similarities(first: ColouredPatches, second: ColouredPatches) -> Array:
    """(n, m): cosines, each damped by a Gaussian of the distance between the two colours."""
    factors = first.colours @ second.colours.T
    factors -= (first.colours**2).sum(1, keepdims=True) / 2
    factors -= (second.colours**2).sum(1) / 2
    # These arrays are large, so each step works in place.
    np.exp(factors.clip(-10, out=factors), out=factors)
    factors *= COLOUR_WEIGHT
    factors += 1 - COLOUR_WEIGHT
    factors *= first.vectors @ second.vectors.T
    return np.asarray(factors)


def _margins(similarities: Array, edges: Array) -> Array:
    """(patches, views): how much better each patch's best match in a view is than in the median view."""
    best = np.maximum.reduceat(similarities, edges[:-1], axis=1)
    return np.asarray((best - np.median(best, axis=1, keepdims=True)).clip(0))


def _root_mean_square(margins: Array) -> Array:
    return np.asarray(np.sqrt((margins**2).mean(0)))
