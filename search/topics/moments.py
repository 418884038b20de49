"""The times in `VIDEO@TIME` and `VIDEO@START-END`, where a time is seconds or H:MM:SS."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted

_TIME = r"(?:\d{1,6}:){0,2}(?:-?\d+(?:[.,]\d*)?|\.\d+)"
_MOMENT = re.compile(rf"(.+)@\s*({_TIME})s?(?:\s*[-–]\s*({_TIME})s?)?", re.DOTALL)
"""Its groups are the file and the one or two times."""


class Footage(NamedTuple):
    file: Path
    time: float | None = None
    end: float | None = None


def split_times(text: str, find_file: Callable[[str], Path] = Path) -> Footage:
    """If a file exists under the whole text, the @ is taken as part of its name."""
    whole = find_file(text)
    match = _MOMENT.fullmatch(text)
    if not match or os.path.lexists(whole):
        return Footage(whole)
    name, *written = match.groups()
    times = [_seconds(time, text) for time in written if time]
    if len(times) > 1 and times[1] <= times[0]:
        raise ShotseekError(f"{quoted(text)} does not end after it starts; write a clip as in a.mp4@3.5-6")
    return Footage(find_file(name), *times)


def _seconds(time: str, text: str) -> float:
    *hours_and_minutes, written_seconds = time.split(":")
    minutes = 0
    for part in hours_and_minutes:
        minutes = 60 * minutes + int(part)
    seconds = float(written_seconds.replace(",", "."))
    if not 0 <= seconds < math.inf:
        raise ShotseekError(f"{quoted(text)} names no moment of a video; give seconds from its start, as in a.mp4@3.5")
    return 60 * minutes + seconds
