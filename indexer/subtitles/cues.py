"""Subtitles as the index keeps them, and which of them belong to each shot."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(frozen=True)
class Cue:
    """One line of plain text, said between two times in seconds from the video's first frame.

    Where a format says when each word is spoken, each word is a cue that ends as it starts.
    """

    start: float
    end: float
    text: str


Track: TypeAlias = list[Cue]
"""The cues of one file, stream or language, in order of time."""


@dataclass
class Subtitles:
    tracks: list[Track] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What could not be used, and why."""

    def extend(self, other: "Subtitles") -> None:
        self.tracks += other.tracks
        self.notices += other.notices


@dataclass(frozen=True)
class Quote:
    """What is said in a shot, for a query."""

    pieces: list[tuple[str, bool]]
    """A stretch of one track's plain text, with True for the pieces that match."""
    time: float | None
    """When the match is said. None if nothing in the speech matches."""
    end: float | None = None
    """When it has been said."""
    is_transcribed: bool = False
    """Whether a machine has written it down, and not a subtitler."""


def cues_by_shot(track: Track, spans: Sequence[tuple[float, float]]) -> list[Track]:
    """The cues in each of a video's shots, given the shots' (start, end) in order.

    A cue that crosses a cut goes whole to both shots, since nothing says when each of its words is spoken.
    """
    starts = [start for start, _ in spans]
    ends = [end for _, end in spans]
    by_shot: list[Track] = [[] for _ in spans]
    for cue in track:
        first = bisect_right(ends, cue.start)
        stop = bisect_left(starts, cue.end) if cue.end > cue.start else bisect_right(starts, cue.start)
        for shot in range(first, stop):
            by_shot[shot].append(cue)
    return by_shot


def speech_of(cues: Track) -> str:
    return " ".join(cue.text for cue in cues)


def shifted(track: Track, seconds: float) -> Track:
    return [Cue(cue.start + seconds, cue.end + seconds, cue.text) for cue in track]
