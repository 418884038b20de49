"""What workers do. Their results are parts, so that a part on disk is work that is never done again."""

import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import checksum, fingerprint
from shotseek.features.pictures import read_layers
from shotseek.indexer.evidence.extractor import (
    EarlierFindings,
    Extractor,
    PacketExtractor,
    SegmentExtractor,
    SoundExtractor,
)
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.registry import blamed
from shotseek.indexer.media.video import Video, probe
from shotseek.indexer.scheduling.process import CannotWorkError, Heartbeat
from shotseek.indexer.settings import STILL_FACTOR, Settings
from shotseek.indexer.storage.manifest import ExtractorSpec, Reading, Source
from shotseek.indexer.storage.parts import Part, is_whole
from shotseek.indexer.storage.store import Store
from shotseek.indexer.structure import segments
from shotseek.indexer.structure.segments import Span, TakeAndKeyframes
from shotseek.indexer.structure.takes import Sample

SLOWEST_DISK = 2e6
"""Bytes a second. A step that reads a whole file is given time enough for this."""


@dataclass(frozen=True)
class JobContext:
    """What every job of a run works with."""

    store: Store
    settings: Settings
    models: LoadedModels
    specs: Mapping[str, ExtractorSpec]
    """By extractor, as the manifest will state them. A worker's own code and models must agree."""


@dataclass(frozen=True)
class Outputs:
    """The parts that a job is to write for one segment."""

    structure: Path | None
    """None if the structure is stored already."""
    evidence: Sequence[tuple[SegmentExtractor, Path]]

    @property
    def paths(self) -> list[Path]:
        return [*filter(None, [self.structure]), *(path for _, path in self.evidence)]

    def missing(self) -> "Outputs":
        """Those that no earlier run has written. Evidence is of no use without the structure that it was made for."""
        if self.structure is not None and not is_whole(self.structure):
            return self
        return Outputs(None, [(extractor, path) for extractor, path in self.evidence if not is_whole(path)])


@dataclass(frozen=True)
class SurveyJob:
    """Read a video without decoding it: for its checksum, its frames' times, and what its packets hold."""

    context: JobContext
    source: Source
    needs_frames: bool
    """Whether its segments are to be described next."""
    readers: Sequence[tuple[PacketExtractor, str]]
    """Each with its present `state` for this video."""

    def __call__(self, heartbeat: Heartbeat) -> tuple[Source, Video | None]:
        heartbeat(3 * self.source.size / SLOWEST_DISK)
        source = self.source
        probed = cache(lambda: probe(source.file))
        video = probed() if self.needs_frames else None
        if video is not None and not source.parts:
            source = replace(
                source,
                checksum=source.checksum if source.content else checksum(source.file),
                width=video.width,
                height=video.height,
                duration=video.duration,
                frame_rate=video.frame_rate,
                title=video.title,
                timecode=video.timecode,
            )
        readings = dict(source.readings)
        for reader, state in self.readers:
            with blamed(reader.name):
                findings = reader.read_file(source, probed, self._earlier_findings(reader))
            name = reader.part_name(source, state)
            # A reader may have the part open, and Windows would then refuse to replace it.
            if findings.part is not None and not is_whole(self.context.store.part(name)):
                _save(findings.part, self.context.store.part(name), self.context.store)
            part = None if findings.part is None else name
            readings[reader.name] = Reading(reader.spec.key, state, part, findings.notices, findings.errors)
        return replace(source, readings=readings), video

    def _earlier_findings(self, reader: PacketExtractor) -> EarlierFindings | None:
        earlier = self.source.readings.get(reader.name)
        if earlier is None or earlier.spec != reader.spec.key:
            return None
        return EarlierFindings(self.context.store.part(earlier.part) if earlier.part else None, earlier.notices)


@dataclass(frozen=True)
class SegmentJob:
    """Decode one segment of a video once, and make all the parts that it lacks."""

    context: JobContext
    source: Source
    video: Video
    structure: Span | Path
    """Where to find the structure, or the part that holds it."""
    outputs: Outputs

    def __call__(self, heartbeat: Heartbeat) -> None:
        writer = _SegmentWriter(self.context, self.outputs)
        heartbeat(0 if self.video.seekable else self.source.size / SLOWEST_DISK)
        damage: list[str] = []
        if isinstance(self.structure, Span):
            takes = segments.find_structure(self.video, self.structure, self.context.settings, damage)
        else:
            takes = segments.replay_structure(self.video, self.structure, self.context.settings)
        for take in takes:
            writer.add_take(self.source, take)
            heartbeat(0)
        _check_unchanged(self.source)
        writer.add_source(self.source, (self.video.width, self.video.height), "; ".join(damage))
        writer.save()


