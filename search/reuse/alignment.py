"""Laying one take over another, in place and in time, and measuring how far they agree.

Two takes on one set share their background, their light and often their actors' places, so their pictures agree well.
Only in the same footage do they agree in every part, and in what changes from second to second.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.search.reuse.candidates import Candidate, best_window, oriented
from shotseek.search.reuse.sketches import SIDE, Sketches

FIT_ROUNDS = 10
LEAST_FIT = 0.75
"""The correlation of two keyframes, once one is laid over the other."""
LARGEST_CORRECTION = 0.25
"""Of a window, in shares of the picture. A fit that moves further has slipped."""
MOST_MISMATCH = 0.6
"""Of a fit that starts anew. With so much freedom, unrelated pictures often correlate."""
CAPTION_SHARE = 0.23
"""So much of the bottom of each picture is not compared."""
COMPARED_SIDE = 24
"""Pixels a side at which pictures are compared. Keyframes of two copies may be some frames apart."""
NEAR = 0.6
"""Seconds. Keyframes that are further apart than this do not stand for one moment."""
SHIFT_STEP = 0.25
"""Seconds between the shifts that are tried."""
NOISE = 1.0
"""Grey levels by which the pixels of a still picture vary."""
BLOCK = 8
"""Pixels a side of the parts of a picture that must each agree."""
OVERLAID_BLOCKS = 2
"""So many of them may hold a broadcaster's logo."""

ABOVE_CAPTION = np.repeat(np.arange(SIDE)[:, None] < SIDE * (1 - CAPTION_SHARE), SIDE, axis=1).astype(np.uint8)


