"""Choosing keyframes by content: dense where the picture changes, sparse where it does not.

A *view* is a keyframe that shows something new as a whole, and gets every descriptor. Any other keyframe refreshes
the local features of the regions that have changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.indexer.structure.takes import Sample, Take

KEYFRAME_STEP = 1.0
"""Seconds between keyframes where something changes. Small objects are lost at lower rates."""
VIEW_STEP = 3.0
"""The least number of seconds between views."""
CHANGED_LEVELS = 14
"""A pixel of the sketch has changed if it moves by more grey levels than this. Coding noise stays below it."""
REFRESH_SHARE = 0.004
"""The share of the picture that must change for a keyframe: the size of the smallest findable object."""
NEW_VIEW_SHARE = 0.55
"""The share that must have changed since the last view for a new one."""
CLASSIC_STEP = 0.4
"""Seconds between the keyframes of NII's System 1."""
CLASSIC_VIEW_STEP = 2.5
"""Seconds between those of its System 2."""


@dataclass(frozen=True)
class Keyframe:
    sample: Sample
    changed: Array | None
    """(height, width) bool: what differs from all that was described before. None for a view."""

    @property
    def picture(self) -> Picture:
        return self.sample.picture

    @property
    def is_view(self) -> bool:
        return self.changed is None


class KeyframeChooser:
    """Remembers what it has described since the last cut, so that a static camera yields one keyframe."""

    def __init__(self) -> None:
        self._view: Sample | None = None
        self._described: Array = np.empty(0)
        """The sketch of the last view, with each later keyframe's changes painted in."""

    def choose(self, take: Take) -> Iterator[Keyframe]:
        if take.after_cut:
            self._view = None
        windows = [take.samples[:1], take.samples[-1:]] if take.still else _windows(take, KEYFRAME_STEP)
        for window in windows:
            sample = max(window, key=_sharpness)
            if self._is_new_view(sample):
                yield self.keyframe(sample, is_view=True)
            elif _changed(sample.sketch, self._described).mean() >= REFRESH_SHARE:
                yield self.keyframe(sample, is_view=False)

    def keyframe(self, sample: Sample, *, is_view: bool) -> Keyframe:
        """Make the next keyframe of this sample, whether it is chosen now or was when the structure was stored."""
        if is_view:
            self._view = sample
            self._described = sample.sketch.copy()
            return Keyframe(sample, None)
        around = cv2.dilate(_changed(sample.sketch, self._described), np.ones((5, 5), np.uint8))
        np.copyto(self._described, sample.sketch, where=around > 0)
        return Keyframe(sample, cv2.resize(around, sample.grey.shape[::-1]) > 0)

    def _is_new_view(self, sample: Sample) -> bool:
        if self._view is None:
            return True
        is_due = sample.time - self._view.time >= VIEW_STEP
        return is_due and _changed(sample.sketch, self._view.sketch).mean() >= NEW_VIEW_SHARE


def classic_keyframe(sample: Sample, *, is_view: bool) -> Keyframe:
    """NII's systems describe all of every keyframe."""
    return Keyframe(sample, None if is_view else np.ones(sample.grey.shape, bool))


def classic_keyframes(take: Take) -> Iterator[Keyframe]:
    """Keyframes at the fixed rates of NII's systems."""
    views = [window[len(window) // 2].time for window in _windows(take, CLASSIC_VIEW_STEP)]
    for window in _windows(take, CLASSIC_STEP):
        view = next((sample for sample in window if sample.time in views), None)
        yield classic_keyframe(view or window[0], is_view=view is not None)


def _windows(take: Take, step: float) -> list[list[Sample]]:
    """The take's samples in equal stretches of about `step` seconds."""
    count = max(1, round((take.end - take.start) / step))
    windows: dict[int, list[Sample]] = {}
    for sample in take.samples:
        share = (sample.time - take.start) / max(take.end - take.start, step)
        windows.setdefault(min(int(share * count), count - 1), []).append(sample)
    return list(windows.values())


def _sharpness(sample: Sample) -> float:
    return cv2.norm(cv2.Laplacian(sample.grey, cv2.CV_16S), cv2.NORM_L1)


def _changed(sketch: Array, before: Array) -> Array:
    """uint8, 1 where the sketches differ."""
    return (cv2.absdiff(sketch, before) > CHANGED_LEVELS).astype(np.uint8)
