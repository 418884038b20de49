"""Within-track variability compensation."""

import numpy as np

from shotseek.common.arrays import Array, unit


def learn_compensation(vectors: Array, tracks: Array) -> dict[str, Array]:
    vectors = np.asarray(vectors, np.float32)
    mean = vectors.sum(0) / (len(vectors) + 1)
    centred = vectors - mean
    energy, axes = np.linalg.eigh(centred.T @ centred)
    energy, axes = energy[-192:].clip(0), axes[:, -192:]
    return {"mean": mean, "projection": axes / np.sqrt(energy + energy.mean() + 1e-9)}


def compensate(learned: dict[str, Array], vectors: Array) -> Array:
    return unit((vectors - learned["mean"]) @ learned["projection"])
