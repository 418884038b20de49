"""Turning a topic's example into a picture and the mask of its target. No large still is ever held whole."""

from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.features.pictures import picture_size, read_layers, shrink
from shotseek.features.region import Region
from shotseek.indexer.media.discovery import is_still
from shotseek.indexer.media.suffixes import VIDEO_SUFFIXES
from shotseek.indexer.media.video import frame_at
from shotseek.search.examples import masks
from shotseek.search.topics.topic import Example

MAX_SIDE = 1600
"""No channel uses more detail than this."""
MIN_TARGET_SIDE = 400
"""Surroundings are cropped away rather than let reduction take the target's longer side below this."""


def load_example(example: Example) -> Region:
    """The example's picture, at most 1,600 px a side, with its target marked."""
    source = _open(example)
    whole = Box(0, 0, *source.size)
    overview = None
    mask = _given_mask(example, *source.size)
    if mask is None:
        overview, opacity = source.read(whole, MAX_SIDE)
        mask = _own_mask(example, overview, opacity)
    scale = mask.shape[1] / whole.w
    window = _window_around(Box(*cv2.boundingRect(mask.view(np.uint8))).scaled(1 / scale), *source.size)
    picture = overview if overview is not None and window == whole else source.read(window, MAX_SIDE)[0]
    x, y, w, h = window.scaled(scale)
    mask = mask[round(y) : max(1, round(y + h)), round(x) : max(1, round(x + w))]
    return Region(np.ascontiguousarray(picture), masks.resized(mask, picture.shape[1], picture.shape[0]))


def read_example(example: Example, max_side: int | None = None) -> tuple[Picture, tuple[int, int]]:
    """The example's whole picture within `max_side`, and the full width and height, in which its box is given."""
    source = _open(example)
    return source.read(Box(0, 0, *source.size), max_side)[0], source.size


@dataclass(frozen=True, eq=False)
class _Source:
    example: Example
    size: tuple[int, int]
    frame: Picture | None
    """None for a still, which is read when it is known what part of it is wanted."""

    def read(self, window: Box, max_side: int | None) -> tuple[Picture, Array | None]:
        """Part of the picture, and its opacity if it has any."""
        if self.frame is None:
            layers = read_layers(self.example.source, max_side, window)
            if layers.is_cut_short:
                notify(f"{self.example.source} is cut short. What decodes is used.")
            return layers.picture, layers.opacity
        x, y, w, h = map(int, window)
        return shrink(self.frame[y : y + h, x : x + w], max_side or max(w, h)), None


def _open(example: Example) -> _Source:
    path = example.source
    if example.time is not None and not is_still(path):
        frame = frame_at(path, example.time)
        return _Source(example, (frame.shape[1], frame.shape[0]), frame)
    if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file():
        raise ShotseekError(f"{path} is a video. Say which moment to use, as in {path.name}@12.5.")
    return _Source(example, picture_size(path), None)


def _given_mask(example: Example, width: int, height: int) -> Array | None:
    if example.mask is not None:
        return masks.file_mask(example.mask, width, height)
    if example.box is not None:
        return masks.box_mask(example.box, width, height, example.source)
    if example.polygon is not None:
        return masks.polygon_mask(example.polygon, width, height, example.source)
    return None


def _own_mask(example: Example, picture: Picture, opacity: Array | None) -> Array:
    """What an unmarked picture itself shows to be its target: its opaque part, a cut-out on grey, or all of it."""
    mask = None if opacity is None else masks.opacity_mask(opacity)
    if mask is None:
        mask = masks.cut_out_mask(picture)
    elif not mask.any():
        raise ShotseekError(f"{example.source} is wholly transparent. Give a picture that shows the target.")
    return np.ones(picture.shape[:2], bool) if mask is None else mask


def _window_around(target: Box, width: int, height: int) -> Box:
    """The largest window around the target that can be reduced to `MAX_SIDE` without making the target too small."""
    side = max(MAX_SIDE, int(max(target.w, target.h) * MAX_SIDE / MIN_TARGET_SIDE))
    left = max(0, min(round(target.x + target.w / 2 - side / 2), width - side))
    top = max(0, min(round(target.y + target.h / 2 - side / 2), height - side))
    return Box(left, top, min(side, width), min(side, height))
