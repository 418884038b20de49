"""A Gaussian scale space, and its difference-of-Gaussians keypoints, or blobs (Lowe, 2004).

Lowe doubles the picture first. Here the same scales are kept at the picture's own size, for a quarter of the work.
Positions are complex numbers, x + iy, and all lengths are in the picture's pixels.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from shotseek.common.arrays import Array

LEVELS_PER_OCTAVE = 3
"""The blur doubles every this many levels."""
CAMERA_BLUR = 0.5
"""The sigma that a picture is assumed to have already."""
FIRST_BLUR = 0.8
"""The sigma of the first level: Lowe's 1.6 in a doubled picture."""
MIN_CONTRAST = 1.3
"""The weakest blob, in grey levels between neighbouring blurs. It is low because footage is soft and often dark."""
MAX_EDGE_RATIO = 10
"""The greatest ratio of a blob's two principal curvatures. Beyond it, the blob would slide along an edge."""
BORDER = 4
"""No blob is found within this many of a level's pixels from its edge."""


@dataclass(frozen=True)
class Blobs:
    place: Array
    """(n,) x + iy."""
    blur: Array
    """(n,) the scale: the sigma of the Gaussian at which each stands out most."""
    contrast: Array
    """(n,) the magnitude of the difference of Gaussians, in grey levels."""


@dataclass(frozen=True)
class _Octave:
    levels: list[Array]
    """float32 planes. Blobs are found in all but the first and the last two."""
    first_level: int
    """The number of its first level, counted through all octaves."""
    step: int
    """Its pixel (x, y) is the picture's (step × x, step × y)."""


