"""What workers do. A segment's whole result is its part, so that a part on disk is work that is never done again."""

import socket
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import checksum, fingerprint
from shotseek.features.pictures import encode_jpeg, read_layers, shrink
from shotseek.indexer.channels.channel import Subject, Unit
from shotseek.indexer.channels.table import describe
from shotseek.indexer.extraction.faces import add_faces
from shotseek.indexer.extraction.keyframes import Keyframe, KeyframeChooser, classic_keyframes
from shotseek.indexer.extraction.takes import Sample, Take, read_takes
from shotseek.indexer.media.video import Video, decode, probe
from shotseek.indexer.settings import STILL_FACTOR
from shotseek.indexer.shots.cuts import CONTEXT
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.manifest import MANIFEST, Source
from shotseek.indexer.storage.parts import Part, blob
from shotseek.indexer.subtitles.cues import Subtitles
from shotseek.indexer.subtitles.streams import embedded_subtitles
from shotseek.indexer.toolkit import Toolkit

THUMBNAIL_SIDE, THUMBNAIL_QUALITY = 320, 55
SLOWEST_DISK = 2e6  # bytes a second

Alive: TypeAlias = Callable[[float], None]
"""A job calls this to show that it has not hung, with the seconds that its next step may take beyond the usual."""
Job: TypeAlias = Callable[[Alive], object]


class CannotWorkError(ShotseekError):
    """A worker lacks a model, a device or room on the disk. That is no file's fault, and ends the run."""


@dataclass(frozen=True)
class Survey:
    """Read a video's packets, to learn how to divide it."""

    source: Source

    def __call__(self, alive: Alive) -> tuple[Source, Video, Subtitles]:
        """The source with its checksum, its frames' times, and its embedded subtitles."""
        alive(3 * self.source.size / SLOWEST_DISK)
        path = self.source.file
        video = probe(path)
        source = self.source if self.source.content else replace(self.source, checksum=checksum(path))
        return source, video, embedded_subtitles(video)


@dataclass(frozen=True)
class Stretch:
    """Describe a video from `start` to `end`."""

    source: Source
    video: Video
    start: float
    end: float
    listed: list[ListedShot] | None
    toolkit: Toolkit
    out: Path

    def __call__(self, alive: Alive) -> None:
        toolkit, video, part, chooser = _loaded(self.toolkit), self.video, Part(), KeyframeChooser()
        alive(0 if video.seekable else self.source.size / SLOWEST_DISK)
        damage: list[str] = []
        frames = decode(video, max(0, self.start - CONTEXT), self.end + CONTEXT, damage)
        for take in read_takes(frames, self.start, self.end, self.listed, toolkit.settings.resolution):
            keyframes = classic_keyframes(take) if toolkit.settings.classic else chooser.choose(take)
            _add_take(part, self.source.stem, take, keyframes, toolkit)
            alive(0)
        _check_unchanged(self.source)
        part.add_source(self.source, (video.width, video.height), "; ".join(damage))
        _save(part, self.out)


@dataclass(frozen=True)
class Stills:
    """Describe a batch of stills. Those that cannot be read are left out, unless that is all of them."""

    sources: Sequence[Source]
    toolkit: Toolkit
    out: Path

    def __call__(self, alive: Alive) -> None:
        toolkit, part, errors = _loaded(self.toolkit), Part(), []
        for source in self.sources:
            alive(0)
            try:
                layers = read_layers(source.file, round(toolkit.settings.resolution * STILL_FACTOR))
                _check_unchanged(source)
            except ShotseekError as error:
                errors.append(error)
                continue
            sample = Sample(0.0, layers.picture)
            _add_take(part, source.stem, Take(0.0, 0.0, True, samples=[sample]), [Keyframe(sample, None)], toolkit)
            part.add_source(source, layers.full_size, "cut short" if layers.is_cut_short else "")
        if len(errors) == len(self.sources):
            raise errors[0]
        _save(part, self.out)


@lru_cache(maxsize=1)
def _loaded(toolkit: Toolkit) -> Toolkit:
    """The toolkit with its models in memory, where they stay for this worker's later jobs."""
    try:
        toolkit.runtime.check()
        toolkit.load()
    except ShotseekError as error:
        raise CannotWorkError(f"on {socket.gethostname()}, {error}") from error
    return toolkit


def _check_unchanged(source: Source) -> None:
    """A drive that is pulled out looks like a video that is cut short, and such a part must not pass for finished."""
    if fingerprint(Path(source.path)) != source.fingerprint:
        raise ShotseekError(f"{source.path} changed while it was being read: index it again when it is complete")


def _save(part: Part, out: Path) -> None:
    index = out.parents[1]
    if not (index / MANIFEST).exists():
        raise CannotWorkError(f"{index} cannot be seen on {socket.gethostname()}: mount it there under that path")
    try:
        part.write(out)
    except OSError as error:
        raise CannotWorkError(f"{index} cannot be written ({error.strerror}): put that right, and resume") from error


def _add_take(part: Part, stem: str, take: Take, keyframes: Iterable[Keyframe], toolkit: Toolkit) -> None:
    listed = (take.listed or "").encode()
    part.add_row("takes", source=stem.encode(), start=take.start, end=take.end, after_cut=take.after_cut, listed=listed)
    for keyframe in keyframes:
        picture, is_view = keyframe.sample.picture, keyframe.changed is None
        part.add_row("keyframes", "takes", time=keyframe.sample.time, view=is_view, size=picture.shape[1::-1])
        thumbnail = encode_jpeg(shrink(picture, THUMBNAIL_SIDE), THUMBNAIL_QUALITY)
        part.add("thumbnails", {"jpeg": blob(thumbnail)}, "keyframes")
        units = {Unit.KEYFRAME, Unit.VIEW} if is_view else {Unit.KEYFRAME}
        for name, rows in describe(Subject(picture, keyframe.changed), units, toolkit).items():
            part.add(name, rows, "keyframes")
    add_faces(part, take, toolkit)
