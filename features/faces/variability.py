"""Within-track variability compensation.

A track shows one person, so what changes within it is pose, light and expression. Whitening by that covariance (WCCN,
from speaker recognition) plays those directions down. Some of the total covariance is mixed in, so that with stills
alone the method becomes a mild PCA whitening.
"""

import numpy as np

from shotseek.common.arrays import Array, unit

DIMENSIONS = 192
"""Descriptors are reduced to at most this many principal axes before they are whitened."""
POWER_STEPS = 2
"""Steps of subspace iteration. Few are needed, because only the space that the axes span matters."""
TOTAL_WEIGHT = 0.1
"""The weight of the total covariance, where the within-track covariance has weight 1."""
RIDGE = 0.3
"""Regularisation, as a share of the mean variance. It keeps the weakest directions, which are noise, from growing."""
PRIOR_FACES = 30
"""The strength, counted in faces, of the shrinkage towards no whitening. It matters in small collections."""


def learn_compensation(vectors: Array, tracks: Array) -> dict[str, Array]:
    """A (d,) mean and a (d, at most 192) projection, from (n, d) descriptors and the (n,) track of each."""
    vectors = np.asarray(vectors, np.float32)
    count = len(vectors)
    # Counting one more face, at the origin, keeps a lone face from being centred to nothing.
    mean = vectors.sum(0) / np.float32(count + 1)
    centred = vectors - mean
    axes = _principal_axes(centred)
    reduced = (centred @ axes).astype(np.float64)

    changes = within_tracks(reduced, tracks)
    within = changes.T @ changes / (count - len(np.unique(tracks)) + PRIOR_FACES)
    total = reduced.T @ reduced / count

    variances, directions = np.linalg.eigh(within + TOTAL_WEIGHT * total)
    ridge = np.trace(total) * (RIDGE / len(total) + PRIOR_FACES / count**2)
    if ridge == 0:  # the descriptors have no variance at all
        ridge = 1.0
    whitening = directions / np.sqrt(variances.clip(0) / ridge + 1)
    return {"mean": mean, "projection": (axes @ whitening).astype(np.float32)}


def within_tracks(vectors: Array, tracks: Array) -> Array:
    """Each of the (n, d) vectors, less the mean of its track. `tracks` is the (n,) track of each."""
    _, track_of, sizes = np.unique(tracks, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(sums, track_of, vectors)
    means = sums / sizes[:, None]
    return np.asarray(vectors - means[track_of])


def compensate(learned: dict[str, Array], vectors: Array) -> Array:
    """Whiten (..., d) descriptors by what `learn_compensation` has `learned`. The results are unit vectors."""
    return unit((np.asarray(vectors, np.float32) - learned["mean"]) @ learned["projection"])


def _principal_axes(centred: Array) -> Array:
    """(d, k) orthonormal axes that span the most variance. With under k faces, the rest are arbitrary but fixed."""
    size = centred.shape[1]
    start = np.random.default_rng(0).standard_normal((size, min(DIMENSIONS, size)), np.float32)
    axes = start
    for _ in range(POWER_STEPS):
        spread = centred.T @ (centred @ axes)
        # Adding a little of the starting axes fixes the directions that the faces do not span.
        jitter = 1e-5 * (spread.std() or 1)
        axes = np.linalg.qr(spread + jitter * start)[0]
    return axes
