"""A segment's takes with their keyframes: found in the video, or as an earlier run has stored them.

An extractor that is added later must describe the very keyframes that the index has, even if today's cut detector would
choose others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import encode_jpeg, shrink
from shotseek.indexer.media.video import Video, decode
from shotseek.indexer.settings import Settings
from shotseek.indexer.shots.cuts import CONTEXT
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.parts import Part, read_tables
from shotseek.indexer.storage.tables import Table, blob, select
from shotseek.indexer.structure.keyframes import Keyframe, KeyframeChooser, classic_keyframe, classic_keyframes
from shotseek.indexer.structure.takes import TICK, Sample, Take, read_takes

STRUCTURE_VERSION = 1
"""Raise this when a video gets other takes or keyframes, so that no unfinished work of the old kind is resumed."""
THUMBNAIL_SIDE = 320
THUMBNAIL_QUALITY = 55

TakeAndKeyframes = tuple[Take, list[Keyframe]]


@dataclass(frozen=True)
class Span:
    """A segment of a video, in seconds."""

    start: float
    end: float
    listed: Sequence[ListedShot] | None
    """The shots in it, if a table gives them."""


def find_structure(video: Video, span: Span, settings: Settings, damage: list[str]) -> Iterator[TakeAndKeyframes]:
    """Decode a segment, and choose its takes and keyframes. What is wrong with the video is added to `damage`."""
    chooser = KeyframeChooser()
    for take in _takes(video, span, settings, damage):
        yield take, list(classic_keyframes(take) if settings.classic else chooser.choose(take))


def replay_structure(video: Video, structure: Path, settings: Settings) -> Iterator[TakeAndKeyframes]:
    """Decode a segment, and give the takes and keyframes that its part of `structure` holds, with their pictures."""
    table, keyframes = read_tables(structure, "takes", "keyframes")
    takes = _stored_takes(table)
    if not takes:
        return
    span = Span(takes[0].start, takes[-1].end, _listed_shots(takes))
    samples = chain.from_iterable(take.samples for take in _takes(video, span, settings, []))
    make_keyframe = classic_keyframe if settings.classic else KeyframeChooser().keyframe
    for number, take in enumerate(_filled(takes, samples, video)):
        own = select(keyframes, keyframes["owner"] == number)
        stored = zip(own["time"].tolist(), own["view"].tolist(), strict=True)
        yield take, [make_keyframe(_sample_at(take, time), is_view=is_view) for time, is_view in stored]


def still_structure(sample: Sample) -> TakeAndKeyframes:
    return Take(0.0, 0.0, after_cut=True, samples=[sample]), [Keyframe(sample, None)]


def add_take(part: Part, stem: str, take: Take) -> None:
    listed = (take.listed or "").encode()
    part.add_row("takes", source=stem.encode(), start=take.start, end=take.end, after_cut=take.after_cut, listed=listed)


def add_keyframe(part: Part, keyframe: Keyframe) -> None:
    size = keyframe.picture.shape[1::-1]
    part.add_row("keyframes", "takes", time=keyframe.sample.time, view=keyframe.is_view, size=size)


def add_thumbnail(part: Part, keyframe: Keyframe) -> None:
    jpeg = encode_jpeg(shrink(keyframe.picture, THUMBNAIL_SIDE), THUMBNAIL_QUALITY)
    part.add("thumbnails", {"jpeg": blob(jpeg)}, "keyframes")


def _takes(video: Video, span: Span, settings: Settings, damage: list[str]) -> Iterator[Take]:
    frames = decode(video, max(0, span.start - CONTEXT), span.end + CONTEXT, damage)
    return read_takes(frames, span.start, span.end, span.listed, settings.resolution)


def _stored_takes(table: Table) -> list[Take]:
    if not table:
        return []
    rows = zip(*(table[column].tolist() for column in ("start", "end", "after_cut", "listed")), strict=True)
    return [Take(start, end, after_cut, listed.decode() or None) for start, end, after_cut, listed in rows]


def _listed_shots(takes: list[Take]) -> list[ListedShot] | None:
    """A listed shot's start makes a sample of its first frame, so the samples come out as they did."""
    by_shot = [(shot, list(own)) for shot, own in groupby(takes, lambda take: take.listed)]
    return [ListedShot(shot, own[0].start, own[-1].end) for shot, own in by_shot if shot] or None


def _filled(takes: list[Take], samples: Iterator[Sample], video: Video) -> Iterator[Take]:
    """Each take with the samples that fall in it. One that gets none borrows the nearest picture."""
    latest = upcoming = next(samples, None)
    if latest is None:
        raise ShotseekError(f"{video.path} no longer decodes at {takes[0].start:.1f} s. Check that it plays.")
    for take in takes:
        own = []
        while upcoming is not None and upcoming.time + TICK < take.end:
            latest = upcoming
            if upcoming.time + TICK >= take.start:
                own.append(upcoming)
            upcoming = next(samples, None)
        yield replace(take, samples=own or [Sample(take.start, (upcoming or latest).picture)])


def _sample_at(take: Take, time: float) -> Sample:
    nearest = take.samples[int(np.argmin([abs(sample.time - time) for sample in take.samples]))]
    return nearest if nearest.time == time else Sample(time, nearest.picture)
