"""Selects: the stretches of indexed videos that are to go to an editor, counted in their own frames."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.manifest import Source
from shotseek.search.results import Hit

TITLE = "Shotseek selects"
NTSC_RATES = tuple(rate * 1000 / 1001 for rate in (24, 30, 48, 60))
RATE_ROUNDING = 2e-4
"""Files state a rate such as 23.976 only to about this share of it."""


class Select(NamedTuple):
    """Some seconds of the video that a shot is in. They may reach beyond that shot."""

    shot: str
    in_: float
    out: float


@dataclass(frozen=True)
class Cut:
    source: Source
    shot: str
    rate: float
    first: int
    stop: int
    """The numbers of its first frame and of the one after its last, from 0."""

    @property
    def path(self) -> Path:
        return self.source.file


def cuts_of(index: Snapshot, selects: Iterable[Hit | Select], handles: float) -> list[Cut]:
    """Each with `handles` seconds more at both ends, as far as its video goes. Stills are left out."""
    if not 0 <= handles < inf:
        raise ShotseekError("give handles of 0 seconds or more")
    sources = [(select, index.source_of(index.shot_number(select.shot))) for select in selects]
    if stills := sum(source.still for _, source in sources):
        notify(f"Stills have no frames to cut, so {stills:,} of the {len(sources):,} hits are left out.")
    cuts = [_cut(select, source, handles) for select, source in sources if not source.still]
    if not cuts:
        raise ShotseekError("there is no hit in a video, so there is nothing to cut")
    return cuts


def _cut(select: Hit | Select, source: Source, handles: float) -> Cut:
    rate = _exact_rate(source.frame_rate)
    frames = max(1, round(source.duration * rate))
    extra = round(handles * rate)
    first = min(round(select.in_ * rate), frames - 1)
    stop = max(round(select.out * rate), first + 1)
    return Cut(source, select.shot, rate, max(0, first - extra), min(frames, stop + extra))


def _exact_rate(stated: float) -> float:
    usual = (float(round(stated)), *NTSC_RATES)
    return next((rate for rate in usual if abs(rate - stated) < RATE_ROUNDING * stated), stated)
