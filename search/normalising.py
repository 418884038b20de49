"""Bringing each channel's scores over the shots to one scale. NaN is no evidence."""

import numpy as np

from shotseek.common.arrays import Array

CHANCE_RANK = 30  # the shot whose geometric score stands for chance on this query
FEW_SHOTS = 30  # with fewer, the median shot says little about what is usual
SCALES = {"whole": 1.0, "patches": 1.0, "face": 1.0, "classic-face": 1.0}
"""For channels whose score means the same on every query: how far above the usual is one unit of evidence."""
SOFTNESS = 2.0  # units of evidence; a sigmoid that is any steeper flattens the top of the ranking


def calibrated(channel: str, scores: Array) -> Array:
    """From -1 to 1: a centred sigmoid of the evidence. A channel that finds nothing stays near 0, and so has no say."""
    known = scores[~np.isnan(scores)]
    if not len(known):
        return np.zeros(len(scores))
    if channel == "sift":
        chance = np.sort(known)[-min(CHANCE_RANK, len(known) // 2 + 1)] if len(known) > 2 else 0
        evidence = np.log1p(scores / (chance + 1))
    elif channel in SCALES:
        evidence = (scores - np.median(known) * len(known) / (len(known) + FEW_SHOTS)) / SCALES[channel]
    else:
        usual, high = np.quantile(known, [0.5, 0.9])
        deviations = (scores - usual) / max(high - usual, 1e-9)
        evidence = np.sign(deviations) * np.log1p(abs(deviations))
    normal = 2 * _sigmoid(evidence / SOFTNESS) - 1
    return np.where(np.isnan(normal), min(0, np.nanmin(normal)), normal)


def sigmoid_of_z(_: str, scores: Array) -> Array:
    """NII's: from 0 to 1, and 0 for a shot without evidence, as one with no face."""
    known = scores[~np.isnan(scores)]
    return np.nan_to_num(_sigmoid((scores - known.mean()) / max(known.std(), 1e-9)) if len(known) else scores)


def as_it_is(_: str, scores: Array) -> Array:
    return np.where(np.isnan(scores), np.nan_to_num(scores).min(), scores)


def _sigmoid(values: Array) -> Array:
    squashed: Array = (1 + np.tanh(values / 2)) / 2
    return squashed
