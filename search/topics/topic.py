"""Topics as plain data."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from shotseek.common.boxes import Box


class TopicType(StrEnum):
    PERSON = "person"
    CHARACTER = "character"
    OBJECT = "object"
    LOCATION = "location"


@dataclass(frozen=True)
class Example:
    """A picture, or the frame of a video at `time` seconds, with at most one of a mask, a box and a polygon."""

    source: Path
    time: float | None = None
    mask: Path | None = None
    box: Box | None = None
    polygon: tuple[tuple[float, float], ...] | None = None


@dataclass(frozen=True)
class Target:
    """One entity, shown by examples or named as a person of the index. Without a type, the search picks one."""

    examples: tuple[Example, ...] = ()
    type: TopicType | None = None
    person: str | None = None


@dataclass(frozen=True)
class Topic:
    """Asks for the shots that show all of its targets: one as a rule, two for a person at a place or with an object."""

    number: str
    targets: tuple[Target, ...]
    text: str = ""
    refusal: str | None = None
    """Why the topic cannot be run, if it cannot. The other topics of its file still can."""
