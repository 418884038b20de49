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
    """A picture, the frame of a video at `time` seconds, or its clip from `time` to `end`.

    At most one of a mask, a box and a polygon marks the target, in a clip's first frame.
    """

    source: Path
    time: float | None = None
    mask: Path | None = None
    box: Box | None = None
    polygon: tuple[tuple[float, float], ...] | None = None
    end: float | None = None

    @property
    def files(self) -> list[Path]:
        """All that is read for it."""
        return [self.source, self.mask] if self.mask else [self.source]


@dataclass(frozen=True)
class Target:
    """One thing to find: shown by examples, named as a person of the index, or described in words.

    Without a type, the search picks one for the examples.
    """

    examples: tuple[Example, ...] = ()
    type: TopicType | None = None
    person: str | None = None
    describe: str | None = None

    def __post_init__(self) -> None:
        # Programs give the type as a string too, and the search compares types by identity.
        object.__setattr__(self, "type", topic_type(self.type))
        if self.describe and (self.examples or self.person):
            raise ShotseekError("a description is a target of its own; to ask for both, list two targets")

    @property
    def is_described(self) -> bool:
        """Whether it is found by what happens or is seen, and is not one very person or thing."""
        return bool(self.describe) or self.type is TopicType.ACTION


@dataclass(frozen=True)
class Topic:
    """Asks for the shots that show all of its targets: one as a rule, or two, as for a person at a place."""

    number: str
    targets: tuple[Target, ...]
    text: str = ""
    refusal: str | None = None
    """Why the topic cannot be run, if it cannot. The other topics of its file still can."""
