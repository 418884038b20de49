"""Topics as plain data."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.features.in_memory import InMemory, in_memory
from shotseek.indexer.evidence.queries import TopicType as TopicType
from shotseek.indexer.media.discovery import is_still
from shotseek.indexer.media.suffixes import VIDEO_SUFFIXES
from shotseek.search.topics.moments import split_times

Shown: TypeAlias = str | os.PathLike[str] | Image.Image | Array | InMemory
"""A picture or a video, as a program may give it."""


def topic_type(written: str | None) -> TopicType | None:
    """The type with this name, in any letter case. No name gives None, which leaves the type to the search."""
    if not written:
        return None
    try:
        return TopicType(str(written).strip().lower())
    except ValueError:
        raise ShotseekError(f"the type {quoted(written)} is unknown; use one of {', '.join(TopicType)}") from None


@dataclass(frozen=True, init=False)
class Example:
    """A picture, the frame of a video at `time` seconds, or its clip from `time` to `end`.

    At most one of a mask, a box and a polygon marks the target, in a clip's first frame.
    """

    source: Path | InMemory
    time: float | None
    mask: Path | InMemory | None
    box: Box | None
    polygon: tuple[tuple[float, float], ...] | None
    end: float | None

    def __init__(
        self,
        source: Shown,
        time: float | None = None,
        mask: Shown | None = None,
        box: Iterable[float] | None = None,
        polygon: Iterable[Iterable[float]] | None = None,
        end: float | None = None,
    ) -> None:
        """A string may end in @SECONDS or @START-END. A box is x, y, width and height, and a vertex x and y."""
        if isinstance(source, str) and time is None and end is None:
            source, time, end = split_times(source)
        fields = {
            "source": _path_or_picture(source),
            "time": 0.0 if time is None and end is not None else time,
            "mask": None if mask is None else _path_or_picture(mask),
            "box": None if box is None else Box(*_numbers(box, 4, "a box is (x, y, width, height)")),
            "polygon": None if polygon is None else tuple(_numbers(each, 2, "a vertex is (x, y)") for each in polygon),
            "end": end,
        }
        vars(self).update(fields)

    @property
    def files(self) -> list[Path]:
        """All that is read for it."""
        return [each for each in (self.source, self.mask) if isinstance(each, Path)]

    @property
    def video(self) -> Path | None:
        """Its source, if a frame or a clip of that is meant. Of an animation without a time, a picture is."""
        if not isinstance(self.source, Path):
            return None
        is_video = self.source.suffix.lower() in VIDEO_SUFFIXES if self.time is None else not is_still(self.source)
        return self.source if is_video else None


@dataclass(frozen=True, init=False)
class Target:
    """One thing to find: shown by examples, named as a person of the index, or described in words.

    Without a type, the search picks one for the examples.
    """

    examples: tuple[Example, ...]
    type: TopicType | None
    person: str | None
    describe: str | None

    def __init__(
        self,
        examples: Example | Shown | Sequence[Example | Shown] = (),
        type: TopicType | str | None = None,
        person: str | None = None,
        describe: str | None = None,
    ) -> None:
        several: Sequence[Any] = examples if isinstance(examples, list | tuple) else [examples]
        if describe and (several or person):
            raise ShotseekError("a description is a target of its own; to ask for both, list two targets")
        shown = tuple(each if isinstance(each, Example) else Example(each) for each in several)
        vars(self).update(examples=shown, type=topic_type(type), person=person, describe=describe)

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
    words: str = ""
    """What must be said in a shot. Unlike the `text`, they rule out the others."""
    within: tuple[Path, ...] = ()
    title: str = ""
    """For people to read. Unlike the `text`, it has no say in the ranking."""


def _path_or_picture(shown: Shown) -> Path | InMemory:
    if isinstance(shown, str | os.PathLike):
        return Path(shown)
    return shown if isinstance(shown, InMemory) else in_memory(shown)


def _numbers(values: Any, count: int, form: str) -> tuple[float, ...]:
    with suppress(TypeError, ValueError):
        if not isinstance(values, str) and len(numbers := tuple(map(float, values))) == count:
            return numbers
    raise ShotseekError(f"{quoted(values)} is not {count} numbers: {form}")
