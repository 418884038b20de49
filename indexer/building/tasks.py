"""Dividing pending files into segments, and putting each file together again from its parts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.indexer.extraction.jobs import Job, Stills, Stretch, Survey
from shotseek.indexer.media.video import Video
from shotseek.indexer.shots.cuts import CONTEXT
from shotseek.indexer.shots.tables import ListedShot, Listing
from shotseek.indexer.storage.cues import with_embedded
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_sources
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.subtitles.cues import Subtitles
from shotseek.indexer.toolkit import Toolkit

SEGMENT = 75.0  # seconds: long enough that seeking costs little, short enough to share out and to lose
FEW_SEGMENTS, SHORTEST_SEGMENT = 4, 15.0  # a short video is divided too, so that one clip has several cores
BATCH = 24  # stills
STILL_COST = 40_000  # a still takes about as long as this many bytes of video

Sequel: TypeAlias = Sequence["Task | Source"]
"""What a finished job leads to: further tasks, and files that are now done."""


@dataclass(frozen=True)
class Task:
    job: Job
    sources: Sequence[Source]
    then: Callable[[Any], Sequel]
    """Takes the job's result."""
    part: Path | None = None
    """What the job writes. If that is there already, the job need not run."""
    cost: float = 0


def cost(source: Source) -> float:
    """The work of describing a file, for the progress bar."""
    return STILL_COST if source.still else source.size


@dataclass(frozen=True)
class Divider:
    store: Store
    toolkit: Toolkit
    listings: Mapping[str, Listing]
    """By stem."""

    def tasks(self, pending: Sequence[Source]) -> list[Task]:
        videos, stills = ([source for source in pending if source.still == kind] for kind in (False, True))
        surveys = [Task(Survey(video), [video], self._stretches) for video in videos]
        return surveys + [self.batch(stills[at : at + BATCH]) for at in range(0, len(stills), BATCH)]

    def batch(self, stills: Sequence[Source]) -> Task:
        name = digest(self.toolkit.settings, [(still.stem, still.content) for still in stills])
        out = self.store.part(name)

        def gather(_: None) -> Sequel:
            """A still that was left out is tried alone, to learn why."""
            read = {each.stem: each for each in read_sources(out)}
            return [
                replace(still, width=found.width, height=found.height, damage=found.damage, parts=[name])
                if (found := read.get(still.stem))
                else self.batch([still])
                for still in stills
            ]

        return Task(Stills(stills, self.toolkit, out), stills, gather, out, sum(map(cost, stills)))

    def _stretches(self, survey: tuple[Source, Video, Subtitles]) -> Sequel:
        source, video, subtitles = survey
        listed = self.listings[source.stem].timed(video.frame_times) if source.listing else None
        if listed == []:
            raise ShotseekError(f"{source.path} ends before its first listed shot: check the shot table")
        spans = list(pairwise(segment_edges(video, listed)))
        parts = [digest(self.toolkit.settings, source.stem, source.content, source.listing, span) for span in spans]
        unfinished = set(parts)

        def gather(part: str, _: None) -> Sequel:
            unfinished.remove(part)
            return [] if unfinished else [with_embedded(self.store, self._described(source, video, parts), subtitles)]

        tasks = []
        for part, (start, end) in zip(parts, spans, strict=True):
            shots = listed and [shot for shot in listed if shot.start < end and shot.end > start]
            job = Stretch(source, video, start, end, shots, self.toolkit, self.store.part(part))
            tasks.append(Task(job, [source], partial(gather, part), job.out, cost(source) / len(parts)))
        return tasks

    def _described(self, source: Source, video: Video, parts: list[str]) -> Source:
        damage = (read_sources(self.store.part(part))[0].damage for part in parts)
        return replace(
            source,
            width=video.width,
            height=video.height,
            duration=video.duration,
            frame_rate=video.frame_rate,
            title=video.title,
            timecode=video.timecode,
            damage="; ".join(dict.fromkeys(filter(None, damage))),
            parts=parts,
        )


def segment_edges(video: Video, listed: list[ListedShot] | None) -> list[float]:
    """Where segments meet: where a listed shot starts nearby, or else on a frame that is cheap to decode from."""
    if video.is_animation:  # every segment would be decoded from the first frame
        return [0.0, video.duration]
    count = max(math.ceil(video.duration / SEGMENT), min(FEW_SEGMENTS, int(video.duration / SHORTEST_SEGMENT)))
    wanted, frames = np.linspace(0, video.duration, count + 1)[1:-1], video.frame_times
    keyframes = frames.take(video.keyframe_packets - video.keyframe_packets[0], mode="clip")
    cheap = frames.take(np.searchsorted(frames, keyframes + CONTEXT, "right"), mode="clip")
    good = np.array([shot.start for shot in listed]) if listed else cheap
    nearest = np.array([good[abs(good - time).argmin()] for time in wanted])
    edges = np.where(abs(nearest - wanted) < video.duration / count / 6, nearest, frames[frames.searchsorted(wanted)])
    return sorted({0.0, *edges.tolist(), video.duration})
