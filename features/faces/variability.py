"""Within-track variability compensation.

A track shows one person, so what changes within it is pose, light and expression. Whitening by that covariance (WCCN,
from speaker recognition) plays those directions down. Some of the total covariance is mixed in, so that with stills
alone the method becomes a mild PCA whitening.
"""

import numpy as np

from shotseek.common.arrays import Array, unit

DIMENSIONS = 192
POWER_STEPS = 2  # of the subspace iteration; the axes need not be exact, only span the same space
TOTAL_SHARE = 0.1  # the weight of the total covariance beside that within tracks
RIDGE = 0.3  # of the mean variance: keeps the weakest directions, which are noise, from being blown up
PRIOR_FACES = 30  # a covariance from fewer faces than this is trusted less than none at all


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

    variances, directions = np.linalg.eigh(within + TOTAL_SHARE * total)
    ridge = np.trace(total) * (RIDGE / len(total) + PRIOR_FACES / count**2) or 1.0
    whitening = directions / np.sqrt(variances.clip(0) / ridge + 1)
    return {"mean": mean, "projection": (axes @ whitening).astype(np.float32)}


def within_tracks(vectors: Array, tracks: Array) -> Array:
    """Each of the (n, d) vectors, less the mean of its track."""
    _, track_of, sizes = np.unique(tracks, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(sums, track_of, vectors)
    return np.asarray(vectors - (sums / sizes[:, None])[track_of])


def compensate(learned: dict[str, Array], vectors: Array) -> Array:
    """(..., d) descriptors as unit vectors, to be compared by dot product."""
    return unit((np.asarray(vectors, np.float32) - learned["mean"]) @ learned["projection"])


def _principal_axes(centred: Array) -> Array:
    """(d, k) orthonormal axes that span the most variance. With under k faces, the rest are arbitrary but fixed."""
    size = centred.shape[1]
    start = np.random.default_rng(0).standard_normal((size, min(DIMENSIONS, size)), np.float32)
    axes = start
    for _ in range(POWER_STEPS):
        spread = centred.T @ (centred @ axes)
        # The trace of the starting axes settles the directions that the faces do not span.
        axes = np.linalg.qr(spread + 1e-5 * (spread.std() or 1) * start)[0]
    return axes
