"""What a channel can be asked. Each channel names the types that it accepts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box

Described = TypeVar("Described")
MARGIN_LEVELS = 12
"""A pixel within so many levels of the colour of a picture's edge is blank."""
MARGIN_SPECKS = 0.01
"""A row or column of a margin may have this share of other pixels."""


class TopicType(StrEnum):
    PERSON = "person"
    CHARACTER = "character"
    OBJECT = "object"
    LOCATION = "location"
    ACTION = "action"


@dataclass(frozen=True, eq=False)
class ExamplePicture:
    picture: Picture
    mask: Array | None = None
    """(height, width) bool: the target. None means all of the picture."""
    is_scene: bool = False
    """Whether it shows a place, which fills a frame, and not a thing, which may be small in one."""

    def around_target(self, margin: float) -> tuple[Picture, Array]:
        """The picture and mask, cropped to the mask's box, widened by this share of its sides."""
        if self.mask is None:
            return self.picture, np.ones(self.picture.shape[:2], bool)
        x, y, w, h = cv2.boundingRect(self.mask.astype(np.uint8))
        across = int(w * margin)
        down = int(h * margin)
        window = slice(max(0, y - down), y + h + down), slice(max(0, x - across), x + w + across)
        return self.picture[window], self.mask[window]

    def without_margins(self) -> "ExamplePicture":
        """If nothing is marked, blank margins are masked off: the white around a pack shot, or letterbox bars."""
        if self.mask is None or not self.mask.all():
            return self
        picture = self.picture
        blank = np.median(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]), axis=0)
        is_content = cv2.inRange(picture, blank - MARGIN_LEVELS, blank + MARGIN_LEVELS) == 0
        rows = np.flatnonzero(is_content.mean(1) > MARGIN_SPECKS)
        columns = np.flatnonzero(is_content.mean(0) > MARGIN_SPECKS)
        if not len(rows) or not len(columns):
            return self
        mask = np.zeros_like(self.mask)
        mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = True
        return replace(self, mask=mask)


@dataclass(frozen=True, eq=False)
class AlignedFace:
    crop: Picture
    """(112, 112, 3)."""
    picture: Picture
    """What it was cut from."""
    box: Box
    """In that picture."""


@dataclass(frozen=True, eq=False)
class _SharesDescriptors:
    _described: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def _once(self, describe: Callable[..., Described], examples: Sequence[object], *more: Hashable) -> list[Described]:
        if (describe, more) not in self._described:
            self._described[describe, more] = [describe(example, *more) for example in examples]
        described: list[Described] = self._described[describe, more]
        return described


@dataclass(frozen=True, eq=False)
class Pictures(_SharesDescriptors):
    """Which shots show what these examples do?"""

    examples: Sequence[ExamplePicture]

    def described(self, describe: Callable[..., Described], *more: Hashable) -> list[Described]:
        """`describe(example, *more)` for each example. Channels that ask for the same get it without more work."""
        return self._once(describe, self.examples, *more)


@dataclass(frozen=True, eq=False)
class Faces(_SharesDescriptors):
    """Which shots show the person with these faces?"""

    examples: Sequence[AlignedFace]

    def described(self, describe: Callable[..., Described], *more: Hashable) -> list[Described]:
        """As for `Pictures`."""
        return self._once(describe, self.examples, *more)


@dataclass(frozen=True)
class NamedPerson:
    """Which shots show this member of the cast?"""

    label: str
    """Their name, or the id of one of their tracks."""


@dataclass(frozen=True)
class Words:
    """In which shots is this said?"""

    text: str
    any_word: bool = False
    """Whether any one of the words is enough. Otherwise all must be there."""


@dataclass(frozen=True)
class Description:
    """Which shots look like what these words describe?"""

    text: str


@dataclass(frozen=True, eq=False)
class Clips:
    """In which shots is done what is done in these clips, wherever and by whoever?"""

    examples: Sequence[Sequence[Picture]]
    """Some frames of each."""


@dataclass(frozen=True, eq=False)
class Seed:
    """Which shots are like what is stored for this keyframe? Expansion asks so with the first hits."""

    keyframe: int
    box: Array | None
    """The part of it that matched, in shares of its longer side."""


@dataclass(frozen=True, eq=False)
class Leaders:
    """What do the best shots so far pass on to each other? The answer is on the scale of the fusion already."""

    shots: Array
    scores: Array
    """Falling."""
    keyframes: Array
    """Where each shot matched."""


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Which of these shots match the examples best, on a closer look? The answer is on the fusion's scale already."""

    pictures: Pictures
    shots: Array
    keyframes: Array
    """Where each shot matched."""
    seeds: int
    """How many of the best may serve as further examples."""


@dataclass(frozen=True, eq=False)
class Nearby:
    """How much of what is in the seed's box shows in these few views, from 0 to 1?"""

    seed: Seed
    views: Array
    """Keyframe numbers."""
    ignored: Array
    """A box within the seed's that is left out."""


Query: TypeAlias = Pictures | Faces | NamedPerson | Words | Description | Clips | Seed | Leaders | Shortlist | Nearby
