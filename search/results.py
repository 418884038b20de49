"""What a search gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shotseek.common.boxes import Box


@dataclass(frozen=True)
class Hit:
    """Times are seconds from the video's first frame. The box is in upright display pixels."""

    rank: int
    shot: str
    score: float
    """Higher is better. Scores compare within one search only."""
    path: Path
    start: float
    end: float
    time: float
    """The moment of the best match."""
    box: Box | None
    confident: bool
    """Whether `probability` is 0.75 or more. With no confident hit, the target is probably not in the index."""
    channels: dict[str, float] = field(default_factory=dict)
    """What each channel gave to the score."""
    timecode: str | None = None
    """`time` in the source's own time code, if the file has one."""
    speech: list[tuple[str, bool]] = field(default_factory=list)
    """For a search with words: what is said in the shot, in pieces, True where they match."""
    probability: float | None = None
    """That the shot shows what is asked for. It never rises with the rank. None if no model knows the channels used."""
    boxes: list[Box] = field(default_factory=list)
    """Every instance that was found at `time`, of all the targets. `box` is the first."""
    transcribed: bool = False
    """Whether `speech` is from a machine-made transcript."""
    in_: float = 0.0
    out: float = 0.0
    """The stretch around `time` in which the target is on screen, or the words are said. It lies within the shot."""
    frame_rate: float | None = None
    """The video's. None for a still."""
    first_timecode: str | None = None
    """The source's own time code at its first frame, if it has one."""

    def as_dict(self) -> dict[str, Any]:
        """Its fields under the names that JSON has for them. Python alone cannot call one `in`."""
        return {name.removesuffix("_"): value for name, value in vars(self).items()}
