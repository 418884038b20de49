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
from shotseek.indexer.media.video import frame_at
from shotseek.search.examples import masks
from shotseek.search.topics.topic import Example

MAX_SIDE = 1600
"""Examples are reduced to this longer side, in pixels. No channel uses more detail."""
MIN_TARGET_SIDE = 400
"""If reduction would take the target's longer side below this many pixels, its surroundings are cropped first."""
SMALLEST_TARGET = 8
"""Pixels on its longer side. Anything smaller is a colour, and matches whatever is blank."""


def load_example(example: Example) -> Region:
    """The example's picture, at most 1,600 px a side, with its target marked."""
    source = _open(example)
    whole = Box(0, 0, *source.size)
    overview = None
    mask = _given_mask(example, *source.size)
    if mask is None:
        overview, opacity = source.read(whole, MAX_SIDE)
        mask = _inferred_mask(example, overview, opacity)

    # The mask may be smaller than the full picture, in whose pixels the target and the window are measured.
    mask_scale = mask.shape[1] / whole.w
    target = Box(*cv2.boundingRect(mask.view(np.uint8))).scaled(1 / mask_scale)
    if max(target.w, target.h) < SMALLEST_TARGET:
        raise ShotseekError(
            f"the target in {example.source} is only {target.w:.0f}×{target.h:.0f} pixels: "
            f"give one that is at least {SMALLEST_TARGET} across"
        )
    window = _window_around(target, *source.size)
    if overview is not None and window == whole:
        picture = overview
    else:
        picture, _ = source.read(window, MAX_SIDE)

    x, y, w, h = window.scaled(mask_scale)
    mask = mask[round(y) : max(1, round(y + h)), round(x) : max(1, round(x + w))]
    height, width = picture.shape[:2]
    return Region(np.ascontiguousarray(picture), masks.resized(mask, width, height))


def read_example(example: Example, max_side: int | None = None) -> tuple[Picture, tuple[int, int]]:
    """The example's whole picture within `max_side`, and the full width and height, in which its box is given."""
    source = _open(example)
    return source.read(Box(0, 0, *source.size), max_side)[0], source.size


def marked_box(example: Example) -> Box | None:
    """The box around what the user has marked, in the full picture's pixels. None if they have marked nothing."""
    width, height = _open(example).size
    mask = _given_mask(example, width, height)
    return None if mask is None else Box(*cv2.boundingRect(mask.view(np.uint8))).scaled(width / mask.shape[1])


@dataclass(frozen=True, eq=False)
class _Source:
    example: Example
    size: tuple[int, int]
    """The full picture's width and height."""
    frame: Picture | None
    """A video's decoded frame. None for a still, which is read only once the wanted part of it is known."""

    def read(self, window: Box, max_side: int | None) -> tuple[Picture, Array | None]:
        """The part of the picture in `window`, reduced to `max_side`, and its (h, w) opacity if it has any."""
        if self.frame is None:
            layers = read_layers(self.example.source, max_side, window)
            if layers.is_cut_short:
                notify(f"{self.example.source} is cut short. What decodes is used.")
            return layers.picture, layers.opacity
        x, y, w, h = map(int, window)
        return shrink(self.frame[y : y + h, x : x + w], max_side or max(w, h)), None


def _open(example: Example) -> _Source:
    video = example.video
    if video is not None and example.time is not None:
        frame = frame_at(video, example.time)
        return _Source(example, (frame.shape[1], frame.shape[0]), frame)
    if video is not None and video.is_file():
        raise ShotseekError(f"{video} is a video. Say which moment to use, as in {video.name}@12.5.")
    return _Source(example, picture_size(example.source), None)


def _given_mask(example: Example, width: int, height: int) -> Array | None:
    """The mask that the user gave as a file, a box or a polygon, if any."""
    if example.mask is not None:
        return masks.file_mask(example.mask, width, height)
    if example.box is not None:
        return masks.box_mask(example.box, width, height, example.source)
    if example.polygon is not None:
        return masks.polygon_mask(example.polygon, width, height, example.source)
    return None


def _inferred_mask(example: Example, picture: Picture, opacity: Array | None) -> Array:
    """The target of an unmarked picture: its opaque part, or else a cut-out on flat grey, or else all of it."""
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
