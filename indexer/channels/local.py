"""Local matching: the example's SIFT features find their nearest neighbours, and geometry checks them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, best_first, first_of_each, ordinals
from shotseek.features.likeness import Likeness
from shotseek.features.local.projection import projected
from shotseek.features.local.sift import sift
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.channels import inverted
from shotseek.indexer.channels.channel import Channel, Descriptor, Matches, Scale, Subject
from shotseek.indexer.channels.geometry import Pairs, verify
from shotseek.indexer.channels.stored.points import unpack_frames
from shotseek.indexer.channels.vocabulary import POINTS_A_WORD, learn_vocabulary
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.parts import Table, length, stack
from shotseek.indexer.toolkit import Toolkit

LARGEST_VIEW, SMALL_VIEWS = 640, (200, 100)  # pixels across the target: as it is, and as it may look in footage
MOST_ENLARGED = 4
MARGIN = 0.1  # features at the target's edge need what lies around it
MOST_FEATURES, MOST_RECALLED = 700, 400  # of one view, and of a first hit; the largest are kept
RIVALS = 0.85  # a stored blob keeps one direction, so an example's offers each that could have won
NEIGHBOURS, PROBES = 50, 48
MARGIN_UNIT, LEAST_MARGIN = 4, 0.5  # bits
VERIFIED, MATCHES = 200, 160  # the keyframes with most votes, and the strongest matches of each
COMPARED = 20  # the best verified keyframes, whose thumbnails are compared with the example
FEWEST_RECALLED = 8


def at_several_scales(descriptor: Descriptor) -> Descriptor:
    return replace(descriptor, describe_example=_describe_example)


def _describe_example(example: Subject, _: Toolkit) -> Table:
    """Places and shapes are complex, from the corner of the target's box, in shares of its longer side."""
    picture, mask = example.around_target(MARGIN)
    x, y, w, h = cv2.boundingRect(mask.astype(np.uint8))
    side, views = max(w, h), []
    sizes = [min(side, LARGEST_VIEW), *(size for size in SMALL_VIEWS if size <= side * MOST_ENLARGED)]
    for size in dict.fromkeys(sizes):
        shape = [max(1, round(each * size / side)) for each in picture.shape[1::-1]]
        view = cv2.resize(picture, shape, interpolation=cv2.INTER_AREA if size < side else cv2.INTER_CUBIC)
        found = sift(view, cv2.resize(mask.astype(np.uint8), shape, interpolation=cv2.INTER_NEAREST), rivals=RIVALS)
        kept = np.argsort(-abs(found.shape))[:MOST_FEATURES]
        place, values = found.place[kept] / size - complex(x, y) / side, projected(found.vectors[kept])
        views.append({"values": values, "place": place, "shape": found.shape[kept] / size})
    target, target_mask = example.around_target(0)
    return stack(views) | {"extent": np.array([w, h]) / side, "picture": target, "mask": target_mask}


class LocalMatch(Channel):
    scale = Scale.VERIFIED

    def sample_size(self, total: int) -> int:
        return inverted.list_count(total) * POINTS_A_WORD

    def train(self, sample: Table, total: int) -> Table:
        return learn_vocabulary(sample["code"], inverted.list_count(total))

    def build(self, rows: Iterable[Table], learned: Table, folder: Path) -> None:
        entries = ((table["code"], table["owner"], table["frame"]) for table in rows)
        inverted.build(folder, self.name, learned, entries)

    def match(self, query: Table, index: Snapshot) -> Matches:
        scores = np.zeros(length(index.catalogue.keyframes))
        if self.name not in index.learned or not length(query):
            return Matches(scores)
        reach = inverted.reach(index)
        near = inverted.search(index, self.name, query["values"], int(NEIGHBOURS * reach), PROBES)
        keyframes, pairs = _candidates(near, query, int(VERIFIED * reach))
        if not len(keyframes):
            return Matches(scores)
        scores[keyframes], maps = verify(pairs)
        if "picture" in query:
            likeness = Likeness(query["picture"], query["mask"])
            best = np.argsort(-scores[keyframes])[:COMPARED]
            for at, thumbnail in zip(best, index.thumbnails(keyframes[best]), strict=True):
                scores[keyframes[at]] *= likeness.factor(decode_jpeg(thumbnail), maps[at])
        corners = maps @ (np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]) * np.append(query["extent"], 1)[:, None])
        points = np.stack([corners.real, corners.imag], 2)
        boxes = np.hstack([points.min(1), np.ptp(points, axis=1)])
        return Matches(scores, dict(zip(keyframes.tolist(), boxes, strict=True)))

    def recall(self, index: Snapshot, keyframe: int, box: Array | None) -> Table:
        if not length(rows := index.rows_of(self.descriptor, keyframe)):
            return {}
        size = index.catalogue.keyframes["size"][keyframe]
        x, y, w, h = (0, 0, *size / size.max()) if box is None else box
        place, shape = unpack_frames(rows["frame"])
        place -= complex(x, y)
        inside = np.flatnonzero((place.real >= 0) & (place.real <= w) & (place.imag >= 0) & (place.imag <= h))
        inside = inside[np.argsort(-abs(shape[inside]))[:MOST_RECALLED]]
        if len(inside) < FEWEST_RECALLED:
            return {}
        side = max(w, h)
        frames = {"place": place[inside] / side, "shape": shape[inside] / side, "extent": np.array([w, h]) / side}
        return {"values": np.unpackbits(rows["code"][inside], axis=1) - np.float32(0.5), **frames}


def _candidates(near: inverted.Neighbours, query: Table, count: int) -> tuple[Array, Pairs]:
    """The keyframes with most votes, and their matches. No feature, on either side, votes twice for a keyframe."""
    at = np.flatnonzero(near.margin >= LEAST_MARGIN)
    at = at[np.argsort(-near.margin.ravel()[at])]
    at = at[first_of_each(near.keyframe.ravel()[at] << 32 | near.payload.ravel()[at])]
    feature, frame = at // near.margin.shape[1], near.payload.ravel()[at]
    weight = (near.margin.ravel()[at] / MARGIN_UNIT) ** 2
    voted, slot = np.unique(near.keyframe.ravel()[at], return_inverse=True)
    once = first_of_each(slot * len(near.margin) + feature)
    chosen = best_first(np.bincount(slot[once], weight[once]), count)
    row_of = np.full(len(voted), -1, np.int16)  # which NumPy sorts in linear time
    row_of[chosen] = np.arange(len(chosen))
    order = np.argsort(row_of[slot], kind="stable")
    row, column = row_of[slot][order], ordinals(slot[order]) - 1
    kept = (row >= 0) & (column < MATCHES)
    order, row, column = order[kept], row[kept], column[kept]

    def padded(values: Array, fill: float) -> Array:
        table = np.full((len(chosen), column.max(initial=0) + 1), fill, values.dtype)
        table[row, column] = values
        return table

    place, shape = unpack_frames(frame[order])
    sides = query["place"][feature[order]], place, shape / query["shape"][feature[order]]
    return voted[chosen], Pairs(padded(weight[order], 0), *(padded(side.astype(np.complex64), 1) for side in sides))
