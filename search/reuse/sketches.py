"""Every video's keyframes as small squares, and the takes that they belong to."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_tables
from shotseek.indexer.storage.tables import Table, length, stack

SIDE = 48
"""Pixels. The picture is squashed, so that a quarter turn leaves its shape as it is."""
COLOUR_SIDE = 12
BLACK = 24
"""The grey level up to which a pixel may belong to a bar."""
BLANK_DEVIATION = 4
"""Grey levels. A picture that varies less shows nothing."""
PURE_SHARE = 0.5
"""A picture of which this share is in pure primary and secondary colours, and in several of them, is a test card."""


@dataclass(frozen=True)
class Sketches:
    videos: list[Source]
    takes: Table
    """Each one's `video`, `start`, `end`, `first` and `stop` keyframe, and whether it is `after_cut` and `is_shot`."""
    times: Array
    """(keyframes,)"""
    greys: Array
    """(keyframes, SIDE, SIDE) uint8."""
    colours: Array
    """(keyframes, COLOUR_SIDE, COLOUR_SIDE, 2) uint8: Cr and Cb."""
    is_footage: Array
    """(keyframes,) bool: False for blank pictures and test cards."""

    def keyframes_of(self, take: int) -> Array:
        return np.arange(self.takes["first"][take], self.takes["stop"][take])

    def times_of(self, take: int) -> Array:
        return self.times[self.takes["first"][take] : self.takes["stop"][take]]


def read_sketches(index: Snapshot) -> Sketches | None:
    """None if the index has no video."""
    videos = sorted((source for source in index.sources.values() if not source.still), key=lambda source: source.path)
    pieces = [piece for number, video in enumerate(videos) for piece in _segments(index, video, number)]
    if not pieces:
        return None
    takes = stack([takes for takes, _ in pieces])
    keyframes = stack([keyframes for _, keyframes in pieces])
    takes["stop"] = np.cumsum(takes["count"])
    takes["first"] = takes["stop"] - takes["count"]
    takes["is_shot"] = takes["after_cut"] & np.append(takes["after_cut"][1:], True)
    return Sketches(videos, takes, keyframes["time"], keyframes["grey"], keyframes["colour"], keyframes["is_footage"])


def _segments(index: Snapshot, video: Source, number: int) -> Iterator[tuple[Table, Table]]:
    for part in video.parts:
        takes, keyframes, thumbnails = read_tables(index.store.part(part), "takes", "keyframes", "thumbnails")
        if not length(keyframes):
            continue
        counts = np.bincount(keyframes["owner"], minlength=length(takes))
        by_take = np.split(thumbnails["jpeg"], counts.cumsum()[:-1])
        sketched = stack([_sketched(files) for files in by_take if len(files)])
        kept = {column: takes[column] for column in ("start", "end", "after_cut")}
        yield kept | {"video": np.full(len(counts), number), "count": counts}, sketched | {"time": keyframes["time"]}


def _sketched(jpegs: Array) -> Table:
    """Of one take's thumbnails."""
    pictures = [np.asarray(cv2.imdecode(file, cv2.IMREAD_REDUCED_COLOR_2)) for file in jpegs]
    is_lit = np.max([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures], axis=0) > BLACK
    inside = _within_bars(is_lit.mean(1)), _within_bars(is_lit.mean(0))
    squares = [cv2.resize(picture[inside], (SIDE, SIDE), interpolation=cv2.INTER_AREA) for picture in pictures]
    planes = np.array([cv2.cvtColor(square, cv2.COLOR_BGR2YCrCb) for square in squares])
    colours = [cv2.resize(each[..., 1:], (COLOUR_SIDE, COLOUR_SIDE), interpolation=cv2.INTER_AREA) for each in planes]
    is_blank = planes[..., 0].std(axis=(1, 2)) < BLANK_DEVIATION
    is_footage = ~is_blank & ~np.array([_is_test_card(square) for square in squares])
    return {"grey": planes[..., 0].copy(), "colour": np.array(colours), "is_footage": is_footage}


def _within_bars(lit_shares: Array) -> slice:
    """The rows or columns between the black bars. The bars are equally wide, and one may have a caption on it."""
    if not lit_shares.any():
        return slice(None)
    clean = max(int(np.argmax(side > 0.02)) for side in (lit_shares, lit_shares[::-1]))
    nearly = min(int(np.argmax(side > min(0.6, 0.9 * lit_shares.max()))) for side in (lit_shares, lit_shares[::-1]))
    width = min(clean, nearly)
    return slice(width, len(lit_shares) - width)


def _is_test_card(square: Picture) -> bool:
    is_on = square > 170
    is_pure = (is_on | (square < 40)).all(axis=2) & is_on.any(axis=2) & ~is_on.all(axis=2)
    hues = np.bincount(is_on[is_pure] @ [1, 2, 4]) / is_pure.size
    return bool(hues.sum() >= PURE_SHARE and (hues > 0.04).sum() >= 5)
