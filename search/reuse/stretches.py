"""From a pair of takes that agree to the whole stretch that two videos share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.reuse.alignment import best_shift, likeness, overlay_of
from shotseek.search.reuse.candidates import Candidate, find_candidates
from shotseek.search.reuse.following import SAME_CUT, SLIVER, Follower, Signs
from shotseek.search.reuse.sketches import Sketches, read_sketches

WORTH_FOLLOWING = 0.85
"""The correlation of the closest keyframes from which a pair of takes is followed further."""
WEIGHTS = Signs(motion=2, sameness=2, likeness=0.5, cuts=3, shots=1.5)
"""Rounded from a logistic fit on the first three reels of `benchmarks/reuse.py`."""
ENOUGH = 6.7
"""Of the weighted signs."""
LEAST_SAMENESS = 1.0
"""Whatever the other signs. In a large collection, cuts coincide by chance."""
SHORTEST = 1.5
"""Seconds."""
SAME_SHIFT = 1.0


@dataclass(frozen=True)
class Reuse:
    """Some seconds of one video, and where they occur again."""

    path: Path
    start: float
    end: float
    other_path: Path
    other_start: float
    other_end: float


class _Stretch(NamedTuple):
    video: int
    other_video: int
    start: float
    end: float
    shift: float
    score: float = 0

    @property
    def is_possible(self) -> bool:
        overlaps_itself = self.video == self.other_video and abs(self.shift) < self.end - self.start - SAME_SHIFT
        return self.end - self.start >= SHORTEST and not overlaps_itself

    def swapped(self) -> "_Stretch":
        start, end = self.start + self.shift, self.end + self.shift
        return _Stretch(self.other_video, self.video, start, end, -self.shift, self.score)


def find_reuse(index: Snapshot, within: Sequence[Path]) -> list[Reuse]:
    """Each pair once, in order of path and time. The side that lies `within` those places comes first."""
    in_scope = {source.stem for source in index.sources_within(within)}
    if (sketches := read_sketches(index)) is None:
        return []
    is_wanted = [video.stem in in_scope for video in sketches.videos]
    found: dict[tuple[int, int], list[_Stretch]] = defaultdict(list)
    for candidate in find_candidates(sketches):
        video, other_video = sketches.takes["video"][[candidate.take, candidate.other]].tolist()
        known = found[video, other_video]
        if not (is_wanted[video] or is_wanted[other_video]) or _is_within(known, candidate, sketches):
            continue
        if stretch := _stretch_from(sketches, candidate):
            _add(known, stretch)
            _add(found[other_video, video], stretch.swapped())
    stretches = sorted(each for own in found.values() for each in own if _comes_first(each, is_wanted))
    return sorted((_record(each, sketches) for each in stretches), key=lambda each: (str(each.path), each.start))


def _stretch_from(sketches: Sketches, candidate: Candidate) -> _Stretch | None:
    """At the shift for which most speaks, if that is enough."""
    take, other = candidate.take, candidate.other
    overlay = overlay_of(sketches, candidate)
    if overlay is None or likeness(overlay.own(take), overlay.other(other)).max() < WORTH_FOLLOWING:
        return None
    takes = sketches.takes
    video, other_video = takes["video"][[take, other]].tolist()
    shifts = [float(takes[edge][other] - takes[edge][take]) for edge in ("start", "end")]
    shifts.append(best_shift(overlay, take, other))
    offers = []
    for at, shift in enumerate(shifts):
        if any(abs(shift - earlier) < SAME_CUT for earlier in shifts[:at]):
            continue
        follower = Follower(overlay, shift)
        pieces = follower.pieces_around(take, other)
        stretch = _Stretch(video, other_video, pieces[0].start, pieces[-1].end, shift)
        if stretch.is_possible and (signs := follower.signs(pieces)) and signs.sameness >= LEAST_SAMENESS:
            offers.append(stretch._replace(score=np.dot(signs, WEIGHTS)))
    return max((each for each in offers if each.score >= ENOUGH), key=lambda each: each.score, default=None)


def _add(known: list[_Stretch], new: _Stretch) -> None:
    """It joins those that it goes on from. Of two that share time on both sides at other shifts, the better stays."""
    touching = [each for each in known if each.start - SLIVER <= new.end and new.start <= each.end + SLIVER]
    parts = [new, *(each for each in touching if abs(each.shift - new.shift) < SAME_SHIFT)]
    rivals = [each for each in touching if each not in parts and _overlap(new, each)]
    best = max(parts, key=lambda each: each.score)
    if all(best.score > each.score for each in rivals):
        known[:] = [each for each in known if each not in parts + rivals]
        known.append(best._replace(start=min(each.start for each in parts), end=max(each.end for each in parts)))


def _is_within(known: Sequence[_Stretch], candidate: Candidate, sketches: Sketches) -> bool:
    time, other_time = sketches.times[[candidate.keyframe, candidate.other_keyframe]]
    return any(each.start <= time <= each.end and each.start <= other_time - each.shift <= each.end for each in known)


def _overlap(first: _Stretch, second: _Stretch) -> bool:
    """Whether they share time on both sides, and so are one finding."""
    pairs = ((first, second), (first.swapped(), second.swapped()))
    return all(min(a.end, b.end) - max(a.start, b.start) > SLIVER for a, b in pairs)


def _comes_first(stretch: _Stretch, is_wanted: Sequence[bool]) -> bool:
    if is_wanted[stretch.video] != is_wanted[stretch.other_video]:
        return is_wanted[stretch.video]
    return (stretch.video, 0) < (stretch.other_video, stretch.shift)


def _record(stretch: _Stretch, sketches: Sketches) -> Reuse:
    def side(each: _Stretch) -> tuple[Path, float, float]:
        video = sketches.videos[each.video]
        return video.file, round(max(0.0, each.start), 3), round(min(video.duration, each.end), 3)

    return Reuse(*side(stretch), *side(stretch.swapped()))
