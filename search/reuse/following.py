"""Stepping through two videos side by side, from cut to cut of either, for as long as they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.search.reuse.alignment import Overlay, blended, likeness, motion_agreement, paired

SAME_PICTURE = 0.6
"""The correlation from which two pictures go on a stretch. Its neighbours are unrelated, so this can be low."""
CLOSEST_PAIRS = 3
"""So many, from as many pieces, are compared part by part."""
SAME_MOTION = 0.5
"""A lower correlation of motion says nothing, however long it lasts. Speakers repeat their gestures."""
LEAST_MISMATCH = 0.08
"""A still camera's pictures are closer than this at any two times, so closeness alone is never enough."""
SAME_CUT = 0.35
"""Seconds by which two videos' cuts may differ. The shift is only known about so well."""
SAME_LENGTH = 0.07
"""Seconds by which a shot's length may differ in a copy, at another frame rate."""
SLIVER = 0.5
"""Seconds. A piece so short, between two cuts that nearly meet, says nothing."""


class Piece(NamedTuple):
    """Where one take of each video overlaps, in the first video's time."""

    take: int
    other: int
    start: float
    end: float
    overlay: Overlay
    """Black bars are cut off take by take, so that of the piece before may not suit it."""


class Signs(NamedTuple):
    """What speaks for a stretch being the same footage in both videos."""

    motion: float
    """The correlation of what changes, as Fisher's z, times the root of the number of changes."""
    sameness: float
    """How little the closest pair of keyframes differs: the negative logarithm of their mismatch."""
    likeness: float
    """As Fisher's z, of the usual pair of keyframes."""
    cuts: float
    """Those that both videos have."""
    shots: float
    """Whole ones that are equally long in both."""


