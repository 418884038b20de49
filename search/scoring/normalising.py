"""From a channel's (examples, shots) scores to one score a shot, on a scale that channels share.

NaN is no evidence. `says` gives each example's weight, and sums to 1.
"""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.channels.channel import Channel, Scale, Unit

CHANCE_RANK = 30  # the shot whose verified score stands for chance on this query
FEW_SHOTS = 30  # with fewer, the median shot says little about what is usual
SOFTNESS = 2.0  # units of evidence; a steeper sigmoid flattens the top of the ranking


def calibrated(channel: Channel, scores: Array, says: Array) -> Array:
    """From -1 to 1: a centred sigmoid of the evidence. A channel that has found nothing stays near 0."""
    if channel.scale is Scale.RELATIVE or channel.descriptor.unit is Unit.FACE:
        pooled = _total(scores * says[:, None])
    else:  # one example's match is enough, so the pool leans to the best
        pooled = np.sqrt(_total(scores.clip(0) ** 2 * says[:, None]))
    if not len(known := pooled[~np.isnan(pooled)]):
        return np.zeros(len(pooled))
    if channel.scale is Scale.VERIFIED:
        chance = np.sort(known)[-min(CHANCE_RANK, len(known))]
        evidence = np.log1p((pooled - chance).clip(0) / (chance + 1))
    elif channel.scale is Scale.ABSOLUTE:
        evidence = pooled - np.median(known) * len(known) / (len(known) + FEW_SHOTS)
    else:
        usual, high = np.quantile(known, [0.5, 0.9])
        deviations = (pooled - usual) / max(high - usual, 1e-9)
        evidence = np.sign(deviations) * np.log1p(abs(deviations))
    normal = 2 * _sigmoid(evidence / SOFTNESS) - 1
    return np.where(np.isnan(normal), min(0, np.nanmin(normal)) - 1e-6, normal)


def sigmoid_of_z(_channel: Channel, scores: Array, _says: Array) -> Array:
    """NII System 1's: the best example's z-score through a sigmoid, and 0 for a shot without a face."""
    best = np.fmax.reduce(scores, axis=0)
    known = best[~np.isnan(best)]
    return np.nan_to_num(_sigmoid((best - known.mean()) / max(known.std(), 1e-9)) if len(known) else best)


def summed(_channel: Channel, scores: Array, _says: Array) -> Array:
    """NII System 2's: the sum over the examples, as it is."""
    total = _total(scores)
    return np.where(np.isnan(total), min(0, np.nan_to_num(total).min()), total)


def _total(scores: Array) -> Array:
    return np.where(np.isnan(scores).all(0), np.nan, np.nansum(scores, axis=0))


def _sigmoid(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