class ScaleSpace:
    """The (height, width) `grey` picture, from 0 to 255, at ever greater blur."""

    def __init__(self, grey: Array) -> None:
        self._octaves: list[_Octave] = []
        plane = _blurred(grey.astype(np.float32), CAMERA_BLUR, FIRST_BLUR)
        first_level = 0
        step = 1
        level_count = 2 * LEVELS_PER_OCTAVE  # the first octave also holds the scales of Lowe's doubled picture
        while min(plane.shape) > 2 * BORDER or not self._octaves:
            # Finding extrema at a number of scales takes three levels more than that.
            sigmas = _blur_of(first_level + np.arange(level_count + 3)) / step
            levels = [plane]
            for sigma, next_sigma in pairwise(sigmas):
                levels.append(_blurred(levels[-1], sigma, next_sigma))
            self._octaves.append(_Octave(levels, first_level, step))
            plane = np.ascontiguousarray(levels[level_count][::2, ::2])
            first_level += level_count
            step *= 2
            level_count = LEVELS_PER_OCTAVE

    def blobs(self) -> Blobs:
        """The extrema of the differences of neighbouring levels, in all octaves."""
        found = [_extrema(octave) for octave in self._octaves]
        return Blobs(
            place=np.concatenate([blobs.place for blobs in found]),
            blur=np.concatenate([blobs.blur for blobs in found]),
            contrast=np.concatenate([blobs.contrast for blobs in found]),
        )

    def sample(self, places: Array, shapes: Array, offsets: Array) -> Array:
        """(n, k) float32: the grey level at each place + shape × offset, all complex.

        Each of the (n,) `shapes` scales and rotates the (k,) `offsets` around one of the (n,) `places`. Its samples
        come from the level whose blur is nearest to the shape's length.
        """
        level_numbers = np.rint(np.log2(abs(shapes) / FIRST_BLUR) * LEVELS_PER_OCTAVE).astype(int)
        grid = np.array([np.ones(len(offsets)), offsets.real, offsets.imag], np.float32)  # (3, k)
        samples = np.empty((len(places), len(offsets)), np.float32)
        for number in np.unique(level_numbers):
            plane, step = self._level(number)
            rows = np.flatnonzero(level_numbers == number)
            # Each row is a feature's origin, x axis and y axis, in the level's pixels.
            frames = np.array([places[rows], shapes[rows], 1j * shapes[rows]], np.complex64).T / step
            xs = frames.real @ grid
            ys = frames.imag @ grid
            samples[rows] = cv2.remap(plane, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return samples

    def _level(self, number: int) -> tuple[Array, int]:
        """The level of that number, or the nearest that exists, and its octave's step."""
        octave = next((each for each in reversed(self._octaves) if each.first_level < number), self._octaves[0])
        index = min(max(number - octave.first_level, 0), len(octave.levels) - 1)
        return octave.levels[index], octave.step


def _blur_of(level: Array) -> Array:
    """The sigma of each level number, which may be fractional."""
    return np.asarray(FIRST_BLUR * np.exp2(level / LEVELS_PER_OCTAVE))


def _blurred(plane: Array, sigma: float, target_sigma: float) -> Array:
    """A plane that has a blur of `sigma`, blurred further until it has `target_sigma`."""
    added_sigma = (target_sigma**2 - sigma**2) ** 0.5
    kernel_side = 2 * round(3 * added_sigma) + 1
    return cv2.GaussianBlur(plane, (kernel_side, kernel_side), added_sigma)


def _extrema(octave: _Octave) -> Blobs:
    """The octave's blobs: extrema among their 26 neighbours that are not on an edge, refined between the samples."""
    differences = np.empty((len(octave.levels) - 1, *octave.levels[0].shape), np.float32)
    for difference, (finer, coarser) in zip(differences, pairwise(octave.levels), strict=True):
        cv2.subtract(coarser, finer, difference)
    candidates, cube = _candidates(differences)

    contrast = cube[1, 1, 1]
    plane = cube[1]
    dx, dxx = _derivatives(plane[1])
    dy, dyy = _derivatives(plane[:, 1])
    ds, dss = _derivatives(cube[:, 1, 1])
    dxy = (plane[0, 0] + plane[2, 2] - plane[0, 2] - plane[2, 0]) / 4
    determinant = dxx * dyy - dxy**2
    is_extremum = cube.max((0, 1, 2)) <= contrast
    is_off_edge = (dxx + dyy) ** 2 * MAX_EDGE_RATIO < (MAX_EDGE_RATIO + 1) ** 2 * determinant
    kept = is_extremum & is_off_edge

    # One step of Newton's method finds the peak between the samples, in position and separately in scale.
    newton_step = np.array([dxy * dy - dyy * dx, dxy * dx - dxx * dy])[:, kept] / determinant[kept]
    x_shift, y_shift = newton_step.clip(-1, 1)
    level_shift = -(ds / dss.clip(max=-1e-6))[kept].clip(-0.49, 0.49)
    level, y, x = np.unravel_index(candidates[kept], differences.shape)
    place = (x + x_shift + 1j * (y + y_shift)) * octave.step
    return Blobs(place, _blur_of(octave.first_level + level + level_shift), contrast[kept])


def _candidates(differences: Array) -> tuple[Array, Array]:
    """The (n,) flat indices of likely extrema in the (levels, height, width) differences, and their neighbourhoods.

    The neighbourhoods are (3, 3, 3, n), by level, y and x, and their signs are set so that each centre is positive.
    """
    values = differences.ravel()
    strides = np.array(differences.strides) // differences.itemsize
    level_stride = strides[0]
    inner_levels = range(1, len(differences) - 1)
    indices = np.concatenate([_peaks(differences[level]) + level * level_stride for level in inner_levels])
    # Most peaks lose to the sample just above or below them, which is cheaper to test than all 26 neighbours.
    magnitudes = abs(values[indices])
    beats_finer = magnitudes > abs(values[indices - level_stride])
    beats_coarser = magnitudes >= abs(values[indices + level_stride])
    indices = indices[beats_finer & beats_coarser]
    neighbour_offsets = np.tensordot(strides, np.mgrid[-1:2, -1:2, -1:2], 1)
    return indices, values[neighbour_offsets[..., None] + indices] * np.sign(values[indices])


def _peaks(difference: Array) -> Array:
    """The flat indices, inside the border, whose magnitude is above MIN_CONTRAST and the greatest of its 3 × 3."""
    magnitude = np.abs(difference)
    peaks = magnitude == cv2.dilate(magnitude, np.ones((3, 3), np.uint8))
    peaks &= magnitude > MIN_CONTRAST
    peaks[:BORDER] = False
    peaks[-BORDER:] = False
    peaks[:, :BORDER] = False
    peaks[:, -BORDER:] = False
    return np.flatnonzero(peaks)


def _derivatives(samples: Array) -> tuple[Array, Array]:
    """The (n,) first and second derivatives at the middle of (3, n) evenly spaced samples."""
    before, middle, after = samples
    return (after - before) / 2, before + after - 2 * middle
