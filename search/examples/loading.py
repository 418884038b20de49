"""Turning a topic's example into a picture and the mask of its target."""

from dataclasses import replace

import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import read_layers, shrink
from shotseek.features.region import Region
from shotseek.indexer.media.discovery import VIDEO_SUFFIXES, is_still
from shotseek.indexer.media.video import frame_at
from shotseek.search.examples import masks
from shotseek.search.topics.topic import Example

MAX_SIDE = 1600
"""No channel uses more detail than this."""
MIN_TARGET_SIDE = 400
"""Surroundings are cropped away rather than let reduction take the target's longer side below this."""


def load_example(example: Example) -> Region:
    """The example's picture, at most 1,600 px a side, with its target marked."""
    picture, opacity = _read(example)
    region = _cropped(Region(picture, _mask(example, picture, opacity)))
    picture = shrink(region.picture, MAX_SIDE)
    return Region(np.ascontiguousarray(picture), masks.resized(region.mask, picture.shape[1], picture.shape[0]))


def read_example(example: Example) -> Picture:
    """The example's whole picture, in the pixels that its box would be given in."""
    return _read(replace(example, box=Box(0, 0, 1, 1)))[0]


def _read(example: Example) -> tuple[Picture, Array | None]:
    source = example.source
    if example.time is not None and not is_still(source):
        return frame_at(source, example.time), None
    if source.suffix.lower() in VIDEO_SUFFIXES and source.is_file():
        raise ShotseekError(f"{source} is a video. Say which moment to use, as in {source.name}@12.5.")
    is_marked = any(mark is not None for mark in (example.mask, example.box, example.polygon))
    picture, opacity, (width, _) = read_layers(source, None if is_marked else MAX_SIDE)
    if picture.shape[1] < width and (opacity is not None or masks.cut_out_mask(picture) is not None):
        picture, opacity, _ = read_layers(source)  # a small cut-out needs all of its pixels
    return picture, opacity


def _mask(example: Example, picture: Picture, opacity: Array | None) -> Array:
    height, width = picture.shape[:2]
    if example.mask is not None:
        return masks.file_mask(example.mask, width, height)
    if example.box is not None:
        return masks.box_mask(example.box, width, height, example.source)
    if example.polygon is not None:
        return masks.polygon_mask(example.polygon, width, height, example.source)
    mask = None if opacity is None else masks.opacity_mask(opacity)
    if mask is None:
        mask = masks.cut_out_mask(picture)
    elif not mask.any():
        raise ShotseekError(f"{example.source} is wholly transparent. Give a picture that shows the target.")
    return np.ones((height, width), bool) if mask is None else mask


def _cropped(region: Region) -> Region:
    """The largest window around the target that can be reduced to `MAX_SIDE` without making the target too small."""
    x, y, w, h = region.box
    side = max(MAX_SIDE, int(max(w, h) * MAX_SIDE / MIN_TARGET_SIDE))

    def span(centre: float, length: int) -> slice:
        first = max(0, min(round(centre - side / 2), length - side))
        return slice(first, first + side)

    window = span(y + h / 2, region.mask.shape[0]), span(x + w / 2, region.mask.shape[1])
    return Region(region.picture[window], region.mask[window])
