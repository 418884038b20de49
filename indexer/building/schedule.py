"""Turning pending files into jobs, keeping the workers busy, and collecting finished sources."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.cues import store_cues
from shotseek.indexer.building.workers import Workers
from shotseek.indexer.extraction.jobs import Stills, Stretch, Survey
from shotseek.indexer.media.video import Video
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_sources
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.text.subtitles import Cue
from shotseek.indexer.toolkit import Toolkit

SEGMENT = 75.0  # seconds: long enough that seeking costs little, short enough to share out and to lose
BATCH = 24  # stills
STILL_COST = 40_000  # a still takes about as long as this many bytes of video

Timing: TypeAlias = Callable[[Array], list[ListedShot]]
"""A video's listed shots, given its frame times."""


@dataclass(frozen=True)
class Outcome:
    source: Source
    failure: str = ""


@dataclass
class _Task:
    job: Callable[[], Any]
    sources: Sequence[Source]
    finish: Callable[[Any], None]
    tried: bool = False


@dataclass
class Schedule:
    store: Store
    toolkit: Toolkit
    timings: Mapping[str, Timing]
    advance: Callable[[float], None]
    """Told of each piece of work done, in the units of `cost`."""
    _queue: deque[_Task] = field(default_factory=deque)
    _outcomes: list[Outcome] = field(default_factory=list)
    _failed: set[str] = field(default_factory=set)

    def run(self, pending: Sequence[Source], workers: Workers) -> Iterator[list[Outcome]]:
        """Yield what has ended since the last time. A batch of stills comes whole, as it must be published."""
        for video in (source for source in pending if not source.still):
            self._queue.append(_Task(Survey(Path(video.path)), [video], partial(self._divide, video)))
        stills = [source for source in pending if source.still]
        self._queue.extend(self._batch(stills[at : at + BATCH]) for at in range(0, len(stills), BATCH))
        running: dict[Future[Any], _Task] = {}
        while self._queue or running:
            while self._queue and len(running) < workers.slots:
                task = self._queue.popleft()
                if task.sources[0].stem in self._failed:
                    continue
                if not isinstance(task.job, Survey) and task.job.out.exists():  # type: ignore[attr-defined]
                    task.finish(None)
                else:
                    running[workers.submit(task.job)] = task
            yield list(self._outcomes)
            self._outcomes.clear()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._settle(running.pop(future), future)
        yield self._outcomes

    def _settle(self, task: _Task, future: Future[Any]) -> None:
        error, source = future.exception(), task.sources[0]
        if error is None:
            task.finish(future.result())
        elif isinstance(error, OSError) and Path(source.path).exists():
            raise error  # the index's disk, not this file
        elif len(task.sources) > 1:
            self._queue.extendleft(self._batch([still]) for still in task.sources)
        elif isinstance(error, ShotseekError):
            self._fail(source, str(error))
        elif not task.tried:
            self._queue.appendleft(replace(task, tried=True))
        else:
            self._fail(source, f"{source.path} made its worker crash or hang twice ({type(error).__name__})")

    def _fail(self, source: Source, reason: str) -> None:
        if source.stem not in self._failed:
            self._failed.add(source.stem)
            self._outcomes.append(Outcome(source, reason))
            self.advance(cost(source))

    def _batch(self, stills: Sequence[Source]) -> _Task:
        name = digest(self.toolkit.settings, [(still.stem, still.fingerprint) for still in stills])

        def finish(_: None) -> None:
            for still, found in zip(stills, read_sources(self.store.part(name)), strict=True):
                if found.note:
                    self._fail(still, found.note)
                else:
                    self._outcomes.append(Outcome(replace(still, width=found.width, height=found.height, parts=[name])))
                    self.advance(cost(still))

        paths = {still.stem: Path(still.path) for still in stills}
        return _Task(Stills(paths, self.toolkit, self.store.part(name)), stills, finish)

    def _divide(self, source: Source, survey: tuple[Video, list[Cue]]) -> None:
        video, cues = survey
        listed = self.timings[source.stem](video.frame_times) if source.stem in self.timings else None
        if listed == []:
            return self._fail(source, f"{source.path} ends before its first listed shot: check the shot table")
        spans = list(pairwise(_edges(video, listed)))
        parts = [digest(self.toolkit.settings, source.stem, source.fingerprint, source.listing, span) for span in spans]
        unfinished = set(parts)

        def finish(part: str, _: None) -> None:
            unfinished.remove(part)
            self.advance(cost(source) / len(parts))
            if not unfinished:
                notes = (read_sources(self.store.part(name))[0].note for name in parts)
                facts = {name: getattr(video, name) for name in ("width", "height", "duration", "frame_rate", "title")}
                damage = "; ".join(dict.fromkeys(filter(None, notes)))
                done = replace(source, **facts, timecode=video.timecode, damage=damage, parts=parts)
                self._outcomes.append(Outcome(store_cues(self.store, done, embedded=cues)))

        for part, (start, end) in reversed(list(zip(parts, spans, strict=True))):
            shots = listed and [shot for shot in listed if shot.start < end and shot.end > start]
            job = Stretch(source.stem, video, start, end, shots, self.toolkit, self.store.part(part))
            self._queue.appendleft(_Task(job, [source], partial(finish, part)))
        return None


def cost(source: Source) -> float:
    return STILL_COST if source.still else source.size


def _edges(video: Video, listed: list[ListedShot] | None) -> list[float]:
    """Where segments meet: on frames, and where a listed shot starts nearby, there."""
    wanted = np.linspace(0, video.duration, math.ceil(video.duration / SEGMENT) + 1)[1:-1]
    edges = video.frame_times[np.searchsorted(video.frame_times, wanted)]
    if listed and len(edges):
        starts = np.array([shot.start for shot in listed])
        nearest = starts[abs(starts - edges[:, None]).argmin(1)]
        edges = np.where(abs(nearest - edges) < SEGMENT / 8, nearest, edges)
    return sorted({0.0, *edges.tolist(), video.duration})
