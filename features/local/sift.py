"""RootSIFT (Lowe, 2004; Arandjelović and Zisserman, 2012), computed for all of a picture's features at once."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.features.local.scale_space import ScaleSpace

CELLS = 4
"""A descriptor is a grid of histograms with this many cells a side."""
DIRECTIONS = 8
"""The bins of gradient direction in each cell."""
DIMENSIONS = CELLS * CELLS * DIRECTIONS
CELL_WIDTH = 3.0
"""The side of a cell, in units of the feature's scale."""
DESCRIPTOR_SIGMA = 6.0
"""The Gaussian that weights a descriptor's gradients by their distance, in units of the feature's scale."""
ORIENTATION_SIGMA = 1.5
"""The Gaussian that weights the gradients that vote on a feature's orientation, in units of its scale."""
ORIENTATION_BINS = 36
"""The bins of the histogram whose peaks are a feature's orientations."""
ORIENTATION_SMOOTHING = 1.5
"""The Gaussian that smooths that histogram, in bins."""
MAX_COMPONENT = 0.2
"""The values of a unit descriptor are clipped to this, so that one glint does not outweigh the rest."""
BATCH_SIZE = 192
"""Features are described in batches of this many, whose gradients fit in the processor's cache."""


@dataclass(frozen=True)
class LocalFeatures:
    place: Array
    """(n,) x + iy, in pixels."""
    shape: Array
    """(n,) complex: its length is the feature's scale (its blur) in pixels, and its angle the orientation."""
    vectors: Array
    """(n, 128) float32, at length 1."""


@dataclass(frozen=True)
class _Window:
    """A square of samples around a feature."""

    side: int
    """The number of samples along each side."""
    radius: float
    """The distance from the centre to the edge, in units of the feature's scale."""

    def gradients(self, space: ScaleSpace, places: Array, shapes: Array) -> Array:
        """(2, n, side²): differences along the two diagonals, which are the gradient rotated back by 45°."""
        axis = np.linspace(-self.radius, self.radius, self.side)
        offsets = (axis + 1j * axis[:, None]).ravel()
        grey = space.sample(places, shapes, offsets).ravel()
        # With all windows in one flat array, each diagonal takes one subtraction. The differences that wrap around a
        # window's edge are meaningless, and get no weight from `centres`.
        count = len(grey) - self.side - 1
        gradients = np.zeros((2, len(grey)), np.float32)
        np.subtract(grey[self.side + 1 :], grey[:count], out=gradients[0, :count])
        np.subtract(grey[self.side : -1], grey[1 : count + 1], out=gradients[1, :count])
        return gradients.reshape(2, len(places), -1)

    @property
    def centres(self) -> Array:
        """(side,): where along an axis each gradient is taken. The last wraps around, so it is placed far away."""
        midpoints = np.linspace(-self.radius, self.radius, 2 * self.side - 1)[1::2]
        return np.append(midpoints, 1e3)


ORIENTATION_WINDOW = _Window(side=11, radius=4.0)
"""The samples that vote on a feature's orientation."""
DESCRIPTOR_WINDOW = _Window(side=15, radius=7.0)
"""The samples that make up its descriptor."""


