"""What workers do. A segment's whole result is its part, so that a part on disk is work that is never done again."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import encode_jpeg, read_reduced, shrink
from shotseek.indexer.building.watchdog import alive
from shotseek.indexer.channels.channel import Subject, Unit
from shotseek.indexer.channels.table import describe
from shotseek.indexer.extraction.faces import add_faces
from shotseek.indexer.extraction.keyframes import Keyframe, KeyframeChooser, classic_keyframes
from shotseek.indexer.extraction.takes import Sample, Take, read_takes
from shotseek.indexer.media.video import Video, decode, probe
from shotseek.indexer.settings import STILL_FACTOR
from shotseek.indexer.shots.cuts import CONTEXT
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.parts import Part, blob
from shotseek.indexer.text.subtitles import Cue, embedded_cues
from shotseek.indexer.toolkit import Toolkit

THUMBNAIL_SIDE, THUMBNAIL_QUALITY = 320, 60
SLOWEST_DISK = 2e6  # bytes a second


@dataclass(frozen=True)
class Survey:
    """Read a video's packets, to learn how to divide it."""

    path: Path

    def __call__(self) -> tuple[Video, list[Cue]]:
        alive(extra=self.path.stat().st_size / SLOWEST_DISK)
        return probe(self.path), embedded_cues(self.path)


@dataclass(frozen=True)
class Stretch:
    """Describe a video from `start` to `end`."""

    stem: str
    video: Video
    start: float
    end: float
    listed: list[ListedShot] | None
    toolkit: Toolkit
    out: Path

    def __call__(self) -> None:
        toolkit, video, part, chooser = _warm(self.toolkit), self.video, Part(), KeyframeChooser()
        alive(extra=0 if video.seekable else video.path.stat().st_size / SLOWEST_DISK)
        damage: list[str] = []
        frames = decode(video, max(0, self.start - CONTEXT), self.end + CONTEXT, damage)
        for take in read_takes(frames, self.start, self.end, self.listed, toolkit.settings.resolution):
            keyframes = classic_keyframes(take) if toolkit.settings.classic else chooser.choose(take)
            _add_take(part, self.stem, take, keyframes, toolkit)
            alive()
        part.add_source(self.stem, video.path, (video.width, video.height), "; ".join(damage))
        part.write(self.out)


@dataclass(frozen=True)
class Stills:
    """Describe a batch of stills. One that cannot be read leaves only its reason in the part."""

    paths: dict[str, Path]
    """By stem."""
    toolkit: Toolkit
    out: Path

    def __call__(self) -> None:
        toolkit, part = _warm(self.toolkit), Part()
        for stem, path in self.paths.items():
            alive()
            try:
                picture, size = read_reduced(path, round(toolkit.settings.resolution * STILL_FACTOR))
            except ShotseekError as error:
                part.add_source(stem, path, (0, 0), str(error))
                continue
            sample = Sample(0.0, picture)
            _add_take(part, stem, Take(0.0, 0.0, True, samples=[sample]), [Keyframe(sample, None)], toolkit)
            part.add_source(stem, path, size)
        part.write(self.out)


@lru_cache(maxsize=1)
def _warm(toolkit: Toolkit) -> Toolkit:
    """The equal toolkit of this worker's earlier jobs, whose models are loaded already."""
    return toolkit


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
