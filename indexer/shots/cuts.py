"""Finding where shots begin, in a stream of glimpses.

Each frame is tried as the end of a cut, and as the middle of a wipe and of a dissolve. One transition can give several
such candidates, of which one becomes the boundary.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from shotseek.common.arrays import Array
from shotseek.indexer.shots.abrupt import cut_ending_at
from shotseek.indexer.shots.gradual import changing_windows, dissolve_in, wipe_in
from shotseek.indexer.shots.moments import Moment, Transition, index_at, measure, strongest, within

LATENCY = 1.5
"""Once a frame has been pushed, every boundary this many seconds before it has been reported."""
CONTEXT = 2.0
"""A boundary depends only on the frames this many seconds either side of it, and on the one frame before it."""

LOOK_AHEAD = 0.75
"""A frame is tried against the frames up to this many seconds after it."""
RIVAL_REACH = LATENCY - LOOK_AHEAD - 0.01
"""A candidate competes with those found within this many seconds of its boundary."""
LOOK_BACK = CONTEXT - RIVAL_REACH - 0.01
"""A frame is tried against the frames up to this many seconds before it."""


@dataclass(frozen=True, slots=True)
class _Candidates:
    """What the frame at `time` may be part of."""

    time: float
    cut: Transition | None
    wipe: Transition | None
    dissolve: Transition | None


class CutDetector:
    """Takes a video's glimpses in order. Both methods return the times of frames that begin a shot, in order."""

    def __init__(self) -> None:
        self.transitions: list[Transition] = []
        """The transitions of all the boundaries reported so far."""
        self._moments: list[Moment] = []
        self._tried = 0
        self._candidates: list[_Candidates] = []
        self._reported_until = -inf

    def push(self, time: float, glimpse: Array) -> list[float]:
        previous = self._moments[-1] if self._moments else None
        self._moments.append(measure(time, glimpse, previous))
        return self._advance(time)

    def finish(self) -> list[float]:
        return self._advance(inf)

    def _advance(self, now: float) -> list[float]:
        """Try each frame, and then judge its candidates, as soon as all the frames that they depend on are in."""
        while self._tried < len(self._moments) and self._moments[self._tried].time + LOOK_AHEAD <= now:
            self._try(self._tried)
            self._tried += 1
        settled = self._settle(now - LATENCY)
        self.transitions += settled
        self._forget(now - LATENCY - CONTEXT)
        return [transition.boundary for transition in settled]

    def _try(self, index: int) -> None:
        moment = self._moments[index]
        near = within(self._moments, moment.time - LOOK_BACK, moment.time + LOOK_AHEAD)
        # However long the frame before was held, a cut is measured from it.
        with_previous = self._moments[index - 1 : index] + near if near[0] is moment else near
        cut = cut_ending_at(with_previous, index_at(with_previous, moment.time))
        windows = changing_windows(near, moment)
        wipe = wipe_in(windows, near) if windows else None
        dissolve = dissolve_in(windows) if windows else None
        if cut or wipe or dissolve:
            self._candidates.append(_Candidates(moment.time, cut, wipe, dissolve))

    def _settle(self, until: float) -> list[Transition]:
        """The winning candidates whose boundaries lie between the last call's `until` and this one's."""
        winners = [
            candidate
            for found in self._candidates
            for candidate in (found.cut, found.wipe, found.dissolve)
            if candidate and self._reported_until < candidate.boundary <= until and self._wins(candidate, found)
        ]
        self._reported_until = until
        return sorted(winners, key=lambda winner: winner.boundary)

    def _wins(self, candidate: Transition, found: _Candidates) -> bool:
        """A wipe beats the cuts inside it, both beat a dissolve nearby, and within a kind the strongest wins."""
        rivals = [other for other in self._candidates if abs(other.time - candidate.boundary) <= RIVAL_REACH]
        cuts = [rival.cut for rival in rivals if rival.cut]
        wipes = [rival.wipe for rival in rivals if rival.wipe]
        if candidate is found.dissolve:
            dissolves = [rival.dissolve for rival in rivals if rival.dissolve]
            return not cuts and not wipes and candidate is strongest(dissolves)
        overlapping_wipes = [wipe for wipe in wipes if wipe.overlaps(candidate)]
        if candidate is found.wipe:
            return candidate is strongest(overlapping_wipes)
        return not overlapping_wipes and candidate is strongest(cut for cut in cuts if cut.overlaps(candidate))

    def _forget(self, before: float) -> None:
        while self._tried > 1 and self._moments[1].time < before:
            del self._moments[0]
            self._tried -= 1
        while self._candidates and self._candidates[0].time < before:
            del self._candidates[0]


def find_cuts(glimpses: Iterable[tuple[float, Array]]) -> list[float]:
    """The times at which shots begin, given all of a video's times and glimpses."""
    detector = CutDetector()
    return [cut for time, glimpse in glimpses for cut in detector.push(time, glimpse)] + detector.finish()
