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
from shotseek.indexer.shots.tables import ListedShot

SAMPLE_STEP = 0.2  # seconds; faces can be followed at this rate
LONGEST_TAKE = 12.0  # seconds
JUMP = 12.0  # mean change of a glimpse's levels; a frame this new is sampled at once, so that no brief shot is missed
STILLNESS = 3  # no level of the glimpse has moved by more than this: the last sample's picture serves again
SKETCH_WIDTH = 160
TICK = 1e-3  # seconds; times that are this close are the same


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


def read_takes(
    frames: Iterable[Frame], first: float, last: float, listed: Sequence[ListedShot] | None, resolution: int
) -> Iterator[Take]:
    """The takes from `first` to `last` seconds. Frames outside that stretch only inform the cut detector."""
    shots = listed or ()
    starts = [shot.start for shot in shots]
    breaks = sorted({first, last, *(time for shot in shots for time in (shot.start, shot.end) if first < time < last)})
    take: Take | None = None
    for sample, cut in _samples_and_cuts(frames, breaks, first, last, resolution):
        passed = breaks[bisect.bisect(breaks, sample.time + TICK) - 1]
        if take is None or passed > take.start + TICK:
            start = passed
        elif cut is not None:
            start = cut
        elif sample.time - take.start >= LONGEST_TAKE:
            start = sample.time
        else:
            take.samples.append(sample)
            continue
        if take is not None and (listed is None or take.listed):
            take.end = min(take.end, start)
            yield take
        at = bisect.bisect(starts, sample.time + TICK) - 1
        shot = shots[at] if at >= 0 and sample.time + TICK < shots[at].end else None
        opens = cut is not None or start < TICK or (shot is not None and start < shot.start + TICK)
        end = breaks[min(bisect.bisect(breaks, sample.time + TICK), len(breaks) - 1)]
        take = Take(start, end, opens, shot.id if shot else None, [sample])
    if take is not None and (listed is None or take.listed):
        yield take


def _samples_and_cuts(
    frames: Iterable[Frame], breaks: Sequence[float], start: float, end: float, resolution: int
) -> Iterator[tuple[Sample, float | None]]:
    """Each sample, with the time of the cut since the sample before, if there was one.

    A cut is known only a little after it, so samples wait that long. Only sampled frames are converted or held.
    """
    detector = CutDetector()
    waiting: deque[Sample] = deque()
    cuts: deque[float] = deque()

    def release(until: float) -> Iterator[tuple[Sample, float | None]]:
        while waiting and waiting[0].time < until:
            sample, cut = waiting.popleft(), None
            while cuts and cuts[0] < sample.time + TICK:
                cut = cuts.popleft()
            yield sample, cut if cut is not None and cut > start - TICK else None

    due, stretch, last, seen = start, -1, None, None
    for frame in frames:
        cuts.extend(detector.push(frame.time, frame.glimpse))
        if not start <= frame.time + TICK < end:
            continue
        now = bisect.bisect(breaks, frame.time + TICK)
        change = np.full(1, 255) if seen is None else cv2.absdiff(frame.glimpse, seen)
        if now != stretch or frame.time + TICK >= due or change.mean() > JUMP:
            if last is None or change.max() > STILLNESS:
                last, seen = frame.picture(resolution), frame.glimpse
            waiting.append(Sample(frame.time, last))
            due, stretch = frame.time + SAMPLE_STEP, now
        yield from release(frame.time - LATENCY)
    cuts.extend(detector.finish())
    yield from release(np.inf)
    if cuts and cuts[-1] < end - TICK and last is not None and cuts[-1] > start:
        # A cut after the last sample, as in mid-dissolve at a segment's end, must still open its shot.
        yield Sample(cuts[-1], last), cuts[-1]
