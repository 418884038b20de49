"""Pictures and clips to look at: examples, frames of videos, and shots in a form that any browser plays."""

from math import ceil
from pathlib import Path

import cv2
import numpy as np

from shotseek.features.pictures import encode_jpeg, shrink
from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.records import Shot
from shotseek.search.examples.loading import load_example, read_example
from shotseek.search.topics.topic import Example

__all__ = [
    "clip_span",
    "example_jpeg",
    "example_size",
    "marked_jpeg",
    "plays_in_browser",
    "target_jpeg",
    "write_clip",
    "write_frame",
]

LONGEST_CLIP = 60
"""The most seconds in one clip. The user waits while it is encoded, and a shot may last hours."""
JPEG_QUALITY = 88
"""The quality, out of 100, of pictures that are made for display."""
OUTLINE_COLOUR = (110, 220, 80)
"""The green, in BGR, that is drawn around a target."""
BACKGROUND_BRIGHTNESS = 0.35
"""The factor by which everything outside a target is dimmed."""


def example_size(example: Example) -> tuple[int, int]:
    """The width and height of the picture that the example's box is measured in. A damaged one is refused."""
    return read_example(example, max_side=1)[1]


def example_jpeg(example: Example, max_side: int) -> bytes:
    """The example's whole picture, upright, and at most `max_side` pixels a side."""
    return encode_jpeg(read_example(example, max_side)[0], JPEG_QUALITY)


def marked_jpeg(example: Example, max_side: int) -> bytes:
    """The example as the search sees it, with the target outlined and all else dimmed."""
    region = load_example(example)
    picture = shrink(region.picture, max_side).copy()
    height, width = picture.shape[:2]
    mask = cv2.resize(region.mask.astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST)
    if not mask.all():
        picture[mask == 0] = picture[mask == 0] * BACKGROUND_BRIGHTNESS
        edges, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, edges, -1, OUTLINE_COLOUR, 2, cv2.LINE_AA)
    return encode_jpeg(picture, JPEG_QUALITY)


def target_jpeg(example: Example, max_side: int) -> bytes:
    """The part of the example that is marked."""
    region = load_example(example)
    x, y, width, height = map(int, region.box)
    return encode_jpeg(shrink(region.picture[y : y + height, x : x + width], max_side), JPEG_QUALITY)


def write_frame(example: Example, out: Path) -> None:
    """The example's whole picture as a PNG, which keeps every pixel."""
    out.write_bytes(cv2.imencode(".png", read_example(example)[0])[1].tobytes())


def clip_span(shot: Shot, time: float) -> tuple[float, float]:
    """The start and end, in seconds, of the clip that shows `shot` at `time`.

    That is the whole shot, unless it is over `LONGEST_CLIP`: then it is one of several equal pieces.
    """
    pieces = ceil((shot.end - shot.start) / LONGEST_CLIP)
    if pieces <= 1:
        return shot.start, shot.end
    length = (shot.end - shot.start) / pieces
    piece = int((time - shot.start) / length)
    piece = min(max(piece, 0), pieces - 1)
    return shot.start + piece * length, shot.start + (piece + 1) * length