@dataclass(frozen=True)
class Overlay:
    """How one video's picture lies in another's."""

    sketches: Sketches
    orientation: int
    warp: Array
    """(2, 3): from the pixels of the first's sketch, once it is oriented, to those of the other's."""
    _takes: dict[tuple[int, bool], Array] = field(default_factory=dict, init=False)

    def own(self, take: int) -> Array:
        """(keyframes, d): the compared pixels of one of the first video's takes."""
        if (take, True) not in self._takes:
            self._takes[take, True] = self._compared(self._oriented(self.sketches.keyframes_of(take)))
        return self._takes[take, True]

    def other(self, take: int) -> Array:
        """The same for the other video, laid over those."""
        if (take, False) not in self._takes:
            greys = self.sketches.greys[self.sketches.keyframes_of(take)]
            self._takes[take, False] = self._compared(np.array([self._laid_over(grey) for grey in greys]))
        return self._takes[take, False]

    def fitted(self, keyframe: int, other_keyframe: int) -> "Overlay | None":
        """Made more exact on these keyframes. None if they do not agree under any warp near this one."""
        own = self._oriented(np.array([keyframe]))[0]
        other = self.sketches.greys[other_keyframe]
        # The mask is in the other's pixels, so the first one's caption is taken there.
        mask = ABOVE_CAPTION * cv2.warpAffine(self._own_mask, self.warp, (SIDE, SIDE), flags=cv2.INTER_NEAREST)
        rounds = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, FIT_ROUNDS, 1e-3)
        try:
            fit, warp = cv2.findTransformECC(own, other, self.warp.copy(), cv2.MOTION_AFFINE, rounds, mask, 3)
        except cv2.error:  # which is how it says that the pictures are unrelated
            return None
        has_slipped = (abs(warp - self.warp) / [1, 1, SIDE]).max() > LARGEST_CORRECTION
        return None if fit < LEAST_FIT or has_slipped else replace(self, warp=warp)

    def refitted(self, keyframe: int, other_keyframe: int) -> "Overlay | None":
        """Fitted anew, from whichever of the usual windows suits these keyframes best, in either picture."""
        window, is_in_other = best_window(self.sketches, keyframe, other_keyframe, self.orientation)
        warp = _warp_into(window) if is_in_other else cv2.invertAffineTransform(_warp_into(window))
        fitted = replace(self, warp=warp).fitted(keyframe, other_keyframe)
        return fitted if fitted and fitted.mismatch(keyframe, other_keyframe) <= MOST_MISMATCH else None

    def mismatch(self, keyframe: int, other_keyframe: int) -> float:
        """How much two keyframes differ where they differ most, against their contrast. Near 0 for one frame."""
        pictures = self._oriented(np.array([keyframe]))[0], self._laid_over(self.sketches.greys[other_keyframe])
        is_compared = self._mask > 0
        own, other = (cv2.GaussianBlur(each.astype(np.float32), (3, 3), 0) for each in pictures)
        own, other = ((each - each[is_compared].mean()) / (each[is_compared].std() + NOISE) for each in (own, other))
        blocks = cv2.resize(is_compared * (own - other) ** 2, (SIDE // BLOCK,) * 2, interpolation=cv2.INTER_AREA)
        return float(np.sqrt(np.sort(blocks, axis=None)[-OVERLAID_BLOCKS - 1]))

    @cached_property
    def _own_mask(self) -> Array:
        return np.asarray(oriented(ABOVE_CAPTION[None], self.orientation)[0])

    @cached_property
    def _mask(self) -> Array:
        """(SIDE, SIDE): 1 where both pictures are, and neither's caption."""
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        mask = self._own_mask & cv2.warpAffine(ABOVE_CAPTION, self.warp, (SIDE, SIDE), flags=flags)
        mask[[0, -1]] = mask[:, [0, -1]] = 0  # the edges may hold a rest of a black bar
        return np.asarray(mask)

    def _oriented(self, keyframes: Array) -> Array:
        return oriented(self.sketches.greys[keyframes], self.orientation)

    def _laid_over(self, grey: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(grey, self.warp, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE))

    def _compared(self, squares: Array) -> Array:
        """Each about its own mean, since a fade is the same in any footage."""
        pixels = _reduced(squares)[:, _reduced(self._mask[None])[0] == 1]
        return np.asarray(pixels - pixels.mean(1, keepdims=True))


def overlay_of(sketches: Sketches, candidate: Candidate) -> Overlay | None:
    """The candidate's window, fitted more exactly."""
    guess = Overlay(sketches, candidate.orientation, _warp_into(candidate.window))
    return guess.fitted(candidate.keyframe, candidate.other_keyframe)


def best_shift(overlay: Overlay, take: int, other: int) -> float:
    """The seconds to add to the take's times for the other's, at which their keyframes are nearest to each other."""
    times, other_times = map(overlay.sketches.times_of, (take, other))
    alike = likeness(overlay.own(take), overlay.other(other))
    gaps = other_times - times[:, None]
    # Each pair of keyframes speaks for the shifts near its own gap, by how far it is more alike than the usual pair.
    closeness = -np.log1p(1e-3 - alike)
    shifts = np.unique(np.rint(gaps / SHIFT_STEP)) * SHIFT_STEP
    weights = (1 - abs(gaps.ravel() - shifts[:, None])).clip(0)
    return float(shifts[(weights @ (closeness - closeness.mean()).ravel()).argmax()])


def paired(times: Array, other_times: Array) -> tuple[Array, Array]:
    """The places of the times that are each other's nearest, and near."""
    distances = abs(other_times - times[:, None])
    nearest = distances.argmin(1)
    rows = np.flatnonzero((distances.argmin(0)[nearest] == np.arange(len(times))) & (distances.min(1) <= NEAR))
    return rows, nearest[rows]


def blended(pictures: Array, times: Array, wanted: Array) -> Array:
    """What was probably seen at the `wanted` times, from the keyframes on both sides of each."""
    places = np.interp(wanted, times, np.arange(len(times)))
    return np.asarray((1 - abs(places[:, None] - np.arange(len(times)))).clip(0) @ pictures)


def motion_agreement(own: Array, other: Array) -> float:
    """The correlation of what changes in (n, d) pictures of the same moments. The background cancels out."""
    own, other = (each - each.mean(0) for each in (own, other))
    noise = NOISE**2 * own.size
    return float(np.vdot(own, other) / np.sqrt((np.vdot(own, own) + noise) * (np.vdot(other, other) + noise)))


def likeness(own: Array, other: Array) -> Array:
    """(n, m): the correlation of each picture with each other one."""
    return np.asarray(unit(own) @ unit(other).T)


def _warp_into(window: Array) -> Array:
    x, y, width, height = window
    return np.array([[width, 0, x * SIDE + (width - 1) / 2], [0, height, y * SIDE + (height - 1) / 2]], np.float32)


def _reduced(squares: Array) -> Array:
    column = squares.reshape(-1, SIDE).astype(np.float32)  # one tall picture, which is resized in one call
    reduced = cv2.resize(column, (COMPARED_SIDE, len(squares) * COMPARED_SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(reduced).reshape(len(squares), -1)
