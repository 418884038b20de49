"""What every frame selector is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from shotseek.common.arrays import Picture
from shotseek.features.faces.face import Face


@dataclass(frozen=True)
class Candidate:
    """One frame of a track."""

    time: float
    """Seconds."""
    face: Face
    crop: Picture
    """The aligned face, (112, 112, 3) BGR."""


class FrameSelector(Protocol):
    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        """The indices of `count` different candidates, or of all if there are fewer, the best first."""


def in_time_order(candidates: Sequence[Candidate]) -> list[int]:
    """The candidates' indices, the earliest first."""
    return sorted(range(len(candidates)), key=lambda index: candidates[index].time)