@dataclass(frozen=True)
class StillsJob:
    """Describe a batch of stills. Those that cannot be read are left out, unless that is all of them."""

    context: JobContext
    sources: Sequence[Source]
    outputs: Outputs

    def __call__(self, heartbeat: Heartbeat) -> None:
        writer = _SegmentWriter(self.context, self.outputs)
        errors = []
        for source in self.sources:
            heartbeat(0)
            try:
                layers = read_layers(source.file, round(self.context.settings.resolution * STILL_FACTOR))
                _check_unchanged(source)
            except ShotseekError as error:
                errors.append(error)
                continue
            writer.add_take(source, segments.still_structure(Sample(0.0, layers.picture)))
            writer.add_source(source, layers.full_size, "cut short" if layers.is_cut_short else "")
        if len(errors) == len(self.sources):
            raise errors[0]
        writer.save()


@dataclass(frozen=True)
class DivisionJob:
    """Go through a video's sound once, for the passages that an extractor is to hear."""

    context: JobContext
    source: Source
    listener: SoundExtractor[Any]

    def __call__(self, heartbeat: Heartbeat) -> Sequence[Any]:
        beat = partial(heartbeat, self.source.size / SLOWEST_DISK)
        beat()
        passages = self.listener.divide(self.source, _loaded(self.context, [self.listener]), beat)
        _check_unchanged(self.source)
        return passages


@dataclass(frozen=True)
class PassageJob:
    """Hear one passage. Its part is kept only until the whole video's is put together."""

    context: JobContext
    source: Source
    listener: SoundExtractor[Any]
    passage: Any
    output: Path

    def __call__(self, heartbeat: Heartbeat) -> None:
        heartbeat(self.source.size / SLOWEST_DISK)
        rows = self.listener.listen(self.source, self.passage, _loaded(self.context, [self.listener]))
        _check_unchanged(self.source)
        part = Part()
        part.add_source(self.source)
        part.add(self.listener.name, rows, "sources")
        _save(part, self.output, self.context.store)


class _SegmentWriter:
    """Fills a segment's parts side by side."""

    def __init__(self, context: JobContext, outputs: Outputs) -> None:
        self._store = context.store
        self._outputs = outputs
        self._models = _loaded(context, [extractor for extractor, _ in outputs.evidence])
        self._parts: Mapping[Path, Part] = {path: Part() for path in outputs.paths}

    def add_take(self, source: Source, take_and_keyframes: TakeAndKeyframes) -> None:
        take, keyframes = take_and_keyframes
        for part in self._parts.values():
            segments.add_take(part, source.stem, take)
        for keyframe in keyframes:
            for part in self._parts.values():
                segments.add_keyframe(part, keyframe)
            if self._outputs.structure is not None:
                segments.add_thumbnail(self._parts[self._outputs.structure], keyframe)
            for extractor, path in self._outputs.evidence:
                with blamed(extractor.name):
                    for table, rows in extractor.describe_keyframe(keyframe, self._models).items():
                        self._parts[path].add(table, dict(rows), "keyframes")
        for extractor, path in self._outputs.evidence:
            with blamed(extractor.name):
                extractor.add_take(self._parts[path], take, self._models)

    def add_source(self, source: Source, size: tuple[int, int], damage: str) -> None:
        for part in self._parts.values():
            part.add_source(source, size, damage)

    def save(self) -> None:
        """The structure comes first, since the evidence is of no use without it."""
        for path, part in self._parts.items():
            _save(part, path, self._store)


def _loaded(context: JobContext, extractors: Sequence[Extractor]) -> LoadedModels:
    """The models in memory, where they stay for this worker's later jobs."""
    models = _this_workers(context.models)
    try:
        models.runtime.check()
        for extractor in extractors:
            if extractor.spec != context.specs[extractor.name]:
                raise ShotseekError(f"{extractor.name} is of another version: install the same on every machine")
            models.get(_load_extractor, extractor)
    except ShotseekError as error:
        raise CannotWorkError(f"on {socket.gethostname()}, {error}") from error
    return models


@lru_cache(maxsize=1)
def _this_workers(models: LoadedModels) -> LoadedModels:
    """Each job brings an empty copy, which equals the first one that came."""
    return models


def _load_extractor(models: LoadedModels, extractor: Extractor) -> None:
    extractor.load(models)


def _check_unchanged(source: Source) -> None:
    """A drive that is pulled out looks like a video that is cut short, and such a part must not pass for finished."""
    if fingerprint(source.file) != source.fingerprint:
        raise ShotseekError(f"{source.path} changed while it was being read: index it again when it is complete")


def _save(part: Part, path: Path, store: Store) -> None:
    if not store.exists:
        raise CannotWorkError(
            f"{store.folder} cannot be seen on {socket.gethostname()}: mount it there under that path"
        )
    try:
        part.write(path)
    except OSError as error:
        raise CannotWorkError(
            f"{store.folder} cannot be written ({error.strerror}): fix that, and run the command again"
        ) from error
