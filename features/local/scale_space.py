"""A picture at ever greater blur, and the blobs that stand out in it (Lowe, 2004).

Lowe doubles the picture first. Here the same scales are kept at the picture's own size, for a quarter of the work.
Places are complex numbers, x + iy, and all lengths are in the picture's pixels.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from shotseek.common.arrays import Array

LEVELS_AN_OCTAVE = 3
CAMERA_BLUR, FIRST_BLUR = 0.5, 0.8
CONTRAST = 1.3  # grey levels between neighbouring blurs: well below the usual, as footage is soft and often dark
EDGE = 10  # the greatest ratio of a blob's two curvatures; beyond it, the blob would slide along an edge
BORDER = 4  # pixels of a level


@dataclass(frozen=True)
class Blobs:
    place: Array
    blur: Array
    """The deviation of the Gaussian at which each stands out most."""
    contrast: Array


@dataclass(frozen=True)
class _Octave:
    levels: list[Array]
    """float32 planes. Blobs are found in all but the first and the last two."""
    first: int
    """The number of its first level, counted through all octaves."""
    step: int
    """Its pixel (x, y) is the picture's (step × x, step × y)."""


class ScaleSpace:
    def __init__(self, grey: Array) -> None:
        self._octaves: list[_Octave] = []
        plane = _blurred(grey.astype(np.float32), CAMERA_BLUR, FIRST_BLUR)
        first, step, span = 0, 1, 2 * LEVELS_AN_OCTAVE
        while min(plane.shape) > 2 * BORDER or not self._octaves:
            levels = [plane]
            for blur, wanted in pairwise(_blur_of(first + np.arange(span + 3)) / step):
                levels.append(_blurred(levels[-1], blur, wanted))
            self._octaves.append(_Octave(levels, first, step))
            plane = np.ascontiguousarray(levels[span][::2, ::2])
            first, step, span = first + span, 2 * step, LEVELS_AN_OCTAVE

    def blobs(self) -> Blobs:
        """The extrema of the differences of neighbouring levels."""
        return Blobs(*map(np.concatenate, zip(*map(_extrema, self._octaves), strict=True)))

    def sample(self, places: Array, shapes: Array, offsets: Array) -> Array:
        """(n, offsets) float32: the grey at each place + shape × offset, blurred by about the shape's length."""
        wanted = np.rint(np.log2(abs(shapes) / FIRST_BLUR) * LEVELS_AN_OCTAVE).astype(int)
        grid = np.array([np.ones(len(offsets)), offsets.real, offsets.imag], np.float32)
        samples = np.empty((len(places), len(offsets)), np.float32)
        for number in np.unique(wanted):
            octave = next((each for each in reversed(self._octaves) if each.first < number), self._octaves[0])
            plane = octave.levels[min(max(number - octave.first, 0), len(octave.levels) - 1)]
            rows = np.flatnonzero(wanted == number)
            terms = np.array([places[rows], shapes[rows], 1j * shapes[rows]], np.complex64).T / octave.step
            samples[rows] = cv2.remap(
                plane, terms.real @ grid, terms.imag @ grid, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
        return samples


def _blur_of(level: Array) -> Array:
    return np.asarray(FIRST_BLUR * np.exp2(level / LEVELS_AN_OCTAVE))


def _blurred(plane: Array, blur: float, wanted: float) -> Array:
    more = (wanted**2 - blur**2) ** 0.5
    return cv2.GaussianBlur(plane, (2 * round(3 * more) + 1,) * 2, more)


def _extrema(octave: _Octave) -> tuple[Array, Array, Array]:
    differences = np.empty((len(octave.levels) - 1, *octave.levels[0].shape), np.float32)
    for difference, (finer, coarser) in zip(differences, pairwise(octave.levels), strict=True):
        cv2.subtract(coarser, finer, difference)
    values, strides = differences.ravel(), np.array(differences.strides) // differences.itemsize
    at = np.concatenate([_peaks(differences[level]) + level * strides[0] for level in range(1, len(differences) - 1)])
    at = at[(abs(values[at]) > abs(values[at - strides[0]])) & (abs(values[at]) >= abs(values[at + strides[0]]))]
    around = np.tensordot(strides, np.mgrid[-1:2, -1:2, -1:2], 1)
    cube = values[around[..., None] + at] * np.sign(values[at])
    contrast, plane, across_levels = cube[1, 1, 1], cube[1], cube[:, 1, 1]
    (dx, xx), (dy, yy), (ds, ss) = map(_derivatives, (plane[1], plane[:, 1], across_levels))
    xy = (plane[0, 0] + plane[2, 2] - plane[0, 2] - plane[2, 0]) / 4
    determinant = xx * yy - xy**2
    kept = (cube.max((0, 1, 2)) <= contrast) & ((xx + yy) ** 2 * EDGE < (EDGE + 1) ** 2 * determinant)
    # One step of Newton's method finds the peak between the samples.
    shift = (np.array([xy * dy - yy * dx, xy * dx - xx * dy])[:, kept] / determinant[kept]).clip(-1, 1)
    level, y, x = np.unravel_index(at[kept], differences.shape)
    place = (x + shift[0] + 1j * (y + shift[1])) * octave.step
    return place, _blur_of(octave.first + level - (ds / ss.clip(max=-1e-6))[kept].clip(-0.49, 0.49)), contrast[kept]


def _peaks(difference: Array) -> Array:
    """The flat places, inside the border, whose magnitude is great enough and the greatest of nine."""
    magnitude = np.abs(difference)
    peaks = magnitude == cv2.dilate(magnitude, np.ones((3, 3), np.uint8))
    peaks &= magnitude > CONTRAST
    peaks[:BORDER] = peaks[-BORDER:] = peaks[:, :BORDER] = peaks[:, -BORDER:] = False
    return np.flatnonzero(peaks)


def _derivatives(three: Array) -> tuple[Array, Array]:
    """The first and the second, at the middle one of three samples."""
    return (three[2] - three[0]) / 2, three[0] + three[2] - 2 * three[1]
