"""Pairs of takes that may be the same footage, by the nearest neighbours of their coarse layouts of light and colour.

Each keyframe is filed under several windows, since a copy may be cropped. It is looked up in eight orientations.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import faiss
import numpy as np

from shotseek.common.arrays import Array, best_in_group, first_of_each, ordinals
from shotseek.search.reuse.sketches import Sketches

WINDOWS = np.array(
    [
        *[(0.5 - side / 2, 0.5 - side / 2, side, side) for side in (1, 0.85, 0.7, 0.55)],
        *[(x, y, 0.78, 0.78) for x in (0.02, 0.2) for y in (0.02, 0.2)],
        *[(0.5 - width / 2, 0, width, 1) for width in (0.75, 0.56, 0.32)],  # 4:3, square and upright, from 16:9
        (0, 0.125, 1, 0.75),  # 16:9 from 4:3
    ]
)
"""The x, y, width and height of the parts of a picture that a copy may show, in shares of its sides."""
ORIENTATIONS = 8
LIGHT_CELLS = 6
COLOUR_CELLS = 3
COLOUR_WEIGHT = 2.0
NEIGHBOURS = 64
"""For each keyframe and orientation. Its own take supplies many of them."""
LEAST_LIKENESS = 0.75
PARTNERS = 5
"""So many takes are tried for each."""
PROBES = 6
EXHAUSTIVE_BELOW = 5000
"""Layouts. So few cannot be divided into lists that would save anything."""
BATCH = 1024
"""Keyframes at a time."""


class Candidate(NamedTuple):
    """The `take`, once it is `oriented`, looks like the `window` of the `other`, most so at these two keyframes."""

    take: int
    other: int
    orientation: int
    window: Array
    keyframe: int
    other_keyframe: int


def oriented(squares: Array, orientation: int) -> Array:
    """(n, side, side, ...) pictures in one of the eight ways of mirroring and quarter turns. 0 is as they are."""
    turned = np.rot90(squares, orientation % 4, axes=(1, 2))
    return np.ascontiguousarray(turned[:, :, ::-1] if orientation >= 4 else turned)


def find_candidates(sketches: Sketches) -> list[Candidate]:
    """The most alike first."""
    counts = sketches.takes["stop"] - sketches.takes["first"]
    take_of = np.repeat(np.arange(len(counts)), counts)
    usable = np.flatnonzero(sketches.is_footage)
    if not len(usable):
        return []
    filed = _filed(sketches, usable)
    found = np.concatenate([_neighbours(sketches, batch, filed, usable, take_of) for batch in _batches(usable)])
    found = found[best_in_group(found["take"] << 32 | found["other"], found["likeness"])]
    found = found[np.lexsort((-found["likeness"], found["take"]))]
    found = found[ordinals(found["take"]) <= PARTNERS]
    rows = found[np.argsort(-found["likeness"], kind="stable")].tolist()
    return [
        Candidate(take, other, turn, WINDOWS[window], *keyframes) for take, other, turn, window, *keyframes, _ in rows
    ]


def best_window(sketches: Sketches, keyframe: int, other_keyframe: int, orientation: int) -> tuple[Array, bool]:
    """The window of one keyframe that looks most like the whole other one, and whether it lies in the second."""
    greys, colours = (each[[keyframe, other_keyframe]] for each in (sketches.greys, sketches.colours))
    greys[:1], colours[:1] = oriented(greys[:1], orientation), oriented(colours[:1], orientation)
    layouts = _layouts(greys, colours)
    alike = np.einsum("kwd,kd->kw", layouts, layouts[::-1, 0])
    is_in_other, window = np.unravel_index(alike.argmax(), alike.shape)
    return WINDOWS[window], bool(is_in_other)


def _batches(keyframes: Array) -> Iterator[Array]:
    return (keyframes[first : first + BATCH] for first in range(0, len(keyframes), BATCH))


def _filed(sketches: Sketches, keyframes: Array) -> faiss.Index:
    """An index of every window of these keyframes, numbered keyframe by keyframe."""

    def layouts(some: Array) -> Array:
        return _layouts(sketches.greys[some], sketches.colours[some]).reshape(len(some) * len(WINDOWS), -1)

    total = len(keyframes) * len(WINDOWS)
    lists = 1 if total < EXHAUSTIVE_BELOW else math.isqrt(total)
    sample = layouts(keyframes[:: max(1, total // (40 * lists))])
    index = faiss.index_factory(sample.shape[1], f"IVF{lists},SQ8" if lists > 1 else "Flat", faiss.METRIC_INNER_PRODUCT)
    if lists > 1:
        index.cp.niter = 6
        index.cp.min_points_per_centroid = 1
        index.nprobe = PROBES
        index.train(sample)
    for batch in _batches(keyframes):
        index.add(layouts(batch))
    return index


def _neighbours(sketches: Sketches, keyframes: Array, filed: faiss.Index, usable: Array, take_of: Array) -> Array:
    """Records of `Candidate`'s fields and a likeness: the best for each pair of takes, among these keyframes'."""
    greys = sketches.greys[keyframes]
    colours = sketches.colours[keyframes]
    asked = [_layouts(oriented(greys, turn), oriented(colours, turn), 1)[:, 0] for turn in range(ORIENTATIONS)]
    likeness, entries = filed.search(np.concatenate(asked), NEIGHBOURS)
    rows, ranks = np.nonzero((likeness >= LEAST_LIKENESS) & (entries >= 0))
    orientation, place = np.divmod(rows, len(keyframes))
    other_place, window = np.divmod(entries[rows, ranks], len(WINDOWS))
    own, other = keyframes[place], usable[other_place]
    columns = [take_of[own], take_of[other], orientation, window, own, other, likeness[rows, ranks]]
    found = np.rec.fromarrays(columns, dtype=[*((name, int) for name in Candidate._fields), ("likeness", float)])
    found = found[found["take"] != found["other"]]
    found = found[np.argsort(-found["likeness"], kind="stable")]
    return np.asarray(found[first_of_each(found["take"] << 32 | found["other"])] if len(found) else found)


def _layouts(greys: Array, colours: Array, windows: int = len(WINDOWS)) -> Array:
    """(n, windows, d) at length 1: the mean light and colour in each cell of a grid over each of the first windows."""
    planes = np.moveaxis(colours, 3, 1) - np.float32(128)
    light = _cell_means(greys[:, None], LIGHT_CELLS, windows)
    colour = _cell_means(planes, COLOUR_CELLS, windows)
    values = np.concatenate([light - light.mean(2, keepdims=True), COLOUR_WEIGHT * colour], axis=2)
    return np.asarray(values / np.linalg.norm(values, axis=2, keepdims=True).clip(1e-6), np.float32)


def _cell_means(planes: Array, cells: int, windows: int) -> Array:
    """(n, windows, planes × cells²), for (n, planes, side, side) pictures."""
    down, across = (each[:windows, None] for each in _grids(cells, planes.shape[-1]))
    return np.asarray(down @ planes[:, None] @ across.swapaxes(-1, -2)).reshape(len(planes), windows, -1)


@cache
def _grids(cells: int, pixels: int) -> tuple[Array, Array]:
    """(windows, cells, pixels), for the rows and for the columns."""
    down = [_averaging(y, height, cells, pixels) for _, y, _, height in WINDOWS]
    return np.array(down), np.array([_averaging(x, width, cells, pixels) for x, _, width, _ in WINDOWS])


def _averaging(start: float, length: float, cells: int, pixels: int) -> Array:
    """(cells, pixels): the weight of each pixel in each cell, along one side of a window."""
    edges = (start + length * np.linspace(0, 1, cells + 1)[:, None]) * pixels
    covered = np.diff((edges - np.arange(pixels)).clip(0, 1), axis=0)
    return np.asarray(covered / covered.sum(1, keepdims=True), np.float32)
