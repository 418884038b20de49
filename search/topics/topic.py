"""Topics as plain data."""

from dataclasses import dataclass
from pathlib import Path

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.indexer.evidence.queries import TopicType as TopicType


def topic_type(written: str | None) -> TopicType | None:
    """The type with this name, in any letter case. No name gives None, which leaves the type to the search."""
    if not written:
        return None
    try:
        return TopicType(str(written).strip().lower())
    except ValueError:
        raise ShotseekError(f"the type {quoted(written)} is unknown; use one of {', '.join(TopicType)}") from None


@dataclass(frozen=True)
class Example:
    """A picture, or the frame of a video at `time` seconds, with at most one of a mask, a box and a polygon."""

    source: Path
    time: float | None = None
    mask: Path | None = None
    box: Box | None = None
    polygon: tuple[tuple[float, float], ...] | None = None

    @property
    def files(self) -> list[Path]:
        """All that is read for it."""
        return [self.source, self.mask] if self.mask else [self.source]


@dataclass(frozen=True)
class Target:
    """One entity, shown by examples or named as a person of the index. Without a type, the search picks one."""

    examples: tuple[Example, ...] = ()
    type: TopicType | None = None
    person: str | None = None

    def __post_init__(self) -> None:
        # Programs give the type as a string too, and the search compares types by identity.
        object.__setattr__(self, "type", topic_type(self.type))


@dataclass(frozen=True)
class Topic:
    """Asks for the shots that show all of its targets: one as a rule, two for a person at a place or with an object."""

    number: str
    targets: tuple[Target, ...]
    text: str = ""
    refusal: str | None = None
    """Why the topic cannot be run, if it cannot. The other topics of its file still can."""
