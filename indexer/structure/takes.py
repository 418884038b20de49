"""Cutting a stream of frames into takes: short runs of sampled frames that hold no cut.

A take is the unit that is described at once, so its length bounds a worker's memory. A shot is one or more takes.
"""

import bisect
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.indexer.media.video import Frame
from shotseek.indexer.shots.cuts import LATENCY, CutDetector
from shotseek.indexer.shots.moments import Transition
from shotseek.indexer.shots.tables import ListedShot

SAMPLE_STEP = 0.2
"""Seconds between samples. Faces can be followed at this rate."""
LONGEST_TAKE = 12.0
"""Seconds after which a take in which something moves is ended."""
JUMP = 12.0
"""A frame whose glimpse has changed by this many levels on average is sampled at once, so no brief shot is missed."""
STILLNESS = 3
"""If no level of the glimpse has changed by more than this, the last sample's picture is used again."""
SKETCH_WIDTH = 160
"""Pixels along the longer side of a sample's sketch."""
TICK = 1e-3
"""Times that are within this many seconds of each other are the same."""


@dataclass
class Sample:
    time: float
    picture: Picture

    @cached_property
    def grey(self) -> Array:
        return cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY)

    @cached_property
    def sketch(self) -> Array:
        """A small grey copy, for seeing what has changed."""
        scale = SKETCH_WIDTH / max(self.grey.shape)
        size = [max(1, round(side * scale)) for side in self.grey.shape[::-1]]
        return cv2.resize(self.grey, size, interpolation=cv2.INTER_AREA)


@dataclass
class Take:
    start: float
    end: float
    after_cut: bool
    """False if the picture runs on from the take before."""
    listed: str | None = None
    """The id of its shot, if a shot table gives one."""
    samples: list[Sample] = field(default_factory=list)

    @property
    def still(self) -> bool:
        """Whether nothing moves in it, so that all its samples share one picture."""
        return self.samples[0].picture is self.samples[-1].picture


def read_takes(
    frames: Iterable[Frame], first: float, last: float, listed: Sequence[ListedShot] | None, resolution: int
) -> Iterator[Take]:
    """The takes from `first` to `last` seconds. Frames outside that stretch only inform the cut detector."""
    stretch = _Stretch(first, last, listed or ())
    detector = CutDetector()
    samples = _samples_and_cuts(frames, detector, stretch, resolution)
    for take in _group_into_takes(_with_stand_ins(samples, stretch), stretch):
        if listed is None or take.listed:
            _drop_mixed_samples(take, detector.transitions)
            yield take


def _drop_mixed_samples(take: Take, transitions: Sequence[Transition]) -> None:
    """A frame that shows two shots makes a poor keyframe, so it is kept only in a take that has no other."""
    near = [transition for transition in transitions if transition.start < take.end and take.start < transition.end]
    clean = [sample for sample in take.samples if not any(transition.mixes(sample.time) for transition in near)]
    take.samples = clean or take.samples


class _Stretch:
    """Part of a video, and its breaks: its own ends, and the starts and ends of listed shots."""

    def __init__(self, first: float, last: float, shots: Sequence[ListedShot]) -> None:
        self.first = first
        self.last = last
        self.shots = shots
        inner = (time for shot in shots for time in (shot.start, shot.end) if first < time < last)
        self._breaks = sorted({first, last, *inner})

    def holds(self, time: float) -> bool:
        return self.first <= time + TICK < self.last

    def breaks_around(self, time: float) -> tuple[float, float]:
        after = bisect.bisect(self._breaks, time + TICK)
        return self._breaks[after - 1], self._breaks[after]

    def shot_at(self, time: float) -> ListedShot | None:
        return next((shot for shot in self.shots if shot.start <= time + TICK < shot.end), None)


def _samples_and_cuts(
    frames: Iterable[Frame], detector: CutDetector, stretch: _Stretch, resolution: int
) -> Iterator[tuple[Sample | None, list[float]]]:
    """Each sample with the cuts since the sample before, and then None with the cuts after the last.

    A cut is known only a little after it, so samples wait that long. Only sampled frames are converted or held.
    """
    waiting: deque[Sample] = deque()
    cuts: deque[float] = deque()

    def release(until: float) -> Iterator[tuple[Sample, list[float]]]:
        while waiting and waiting[0].time < until:
            sample = waiting.popleft()
            yield sample, [cuts.popleft() for _ in range(bisect.bisect(cuts, sample.time + TICK))]

    due = stretch.first
    picture: Picture | None = None
    pictured = np.empty(0)  # the glimpse of the frame that `picture` shows
    for frame in frames:
        cuts.extend(filter(stretch.holds, detector.push(frame.time, frame.glimpse)))
        if not stretch.holds(frame.time):
            continue
        if frame.time + TICK >= due or cv2.norm(frame.glimpse, pictured, cv2.NORM_L1) > JUMP * pictured.size:
            if picture is None or cv2.norm(frame.glimpse, pictured, cv2.NORM_INF) > STILLNESS:
                picture = frame.picture(resolution)
                pictured = frame.glimpse
            waiting.append(Sample(frame.time, picture))
            due = min(frame.time + SAMPLE_STEP, stretch.breaks_around(frame.time)[1])
        yield from release(frame.time - LATENCY)
    cuts.extend(filter(stretch.holds, detector.finish()))
    yield from release(np.inf)
    yield None, list(cuts)


def _with_stand_ins(
    samples: Iterable[tuple[Sample | None, list[float]]], stretch: _Stretch
) -> Iterator[tuple[Sample, float | None]]:
    """Each sample with the cut that it follows, if any. A shot that falls between two samples borrows a picture."""
    before: Sample | None = None
    for sample, cuts in samples:
        since = before.time if before else -np.inf
        until = sample.time if sample else stretch.last
        # The last cut opens the sample's own shot, unless a break lies between them.
        own_cut = None
        if sample and cuts and cuts[-1] + TICK > stretch.breaks_around(until)[0]:
            own_cut = cuts.pop()
        unsampled = (shot.start for shot in stretch.shots if since + TICK < shot.start and shot.end <= until + TICK)
        if neighbour := before or sample:
            for time in sorted(filter(stretch.holds, {*cuts, *unsampled})):
                yield Sample(time, neighbour.picture), time if time in cuts else None
        if sample:
            yield sample, own_cut
        before = sample


def _group_into_takes(samples: Iterable[tuple[Sample, float | None]], stretch: _Stretch) -> Iterator[Take]:
    """A take ends at a break, at a cut, and when too long. A still one shares one picture, so it may grow on."""
    take: Take | None = None
    for sample, cut in samples:
        last_break, next_break = stretch.breaks_around(sample.time)
        if take is None or last_break > take.start + TICK:
            start = last_break
        elif cut is not None:
            start = cut
        elif sample.time - take.start >= LONGEST_TAKE and sample.picture is not take.samples[0].picture:
            start = sample.time
        else:
            take.samples.append(sample)
            continue
        if take is not None:
            take.end = min(take.end, start)
            yield take
        shot = stretch.shot_at(sample.time)
        after_cut = cut is not None or start < TICK or (shot is not None and start < shot.start + TICK)
        take = Take(start, next_break, after_cut, shot.id if shot else None, [sample])
    if take is not None:
        yield take
