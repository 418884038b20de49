"""Whether a file shows the footage that was indexed at its path: re-encoded, retouched, redacted or completed.

The index's thumbnails are compared with the file's frames at the same times, cell by cell, so that a change to one
region leaves the others to speak.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import decode_jpeg, read_reduced
from shotseek.indexer.building.jobs import SLOWEST_DISK
from shotseek.indexer.media.video import decode, probe
from shotseek.indexer.scheduling.process import Heartbeat
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_jpegs, read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.structure.segments import THUMBNAIL_SIDE

PARTS_SAMPLED = 6
THUMBNAILS_A_PART = 4
SAME_MOMENT = 0.1
"""Seconds by which another encoding may shift a frame, or change a video's length."""

CELLS = 12
"""Along each side of a picture."""
CELL_SIDE = 8
"""Pixels. At this size, what an encoder does to a picture hardly shows."""
MIN_DETAIL = 4.0
"""The deviation of a cell's levels below which it is blank, and would match a blank cell of any other picture."""
MIN_CORRELATION = 0.8
"""Of two cells that show the same."""
ERASED_DETAIL = 0.4
"""A cell with under this share of its earlier sharpness was blurred or painted over, which contradicts nothing."""
MAX_ERASED = 0.75
"""The share of cells that can be excused so. Beyond it, the new picture is simply a blank one."""
MIN_AGREEMENT = 0.5
"""The share of cells that must agree, which leaves room for captions, stickers and the edges of redactions.

Unrelated photographs stay under 0.3.
"""
MIN_AGREEMENT_OF_OTHER_LENGTH = 0.9
"""The same, for a video that is longer or shorter. It may be another recording from the same tripod."""


@dataclass(frozen=True)
class CompareFootage:
    """A worker's job, since it decodes a file that may be damaged."""

    store: Store
    old: Source
    new: Source

    def __call__(self, heartbeat: Heartbeat) -> bool:
        heartbeat(self.new.size / SLOWEST_DISK)
        thumbnails = dict(self._thumbnails())
        if self.new.still:
            picture, _ = read_reduced(self.new.file, THUMBNAIL_SIDE)
            return self.old.still and any(agreement(old, picture) >= MIN_AGREEMENT for old in thumbnails.values())
        video = probe(self.new.file)
        shares = []
        for time, old in thumbnails.items():
            frames = decode(video, max(0, time - SAME_MOMENT), time + SAME_MOMENT) if time < video.duration else ()
            if nearby := [agreement(old, frame.picture(THUMBNAIL_SIDE)) for frame in frames]:
                shares.append(max(nearby))
            heartbeat(0)
        is_as_long = self.old.still or abs(video.duration - self.old.duration) <= SAME_MOMENT
        return bool(shares) and bool(
            np.mean(shares) >= (MIN_AGREEMENT if is_as_long else MIN_AGREEMENT_OF_OTHER_LENGTH)
        )

    def _thumbnails(self) -> Iterator[tuple[float, Picture]]:
        """Some of the old source's, from its start to its end, with their times."""
        for at in _spread(len(self.old.parts), PARTS_SAMPLED):
            part = self.store.part(self.old.parts[at])
            try:
                takes, keyframes = read_tables(part, "takes", "keyframes")
                if not keyframes:
                    continue
                own = np.flatnonzero(takes["source"][keyframes["owner"]] == self.old.stem.encode())
                rows = own[_spread(len(own), THUMBNAILS_A_PART)]
                files = read_jpegs(part, "thumbnails", rows)["jpeg"]
            except ShotseekError:  # the part is damaged, and the others must do
                continue
            for time, file in zip(keyframes["time"][rows].tolist(), files, strict=True):
                yield time, decode_jpeg(file.tobytes())


def agreement(old: Picture, new: Picture) -> float:
    """The share of the old picture's detailed cells that the new one shows too, not counting those that it erases."""
    old_cells = _cells(old)
    new_cells = _cells(new)
    old_detail = old_cells.std(axis=1).mean(axis=1)
    detailed = old_detail >= MIN_DETAIL
    if not detailed.any():
        return float(abs(old_cells - new_cells).mean() < MIN_DETAIL)
    agreeing = detailed & (_correlations(old_cells, new_cells) >= MIN_CORRELATION)
    erased = detailed & ~agreeing & (_sharpness(new_cells) < ERASED_DETAIL * _sharpness(old_cells))
    excused = min(erased.sum(), MAX_ERASED * detailed.sum())
    return float(agreeing.sum() / (detailed.sum() - excused))


def _cells(picture: Picture) -> Array:
    """(cells, pixels, 3) float32."""
    side = CELLS * CELL_SIDE
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    return small.reshape(CELLS, CELL_SIDE, CELLS, CELL_SIDE, 3).swapaxes(1, 2).reshape(CELLS**2, CELL_SIDE**2, 3)


def _correlations(first: Array, second: Array) -> Array:
    """(cells,). Each colour's mean is taken out, so that a change of exposure or white balance does not count."""
    first = first - first.mean(axis=1, keepdims=True)
    second = second - second.mean(axis=1, keepdims=True)
    energies = (first**2).sum(axis=(1, 2)) * (second**2).sum(axis=(1, 2))
    return np.asarray((first * second).sum(axis=(1, 2)) / np.sqrt(energies).clip(1e-6))


def _sharpness(cells: Array) -> Array:
    """(cells,): the mean second difference of neighbouring pixels, to which a smooth gradient adds nothing."""
    squares = cells.mean(axis=2).reshape(-1, CELL_SIDE, CELL_SIDE)
    return np.asarray(sum(abs(np.diff(squares, 2, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)))


def _spread(length: int, count: int) -> list[int]:
    """Up to `count` places in a list, evenly spread, with the first among them."""
    return sorted(set(np.linspace(0, length - 1, min(length, count)).astype(int).tolist()))
