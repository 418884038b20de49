"""The plain records that the API gives back. Times are seconds; boxes are in upright display pixels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shotseek.common.boxes import Box
from shotseek.indexer.extractors.speech import is_transcribed
from shotseek.indexer.extractors.subtitles import has_subtitles
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.manifest import Source


@dataclass(frozen=True)
class Shot:
    shot: str
    path: Path
    start: float
    end: float


@dataclass(frozen=True)
class File:
    id: str
    """Unique in the index, and never changed."""
    path: Path
    still: bool
    width: int
    height: int
    duration: float
    title: str
    shots: int
    subtitles: bool
    damage: str
    """What was wrong with a file that was indexed as far as it decodes."""
    transcribed: bool = False
    """Whether it has a machine-made transcript, for want of subtitles."""
    frame_rate: float | None = None


@dataclass(frozen=True)
class Track:
    track: str
    person: str
    shot: str
    path: Path
    start: float
    end: float
    box: Box
    time: float
    """The moment of the track's best face, to which the box belongs."""


@dataclass(frozen=True)
class Person:
    person: str
    """The name, or else the id of one of the person's tracks."""
    name: str | None
    seconds: float
    shots: int
    tracks: int
    portrait: str
    """The track with the best face."""
    minor: bool = False
    """Whether they are unnamed, and seen only once and briefly, or never clearly. Such people are listed last."""
    hidden: bool = False
    """Whether the user has said that this is no face."""


@dataclass(frozen=True)
class Suggestion:
    """That the person of `track` and the `person` are one, or that this one `track` is not the `person`'s."""

    kind: Literal["merge", "doubt"]
    person: Person
    track: str
    other: Person | None = None
    """For a merge, the person of `track`."""


@dataclass(frozen=True)
class Appearance:
    """A stretch for which a person's face is on screen. It goes on across a cut if they are in the next shot too."""

    person: str
    path: Path
    start: float
    end: float


@dataclass(frozen=True)
class ExtractorInfo:
    files: int
    """How many it has described."""
    of_files: int
    """How many it could describe: all of the index's, or for subtitles and speech, its videos."""
    bytes: int
    channels: list[str]
    problem: str
    """Why searches do without it, if they do."""


@dataclass(frozen=True)
class Info:
    format: int
    videos: int
    stills: int
    seconds: float
    shots: int
    keyframes: int
    tracks: int
    bytes: int
    settings: dict[str, object]
    extractors: dict[str, ExtractorInfo]
    channels: list[str]
    models: dict[str, str]
    """SHA-256 by name."""
    notice: str
    skipped: dict[str, str]
    """The reason, by path."""
    damaged: dict[str, str]
    out_of_date: list[str]
    """Those of the skipped files that the index has, and goes on searching as they were."""
    displaced: dict[str, str]
    """For each file whose place other footage has taken, by the name that it has now: that place."""
    left_out: dict[str, int]
    """How much the indexed folders hold that looks like media and is not read, by suffix or other kind."""
    subtitle_notices: list[str]
    """The subtitle files and streams that could not be used, each with the cause."""


def shot_record(index: Snapshot, number: int) -> Shot:
    shots = index.catalogue.shots
    return Shot(
        shot=shots["id"][number].decode(),
        path=index.source_of(number).file,
        start=float(shots["start"][number]),
        end=float(shots["end"][number]),
    )


def file_record(source: Source, shots: int) -> File:
    return File(
        id=source.stem,
        path=source.file,
        still=source.still,
        width=source.width,
        height=source.height,
        duration=source.duration,
        title=source.title,
        shots=shots,
        subtitles=has_subtitles(source),
        damage=source.damage,
        transcribed=is_transcribed(source),
        frame_rate=source.frame_rate or None,
    )
