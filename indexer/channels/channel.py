"""What a channel is, what it is given and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.indexer.storage.parts import Table
from shotseek.indexer.toolkit import Toolkit

if TYPE_CHECKING:
    from shotseek.indexer.derived.snapshot import Snapshot


class Unit(Enum):
    KEYFRAME = auto()
    VIEW = auto()
    """Only those keyframes that show something new as a whole."""
    FACE = auto()


class Scale(Enum):
    """What a channel's scores mean, and so how they are calibrated."""

    RELATIVE = auto()
    """Only their order, as with a distance."""
    ABSOLUTE = auto()
    """The same on every query: about 0 for unrelated pictures and 1 for a close match."""
    VERIFIED = auto()
    """An amount of matches that agree in geometry."""


@dataclass(frozen=True, eq=False)
class Subject:
    """A keyframe, an aligned face or an example."""

    picture: Picture
    mask: Array | None = None
    """(height, width) bool: what has changed in a keyframe, or an example's target."""
    scene: bool = False
    """Whether an example shows a place, which fills a frame, and not a thing, which may be small in one."""
    setting: tuple[Picture, Box] | None = None
    """For a face: the picture that it was cut from, and its box there."""

    def around_target(self, margin: float) -> tuple[Picture, Array]:
        """The picture and mask, cropped to the mask's box, widened by this share of its sides."""
        if self.mask is None:
            return self.picture, np.ones(self.picture.shape[:2], bool)
        x, y, w, h = cv2.boundingRect(self.mask.astype(np.uint8))
        across, down = int(w * margin), int(h * margin)
        window = slice(max(0, y - down), y + h + down), slice(max(0, x - across), x + w + across)
        return self.picture[window], self.mask[window]


@dataclass(frozen=True)
class Descriptor:
    """What is stored for each keyframe or face, in the parts' table of this name. Several channels may read it."""

    table: str
    unit: Unit
    describe: Callable[[Subject, Toolkit], Table]
    describe_example: Callable[[Subject, Toolkit], Table] | None = None
    """Where an example is not described as a stored picture is."""


@dataclass(frozen=True)
class Matches:
    scores: Array
    """For each keyframe or face of the index: higher is more alike, and NaN is no evidence."""
    boxes: dict[int, Array] = field(default_factory=dict)
    """Where the target lies in a keyframe, if known: x, y, width and height in shares of its longer side."""


@dataclass(frozen=True)
class Channel(ABC):
    """One kind of evidence. A channel that learns nothing has no derived files, and reads the parts to match."""

    name: str
    descriptor: Descriptor
    scale: ClassVar[Scale] = Scale.RELATIVE
    sure: float = field(default=inf, kw_only=True)
    """The score from which this channel's word alone makes a hit confident."""

    def sample_size(self, total: int) -> int:
        """How many of the descriptor's `total` rows `train` should get."""
        return 0

    def train(self, sample: Table, total: int) -> Table:
        return {}

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:  # noqa: B027
        """Write this channel's files into a shard's folder."""

    @abstractmethod
    def match(self, query: Table, index: "Snapshot") -> Matches:
        """Score the index against the descriptor's rows for one example."""

    def recall(self, index: "Snapshot", keyframe: int, box: Array | None) -> Table:
        """A query made of what is stored for a keyframe, or for the box in it. Empty if there is too little."""
        return index.rows_of(self.descriptor, keyframe)
