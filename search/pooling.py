"""Joining the examples: (examples, shots) scores to one a shot. NaN is no evidence."""

import numpy as np

from shotseek.common.arrays import Array


def best(_: str, scores: Array) -> Array:
    return np.asarray(np.fmax.reduce(scores, axis=0))


def total(_: str, scores: Array) -> Array:
    return np.where(np.isnan(scores).all(0), np.nan, np.nansum(scores, axis=0))


def by_channel(channel: str, scores: Array) -> Array:
    """One verified match is enough, so geometry leans to the best example; likeness is averaged."""
    power = 2 if channel == "sift" else 1
    pooled: Array = (total(channel, scores**power) / len(scores)) ** (1 / power)
    return pooled
