"""RootSIFT (Lowe, 2004; Arandjelović and Zisserman, 2012), computed for all of a picture's features at once."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.features.local.scale_space import ScaleSpace

CELLS, DIRECTIONS = 4, 8
DIMENSIONS = CELLS * CELLS * DIRECTIONS
# Lengths are in units of a feature's blur.
CELL_WIDTH, DESCRIPTOR_FALLOFF, ANGLE_FALLOFF = 3.0, 6.0, 1.5
ANGLE_BINS, ANGLE_SMOOTHING = 36, 1.5  # bins
SATURATION = 0.2  # of a descriptor's length, for any one value: a glint must not outweigh the rest
CHUNK = 192  # features whose gradients fit the processor's cache


@dataclass(frozen=True)
class LocalFeatures:
    place: Array
    """(n,) x + iy, in pixels."""
    shape: Array
    """(n,) complex: its length is the feature's blur in pixels, and its angle the feature's direction."""
    vectors: Array
    """(n, 128) float32, at length 1."""


@dataclass(frozen=True)
class _Window:
    """A square of samples around a feature."""

    side: int
    reach: float

    def gradients(self, space: ScaleSpace, places: Array, shapes: Array) -> Array:
        """(2, n, side²): differences along the two diagonals, which are the gradient turned back by 45°."""
        axis = np.linspace(-self.reach, self.reach, self.side)
        grey = space.sample(places, shapes, (axis + 1j * axis[:, None]).ravel()).ravel()
        gradients, count = np.zeros((2, len(grey)), np.float32), len(grey) - self.side - 1
        np.subtract(grey[self.side + 1 :], grey[:count], gradients[0, :count])
        np.subtract(grey[self.side : -1], grey[1 : count + 1], gradients[1, :count])
        return gradients.reshape(2, len(places), -1)

    @property
    def centres(self) -> Array:
        """Where along an axis each gradient is taken. The last would straddle two rows, so it lies out of reach."""
        return np.append(np.linspace(-self.reach, self.reach, 2 * self.side - 1)[1::2], 1e3)


ANGLE_WINDOW, DESCRIPTOR_WINDOW = _Window(11, 4.0), _Window(15, 7.0)


def sift(picture: Picture, mask: Array | None = None, most: int | None = None, rivals: float = 1) -> LocalFeatures:
    """Of the picture's `most` strongest blobs, those in the mask.

    A blob gives one feature for each direction that is at least `rivals` times as common as its commonest.
    """
    space = ScaleSpace(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
    blobs = space.blobs()
    kept = np.sort(np.argsort(-blobs.contrast, kind="stable")[:most])
    if mask is not None:
        kept = kept[mask[blobs.place[kept].imag.astype(int), blobs.place[kept].real.astype(int)] != 0]
    return _described(space, blobs.place[kept], blobs.blur[kept], rivals)


def sift_at(picture: Picture, places: Array, blurs: Array) -> LocalFeatures:
    return _described(ScaleSpace(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)), places, blurs, 1)


def _described(space: ScaleSpace, places: Array, blurs: Array, rivals: float) -> LocalFeatures:
    if not len(places):
        return LocalFeatures(places, places, np.empty((0, DIMENSIONS), np.float32))
    points, turns = _directions(space, places, blurs, rivals)
    places, shapes = places[points], blurs[points] * turns
    histograms = np.empty((len(points), CELLS * CELLS, DIRECTIONS), np.float32)
    for chunk in (slice(at, at + CHUNK) for at in range(0, len(points), CHUNK)):
        histograms[chunk] = _histograms(DESCRIPTOR_WINDOW.gradients(space, places[chunk], shapes[chunk]))
    vectors = unit(np.sqrt(unit(histograms.reshape(-1, DIMENSIONS)).clip(max=SATURATION)))
    return LocalFeatures(places, shapes, vectors)


def _directions(space: ScaleSpace, places: Array, blurs: Array, rivals: float) -> tuple[Array, Array]:
    """The peaks of each point's histogram of gradient directions: the point's number, and the direction."""
    first, second = ANGLE_WINDOW.gradients(space, places, blurs)
    strength, angle = cv2.cartToPolar(first, second)
    falloff = _gaussian(ANGLE_WINDOW.centres, ANGLE_FALLOFF)
    bins = (angle * np.float32(ANGLE_BINS / (2 * np.pi))).astype(np.int32).clip(max=ANGLE_BINS - 1)
    slots = bins + ANGLE_BINS * np.arange(len(places))[:, None]
    votes = np.bincount(slots.ravel(), (strength * np.kron(falloff, falloff)).ravel(), len(places) * ANGLE_BINS)
    apart = abs(np.arange(ANGLE_BINS) - np.arange(ANGLE_BINS)[:, None])
    votes = votes.reshape(-1, ANGLE_BINS) @ _gaussian(np.minimum(apart, ANGLE_BINS - apart), ANGLE_SMOOTHING)
    before, after = np.roll(votes, 1, 1), np.roll(votes, -1, 1)
    peaks = points, bins = np.nonzero((votes > before) & (votes >= after) & (votes >= rivals * votes.max(1)[:, None]))
    between = (before[peaks] - after[peaks]) / (2 * (before[peaks] + after[peaks] - 2 * votes[peaks]))
    return points, np.exp(2j * np.pi * ((bins + 0.5 + between) / ANGLE_BINS + 1 / 8))


def _histograms(gradients: Array) -> Array:
    """(n, cells, directions). A gradient counts towards the directions that are less than one step from its own."""
    mixing, pooling = _binning()
    parts = np.concatenate([gradients, cv2.magnitude(*gradients)[None]])
    shares = mixing @ parts.reshape(3, -1)
    cv2.threshold(shares, 0, 0, cv2.THRESH_TOZERO, shares)
    pooled: Array = shares.reshape(-1, len(pooling)) @ pooling
    return pooled.reshape(DIRECTIONS, -1, CELLS * CELLS).transpose(1, 2, 0)


@cache
def _binning() -> tuple[Array, Array]:
    """(directions, 3), for a gradient's two parts and its length; and (samples, cells), each sample's say in each."""
    step = 2 * np.pi / DIRECTIONS
    angles = -step * np.arange(DIRECTIONS) - np.pi / 4
    mixing = np.column_stack([np.cos(angles), np.sin(angles), np.full(DIRECTIONS, -np.cos(step))])
    centres = DESCRIPTOR_WINDOW.centres[:, None]
    nearness = (1 - abs(centres / CELL_WIDTH - np.arange(CELLS) + (CELLS - 1) / 2)).clip(0)
    says = nearness * _gaussian(centres, DESCRIPTOR_FALLOFF)
    return mixing.astype(np.float32), np.kron(says, says).astype(np.float32)


def _gaussian(distances: Array, deviation: float) -> Array:
    return np.asarray(np.exp(-((distances / deviation) ** 2) / 2), np.float32)
