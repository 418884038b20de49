"""Frames as the cut detector holds them, and the measures by which it compares them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

import cv2

from shotseek.common.arrays import Array

EDGE_SPAN = 3
"""Contrast is the difference between pixels this far apart in a row, to which letterbox bars add nothing."""
NOISE = 0.5
"""Levels of contrast granted to any picture, so that noise in a blank one is no change."""
MIN_CHANGE = 0.5
"""A cut changes the picture by at least this share of its contrast."""
SAME_SCENE = 0.5
"""Frames whose edges correlate better than this show one scene, perhaps in another light."""


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    """One frame's glimpse, and what is measured of every frame."""

    time: float
    """Seconds."""
    pixels: Array
    """(height, width, 3) uint8."""
    edges: Array
    """(height, width - EDGE_SPAN, 3) int16: differences along the rows."""
    contrast: float
    """Levels, summed over the glimpse like every distance here."""
    change: float
    """The distance from the frame before."""


@dataclass(frozen=True, slots=True)
class Transition:
    """The passage from one shot to the next, in seconds. The frames strictly inside it show both shots."""

    start: float
    """The last frame that shows only the old shot."""
    boundary: float
    """The frame at which the new shot is said to begin."""
    end: float
    """The first frame that shows only the new shot."""
    strength: float
    """Of two candidates for one transition, the stronger is kept. Only those of one kind can be compared."""

    def mixes(self, time: float) -> bool:
        """Whether the frame at a time shows both shots."""
        return self.start < time < self.end

    def overlaps(self, other: "Transition") -> bool:
        return self.start < other.end and other.start < self.end


_time = attrgetter("time")


def strongest(candidates: Iterable[Transition | None]) -> Transition | None:
    """The strongest candidate, and of equals the first."""
    return max(filter(None, candidates), key=attrgetter("strength"), default=None)


def measure(time: float, glimpse: Array, previous: Moment | None) -> Moment:
    edges = cv2.subtract(glimpse[:, EDGE_SPAN:], glimpse[:, :-EDGE_SPAN], dtype=cv2.CV_16S)
    contrast = cv2.norm(edges, cv2.NORM_L1) + NOISE * edges.size
    change = cv2.norm(previous.pixels, glimpse, cv2.NORM_L1) if previous else 0
    return Moment(time, glimpse, edges, contrast, change)


def index_at(moments: list[Moment], time: float) -> int:
    """The position of the first frame at or after a time."""
    return bisect_left(moments, time, key=_time)


def within(moments: list[Moment], first: float, last: float) -> list[Moment]:
    """The frames from `first` to `last` seconds, both included."""
    return moments[index_at(moments, first) : bisect_right(moments, last, key=_time)]


def distance(first: Moment, second: Moment) -> float:
    return cv2.norm(first.pixels, second.pixels, cv2.NORM_L1)


def edge_distance(first: Moment, second: Moment) -> float:
    return cv2.norm(first.edges, second.edges, cv2.NORM_L1)


def edge_energy(moment: Moment) -> float:
    return cv2.norm(moment.edges, cv2.NORM_L2SQR)


def is_blank(moment: Moment) -> bool:
    """Whether a frame has too few edges to be recognised by them."""
    return correlation(moment, moment) < SAME_SCENE


def correlation(first: Moment, second: Moment) -> float:
    """The correlation of two frames' edges. A blank frame is unrelated to any other."""
    first_energy = edge_energy(first)
    second_energy = edge_energy(second)
    shared = (first_energy + second_energy - cv2.norm(first.edges, second.edges, cv2.NORM_L2SQR)) / 2
    floor = (2 * NOISE) ** 2 * first.edges.size
    return float(shared / ((first_energy + floor) * (second_energy + floor)) ** 0.5)