def sift(picture: Picture, mask: Array | None = None, most: int | None = None, peak_ratio: float = 1) -> LocalFeatures:
    """Detect and describe the picture's keypoints.

    The `most` strongest keypoints of the whole picture are taken, and then those outside the (height, width) `mask`
    are dropped. `peak_ratio` is Lowe's: a keypoint gives one feature for each peak of its orientation histogram
    that reaches this share of the highest, so 1 keeps only the dominant orientation.
    """
    space = ScaleSpace(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
    blobs = space.blobs()
    strongest_first = np.argsort(-blobs.contrast, kind="stable")
    kept = np.sort(strongest_first[:most])
    if mask is not None:
        xs = blobs.place[kept].real.astype(int)
        ys = blobs.place[kept].imag.astype(int)
        kept = kept[mask[ys, xs] != 0]
    return _described(space, blobs.place[kept], blobs.blur[kept], peak_ratio=peak_ratio)


def sift_at(picture: Picture, places: Array, blurs: Array) -> LocalFeatures:
    """Describe another detector's keypoints, given their (n,) `places` as x + iy and their scales, in pixels."""
    space = ScaleSpace(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
    return _described(space, places, blurs, peak_ratio=1)


def _described(space: ScaleSpace, places: Array, blurs: Array, peak_ratio: float) -> LocalFeatures:
    if not len(places):
        return LocalFeatures(places, places, np.empty((0, DIMENSIONS), np.float32))
    keypoints, orientations = _orientations(space, places, blurs, peak_ratio)
    places = places[keypoints]
    shapes = blurs[keypoints] * orientations
    histograms = np.empty((len(keypoints), CELLS * CELLS, DIRECTIONS), np.float32)
    for start in range(0, len(keypoints), BATCH_SIZE):
        batch = slice(start, start + BATCH_SIZE)
        histograms[batch] = _histograms(DESCRIPTOR_WINDOW.gradients(space, places[batch], shapes[batch]))
    clipped = unit(histograms.reshape(-1, DIMENSIONS)).clip(max=MAX_COMPONENT)
    root_sift = unit(np.sqrt(clipped))
    return LocalFeatures(places, shapes, root_sift)


def _orientations(space: ScaleSpace, places: Array, blurs: Array, peak_ratio: float) -> tuple[Array, Array]:
    """For each peak of the orientation histograms: its keypoint's index, and its angle as a unit complex number."""
    votes = _orientation_histograms(space, places, blurs)
    before = np.roll(votes, 1, axis=1)
    after = np.roll(votes, -1, axis=1)
    is_peak = (votes > before) & (votes >= after)
    is_strong = votes >= peak_ratio * votes.max(1)[:, None]
    peaks = np.nonzero(is_peak & is_strong)
    keypoints, bins = peaks
    # A parabola through each peak and its two neighbours places it within its bin.
    shifts = (before[peaks] - after[peaks]) / (2 * (before[peaks] + after[peaks] - 2 * votes[peaks]))
    # The eighth of a turn makes up for the gradients' being taken along the diagonals.
    turns = (bins + 0.5 + shifts) / ORIENTATION_BINS + 1 / 8
    return keypoints, np.exp(2j * np.pi * turns)


def _orientation_histograms(space: ScaleSpace, places: Array, blurs: Array) -> Array:
    """(n, ORIENTATION_BINS): the smoothed histogram of the gradient directions around each keypoint."""
    first_diagonal, second_diagonal = ORIENTATION_WINDOW.gradients(space, places, blurs)
    magnitude, angle = cv2.cartToPolar(first_diagonal, second_diagonal)
    falloff = _gaussian(ORIENTATION_WINDOW.centres, ORIENTATION_SIGMA)
    weights = magnitude * np.kron(falloff, falloff)
    bins = (angle * np.float32(ORIENTATION_BINS / (2 * np.pi))).astype(np.int32).clip(max=ORIENTATION_BINS - 1)
    # Each keypoint has its own range of bins, so that one count fills all the histograms.
    flat_bins = bins + ORIENTATION_BINS * np.arange(len(places))[:, None]
    votes = np.bincount(flat_bins.ravel(), weights.ravel(), minlength=len(places) * ORIENTATION_BINS)
    distances = abs(np.arange(ORIENTATION_BINS) - np.arange(ORIENTATION_BINS)[:, None])
    circular_distances = np.minimum(distances, ORIENTATION_BINS - distances)
    smoothed: Array = votes.reshape(-1, ORIENTATION_BINS) @ _gaussian(circular_distances, ORIENTATION_SMOOTHING)
    return smoothed


def _histograms(gradients: Array) -> Array:
    """(n, cells, directions), from (2, n, samples) gradients.

    A gradient votes for each direction less than one bin from its own, by magnitude × (cos(difference) - cos(bin)).
    That is linear in its two components and its magnitude, so the votes take one matrix product and no arctangent.
    """
    direction_weights, cell_weights = _binning_weights()
    components = np.concatenate([gradients, cv2.magnitude(*gradients)[None]])
    votes = direction_weights @ components.reshape(3, -1)  # (directions, n × samples)
    cv2.threshold(votes, 0, 0, cv2.THRESH_TOZERO, dst=votes)
    pooled: Array = votes.reshape(-1, len(cell_weights)) @ cell_weights
    return pooled.reshape(DIRECTIONS, -1, CELLS * CELLS).transpose(1, 2, 0)


@cache
def _binning_weights() -> tuple[Array, Array]:
    """The (directions, 3) weights of a gradient's components and magnitude, and the (samples, cells) spatial ones."""
    step = 2 * np.pi / DIRECTIONS
    angles = -step * np.arange(DIRECTIONS) - np.pi / 4
    direction_weights = np.column_stack([np.cos(angles), np.sin(angles), np.full(DIRECTIONS, -np.cos(step))])
    centres = DESCRIPTOR_WINDOW.centres[:, None]
    cell_distances = abs(centres / CELL_WIDTH - np.arange(CELLS) + (CELLS - 1) / 2)
    axis_weights = (1 - cell_distances).clip(0) * _gaussian(centres, DESCRIPTOR_SIGMA)
    cell_weights = np.kron(axis_weights, axis_weights)
    return direction_weights.astype(np.float32), cell_weights.astype(np.float32)


def _gaussian(distances: Array, deviation: float) -> Array:
    return np.asarray(np.exp(-((distances / deviation) ** 2) / 2), np.float32)