@dataclass(frozen=True)
class Follower:
    overlay: Overlay
    shift: float
    """The seconds to add to the first video's times for the other's."""

    def pieces_around(self, take: int, other: int) -> list[Piece]:
        middle = self._piece(take, other, self.overlay)
        return [*reversed(self._follow(middle, -1)), middle, *self._follow(middle, 1)]

    def signs(self, pieces: Sequence[Piece]) -> Signs | None:
        """None if no keyframe of one video is near one of the other."""
        sketches = self.overlay.sketches
        pairs = []
        closest = []
        motions = []
        changes = []
        for piece in (each for each in pieces if self._has_keyframes(each)):
            times, other_times = sketches.times_of(piece.take) + self.shift, sketches.times_of(piece.other)
            rows, columns = paired(times, other_times)
            own, other = piece.overlay.own(piece.take), piece.overlay.other(piece.other)
            keyframes = sketches.keyframes_of(piece.take)[rows], sketches.keyframes_of(piece.other)[columns]
            found = zip(likeness(own[rows], other[columns]).diagonal(), *keyframes, strict=True)
            own_pairs = [pair for pair in found if sketches.is_footage[pair[1]]]
            pairs += [alike for alike, *_ in own_pairs]
            closest += [(*max(own_pairs), piece.overlay)] if own_pairs else []
            if len(rows) > 1:
                between = (times[rows] + other_times[columns]) / 2
                motions.append(motion_agreement(blended(own, times, between), blended(other, other_times, between)))
                changes.append(len(rows) - 1)
        if not pairs:
            return None
        closest = sorted(closest, key=lambda each: -each[0])[:CLOSEST_PAIRS]
        mismatch = min(
            (overlay.fitted(own, other) or overlay).mismatch(own, other) for _, own, other, overlay in closest
        )
        motion = np.average(motions, weights=changes) if changes else 0
        return Signs(
            motion=_fisher(motion) * np.sqrt(sum(changes)) if motion >= SAME_MOTION else 0,
            sameness=-np.log(max(mismatch, LEAST_MISMATCH)),
            likeness=_fisher(np.median(pairs)),
            cuts=sum(self._is_shared_cut(*two) for two in pairwise(pieces)),
            shots=sum(self._is_cut_alike(piece) for piece in pieces),
        )

    def _piece(self, take: int, other: int, overlay: Overlay) -> Piece:
        takes = self.overlay.sketches.takes
        start = max(takes["start"][take], takes["start"][other] - self.shift)
        end = min(takes["end"][take], takes["end"][other] - self.shift)
        return Piece(take, other, float(start), float(end), overlay)

    def _follow(self, piece: Piece, step: int) -> list[Piece]:
        """The pieces after this one, or with a `step` of -1 before it, for as long as the videos agree."""
        agreeing: list[Piece] = []
        undecided: list[Piece] = []
        while following := self._next(piece, step):
            piece, verdict = self._judged(following)
            undecided.append(piece)
            if verdict or (verdict is False and self._is_cut_alike(piece)):
                agreeing += undecided
                undecided = []
            elif verdict is False:
                break
        return agreeing

    def _next(self, piece: Piece, step: int) -> Piece | None:
        """None at either video's end, and at a gap between listed shots."""
        takes = self.overlay.sketches.takes
        edge = takes["end" if step > 0 else "start"]
        lead = step * (edge[piece.other] - self.shift - edge[piece.take])  # how much further the other's take goes
        take = piece.take + step * (lead >= -SAME_CUT)
        other = piece.other + step * (lead <= SAME_CUT)
        for new, old in ((take, piece.take), (other, piece.other)):
            if not 0 <= new < len(edge) or takes["video"][new] != takes["video"][old]:
                return None
            if takes["start"][max(new, old)] - takes["end"][min(new, old)] > SLIVER:
                return None
        return self._piece(int(take), int(other), self.overlay)

    def _judged(self, piece: Piece) -> tuple[Piece, bool | None]:
        """The piece with an overlay that suits it, and whether the videos agree in it. None if it shows nothing."""
        if piece.end - piece.start < SLIVER or not self._has_keyframes(piece):
            return piece, None
        sketches = self.overlay.sketches
        rows = self._standing_for(piece.take, piece.start, piece.end)
        columns = self._standing_for(piece.other, piece.start + self.shift, piece.end + self.shift)
        own, other = sketches.keyframes_of(piece.take)[rows], sketches.keyframes_of(piece.other)[columns]
        if not sketches.is_footage[np.append(own, other)].any():
            return piece, None
        alike = likeness(piece.overlay.own(piece.take)[rows], piece.overlay.other(piece.other)[columns])
        if alike.max() >= SAME_PICTURE:
            return piece, True
        gaps = abs(sketches.times[own, None] + self.shift - sketches.times[other])
        row, column = np.unravel_index(gaps.argmin(), gaps.shape)
        refitted = piece.overlay.refitted(own[row], other[column])
        return piece._replace(overlay=refitted or piece.overlay), refitted is not None

    def _standing_for(self, take: int, start: float, end: float) -> Array:
        """The places of a take's keyframes in these seconds, or else of the last one before them."""
        first, stop = self.overlay.sketches.times_of(take).searchsorted([start - SLIVER, end + SLIVER])
        return np.arange(first, stop) if stop > first else np.array([max(0, first - 1)])

    def _has_keyframes(self, piece: Piece) -> bool:
        counts = self.overlay.sketches.takes["count"]
        return bool(counts[piece.take] and counts[piece.other])

    def _is_shared_cut(self, before: Piece, after: Piece) -> bool:
        after_cut = self.overlay.sketches.takes["after_cut"]
        both_change = before.take != after.take and before.other != after.other
        return bool(both_change and after_cut[after.take] and after_cut[after.other])

    def _is_cut_alike(self, piece: Piece) -> bool:
        """Whether it is one whole shot of both videos. In fast motion, their keyframes may not look alike."""
        takes = self.overlay.sketches.takes
        late, long = (takes[edge][piece.other] - self.shift - takes[edge][piece.take] for edge in ("start", "end"))
        is_whole = takes["is_shot"][piece.take] and takes["is_shot"][piece.other]
        return bool(is_whole and abs(late) <= SAME_CUT and abs(long - late) <= SAME_LENGTH)


def _fisher(correlation: float) -> float:
    return float(np.arctanh(np.clip(correlation, -0.99, 0.99)))
