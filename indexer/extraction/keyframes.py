"""Choosing keyframes by content: dense where the picture changes, sparse where it does not.

A *view* is a keyframe that shows something new as a whole, and gets every descriptor. Any other keyframe refreshes
the local features of the regions that have changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.extraction.takes import Sample, Take

KEYFRAME_STEP = 1.0  # seconds; small objects are lost at lower rates
VIEW_STEP = 3.0  # seconds between views, at least
CHANGED_LEVELS = 14  # of grey, in the sketch; coding noise stays below it
REFRESH_SHARE = 0.004  # of the picture, changed: the size of the smallest findable object
NEW_VIEW_SHARE = 0.55  # of the picture, changed since the last view
CLASSIC_STEP, CLASSIC_VIEW_STEP = 0.4, 2.5  # seconds: dense for NII System 1, 0.4 a second for System 2


@dataclass(frozen=True)
class Keyframe:
    sample: Sample
    changed: Array | None
    """(height, width) bool: what differs from all that was described before. None for a view."""


class KeyframeChooser:
    """Remembers what it has described since the last cut, so that a static camera yields one keyframe."""

    def __init__(self) -> None:
        self._view: Sample | None = None
        self._described: Array = np.empty(0)

    def choose(self, take: Take) -> Iterator[Keyframe]:
        if take.after_cut:
            self._view = None
        for window in [take.samples[:1], take.samples[-1:]] if take.still else _windows(take, KEYFRAME_STEP):
            sample = max(window, key=_sharpness)
            if self._is_new_view(sample):
                self._view, self._described = sample, sample.sketch.copy()
                yield Keyframe(sample, None)
                continue
            changed = _changed(sample.sketch, self._described)
            if changed.mean() >= REFRESH_SHARE:
                around = cv2.dilate(changed, np.ones((5, 5), np.uint8))
                np.copyto(self._described, sample.sketch, where=around > 0)
                yield Keyframe(sample, cv2.resize(around, sample.grey.shape[::-1]) > 0)

    def _is_new_view(self, sample: Sample) -> bool:
        if self._view is None:
            return True
        due = sample.time - self._view.time >= VIEW_STEP
        return due and _changed(sample.sketch, self._view.sketch).mean() >= NEW_VIEW_SHARE


def classic_keyframes(take: Take) -> Iterator[Keyframe]:
    """Keyframes at the fixed rates of NII's systems."""
    views = [window[len(window) // 2].time for window in _windows(take, CLASSIC_VIEW_STEP)]
    for window in _windows(take, CLASSIC_STEP):
        view = next((sample for sample in window if sample.time in views), None)
        yield Keyframe(view, None) if view else Keyframe(window[0], np.ones(window[0].grey.shape, bool))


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
