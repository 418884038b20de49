"""From a channel's (examples, shots) scores to one score a shot, on a scale that channels share.

NaN is no evidence. `weights` gives each example's weight, and sums to 1.
"""

from typing import Any

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.evidence.channel import Channel, Scale

CHANCE_RANK = 30
"""The verified score of the shot of this rank stands for chance on this query."""
CHANCE_SHARE = 0.025
"""In a large index a target may well be in more shots than that, so the rank is at least this share of them."""
DEEPEST_CHANCE = 0.9
"""Only so many shots are verified at all, and the rank stays within this share of those."""
FEW_SHOTS = 30
"""With fewer, the median shot says little about what is usual."""
SOFTNESS = 2.0
"""The sigmoid's width, in units of evidence. A steeper one flattens the top of the ranking."""


def calibrated(channel: Channel[Any], scores: Array, weights: Array) -> Array:
    """From -1 to 1: a centred sigmoid of the evidence. A channel that has found nothing stays near 0."""
    if channel.averages_examples:
        pooled = _total(scores * weights[:, None])
    else:  # the root mean square leans to the best example
        pooled = np.sqrt(_total(scores.clip(0) ** 2 * weights[:, None]))
    known = pooled[~np.isnan(pooled)]
    if not len(known):
        return np.zeros(len(pooled))
    normalised = 2 * sigmoid(_evidence(channel.scale, pooled, known) / SOFTNESS) - 1
    below_all = min(0, np.nanmin(normalised)) - 1e-6
    return np.where(np.isnan(normalised), below_all, normalised)


def sigmoid_of_z(_channel: Channel[Any], scores: Array, _weights: Array) -> Array:
    """NII System 1's: the best example's z-score through a sigmoid, and 0 for a shot without a face."""
    best = np.fmax.reduce(scores, axis=0)
    known = best[~np.isnan(best)]
    if not len(known):
        return np.zeros(len(best))
    return np.nan_to_num(sigmoid((best - known.mean()) / max(known.std(), 1e-9)))


def summed(_channel: Channel[Any], scores: Array, _weights: Array) -> Array:
    """NII System 2's: the sum over the examples, as it is."""
    total = _total(scores)
    return np.where(np.isnan(total), min(0, np.nan_to_num(total).min()), total)


def _evidence(scale: Scale, scores: Array, known: Array) -> Array:
    """How far each score stands above what is usual on this query. `known` has those that are not NaN."""
    if scale is Scale.VERIFIED:
        depth = min(CHANCE_SHARE * len(known), DEEPEST_CHANCE * np.count_nonzero(known))
        rank = min(max(CHANCE_RANK, int(depth)), len(known))
        chance = np.partition(known, -rank)[-rank]
        return np.asarray(np.log1p((scores - chance).clip(0) / (chance + 1)))
    if scale is Scale.ABSOLUTE:
        return np.asarray(scores - np.median(known) * len(known) / (len(known) + FEW_SHOTS))
    usual, high = np.quantile(known, [0.5, 0.9])
    deviations = (scores - usual) / max(high - usual, 1e-9)
    return np.asarray(np.sign(deviations) * np.log1p(abs(deviations)))


def _total(scores: Array) -> Array:
    return np.where(np.isnan(scores).all(0), np.nan, np.nansum(scores, axis=0))


def sigmoid(values: Array) -> Array:
    """The logistic function, in a form that cannot overflow."""
    return np.asarray((1 + np.tanh(values / 2)) / 2)
