"""Finding where shots begin, in a stream of glimpses.

A cut is a change from one frame to the next that is large for the picture's contrast, stands out from the motion
around it, and lasts. A dissolve or fade is a frame that is the mean of two unrelated frames before and after it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, isclose
from operator import attrgetter
from statistics import median

import cv2

from shotseek.common.arrays import Array

LATENCY = 1.5
"""Once a frame has been pushed, every boundary this many seconds before it has been reported."""
CONTEXT = 2.0
"""A boundary depends only on the frames this many seconds either side of it, and on the one frame before it."""

EDGE_SPAN = 3
"""Contrast is the difference between pixels this far apart in a row, to which letterbox bars add nothing."""
NOISE = 0.5
"""Levels of contrast granted to any picture, so that noise in a blank one is no change."""
MIN_CHANGE = 0.5
"""A cut changes the picture by at least this share of its contrast."""
SURROUNDINGS = 0.25
"""Seconds either side of a cut: longer than a flash, and than animation holds a drawing."""
OVER_CALMER_SIDE = 2.5
"""A cut is this many times the largest change on its calmer side. The other side may hold a second cut."""
OVER_BUSIER_SIDE = 1.3
"""A cut is this many times the usual change on its busier side, which the start or end of a fast pan is not."""
MIN_LASTING = 0.5
"""If less than this share of the change is left somewhere in the surroundings, it was a flash."""

BLEND_REACHES = (0.25, 0.75)
"""The seconds before and after a frame at which to look for the two shots of a quick and of a slow dissolve."""
MAX_LOPSIDEDNESS = 0.3
"""The two must be about equally far from the frame, which they are not at the ends of a video."""
MAX_BLEND_ERROR = 0.4
"""The middle frame's distance from their mean, as a share of their own distance. A cut gives 0.5, and motion more."""
MAX_KINSHIP = 0.5
"""Frames whose edges correlate better than this show one scene, perhaps in another light."""
DISSOLVE_GAP = LATENCY - max(BLEND_REACHES) - 0.01
"""A dissolve is the best blend within this many seconds, and no cut is as near."""


@dataclass(slots=True)
class _Moment:
    time: float
    pixels: Array
    edges: Array
    contrast: float
    """Summed over the glimpse, like every distance here."""
    change: float
    """The distance from the frame before."""
    is_cut: bool = False
    blend: float = 0
    """Above 0 in a dissolve, and highest in its middle."""


_time = attrgetter("time")


class CutDetector:
    """Takes a video's glimpses in order. Both methods return the times of frames that begin a shot, in order."""

    def __init__(self) -> None:
        self._moments: list[_Moment] = []
        self._measured = 0
        self._judged = 0

    def push(self, time: float, glimpse: Array) -> list[float]:
        edges = cv2.subtract(glimpse[:, EDGE_SPAN:], glimpse[:, :-EDGE_SPAN], dtype=cv2.CV_16S)
        contrast = cv2.norm(edges, cv2.NORM_L1) + NOISE * edges.size
        change = _distance(self._moments[-1].pixels, glimpse) if self._moments else 0
        self._moments.append(_Moment(time, glimpse, edges, contrast, change))
        return self._advance(time)

    def finish(self) -> list[float]:
        return self._advance(inf)

    def _advance(self, now: float) -> list[float]:
        """Measure, and then judge, each frame as soon as all the frames that it depends on are in."""
        moments, starts = self._moments, []
        while self._measured < len(moments) and moments[self._measured].time + max(BLEND_REACHES) <= now:
            moment = moments[self._measured]
            moment.is_cut = self._is_cut(self._measured)
            moment.blend = max(self._blend(moment, reach) for reach in BLEND_REACHES)
            self._measured += 1
        while self._judged < len(moments) and moments[self._judged].time <= now - LATENCY:
            moment = moments[self._judged]
            if moment.is_cut or self._is_mid_dissolve(moment):
                starts.append(moment.time)
            self._judged += 1
        while self._judged > 1 and moments[1].time < now - LATENCY - CONTEXT:
            del moments[0]
            self._measured -= 1
            self._judged -= 1
        return starts

    def _within(self, first: float, last: float) -> list[_Moment]:
        moments = self._moments
        return moments[bisect_left(moments, first, key=_time) : bisect_right(moments, last, key=_time)]

    def _is_cut(self, index: int) -> bool:
        new, old = self._moments[index], self._moments[index - 1]
        contrast = (old.contrast + new.contrast) / 2
        if new.change < MIN_CHANGE * contrast:
            return False
        # At low frame rates the surroundings still hold a frame's step on either side, if it is within reach.
        near = self._within(new.time - CONTEXT + DISSOLVE_GAP, new.time + max(BLEND_REACHES))
        at = bisect_left(near, new.time, key=_time)
        first = max(0, min(at - 2, bisect_left(near, new.time - SURROUNDINGS, key=_time)))
        last = max(at + 2, bisect_right(near, new.time + SURROUNDINGS, key=_time))
        before, after = near[first:at], near[at + 1 : last]

        motions = [[moment.change for moment in side] for side in (before[1:], after) if side] or [[contrast / 2]]
        if new.change < max(OVER_CALMER_SIDE * min(map(max, motions)), OVER_BUSIER_SIDE * max(map(median, motions))):
            return False
        across = [(old, later) for later in after] + [(earlier, new) for earlier in before]
        return all(_distance(a.pixels, b.pixels) > MIN_LASTING * new.change for a, b in across)

    def _blend(self, middle: _Moment, reach: float) -> float:
        around = self._within(middle.time - reach, middle.time + reach)
        first, last = around[0], around[-1]
        if not isclose(middle.time - first.time, last.time - middle.time, rel_tol=MAX_LOPSIDEDNESS):
            return 0
        apart = _distance(first.pixels, last.pixels)
        if apart < MIN_CHANGE * (first.contrast + last.contrast):
            return 0
        mean = cv2.addWeighted(first.pixels, 0.5, last.pixels, 0.5, 0)
        margin = MAX_BLEND_ERROR * apart - _distance(middle.pixels, mean)
        return margin if margin > 0 and _kinship(first, last) < MAX_KINSHIP else 0

    def _is_mid_dissolve(self, moment: _Moment) -> bool:
        if not moment.blend:
            return False
        rivals = self._within(moment.time - DISSOLVE_GAP, moment.time + DISSOLVE_GAP)
        return max(rivals, key=attrgetter("blend")) is moment and not any(rival.is_cut for rival in rivals)


def find_cuts(glimpses: Iterable[tuple[float, Array]]) -> list[float]:
    """The times at which shots begin, given all of a video's times and glimpses."""
    detector = CutDetector()
    return [cut for time, glimpse in glimpses for cut in detector.push(time, glimpse)] + detector.finish()


def _distance(first: Array, second: Array) -> float:
    return cv2.norm(first, second, cv2.NORM_L1)


def _kinship(first: _Moment, second: _Moment) -> float:
    """The correlation of two frames' edges. A blank frame is unrelated to any other."""
    a, b = (cv2.norm(moment.edges, cv2.NORM_L2SQR) for moment in (first, second))
    shared = (a + b - cv2.norm(first.edges, second.edges, cv2.NORM_L2SQR)) / 2
    floor = (2 * NOISE) ** 2 * first.edges.size
    return float(shared / ((a + floor) * (b + floor)) ** 0.5)
