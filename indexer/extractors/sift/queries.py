"""The local features that a search asks with: an example's at several scales, or those stored for a first hit."""

from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.likeness import Likeness
from shotseek.features.local.projection import projected
from shotseek.features.local.sift import sift
from shotseek.indexer.evidence.queries import ExamplePicture, Seed
from shotseek.indexer.extractors.sift.descriptors import EXTRACTOR, GEOMETRY, SIFT, unpack_geometry
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.tables import length, stack

LARGEST_SIZE = 640
"""The pixels across the target at which it is described, unless it is smaller."""
SMALL_SIZES = (200, 100)
"""It is described at these sizes too, as it may look in footage."""
NEGATIVE_SIZE = 100
"""Its negative is described at this size, since a logo is printed dark on light as well as light on dark."""
MOST_ENLARGED = 4
"""A tiny target is not enlarged by more than this factor."""
MARGIN = 0.1
"""The share of the target's sides that is kept around it, since features at its edge need what lies there."""
MOST_FEATURES = 700
"""At one size. The largest are kept."""
PEAK_RATIO = 0.85
"""A stored blob keeps one direction, so an example's offers each one that is at least this share of the strongest."""
MOST_SEED_FEATURES = 400
FEWEST_SEED_FEATURES = 8


@dataclass(frozen=True)
class LocalQuery:
    """Places and shapes are complex, from the corner of the target's box, in shares of that box's longer side."""

    values: Array
    """(n, 128): the values whose signs would be each feature's code."""
    place: Array
    shape: Array
    extent: Array
    """(2,): the box's width and height."""
    likeness: Likeness | None = None
    """For comparing the target's colours with a match's. A seed has none."""


def query_from_example(example: ExamplePicture) -> LocalQuery:
    example = example.without_margins()
    picture, mask = example.around_target(MARGIN)
    x, y, w, h = cv2.boundingRect(mask.astype(np.uint8))
    side = max(w, h)
    sizes = dict.fromkeys([min(side, LARGEST_SIZE), *SMALL_SIZES])
    versions = [*((size, False) for size in sizes), (NEGATIVE_SIZE, True)]
    pieces = []
    for size, is_negative in versions:
        if size > side * MOST_ENLARGED:
            continue
        shape = [max(1, round(pixels * size / side)) for pixels in picture.shape[1::-1]]
        scaled = cv2.resize(picture, shape, interpolation=cv2.INTER_AREA if size < side else cv2.INTER_CUBIC)
        scaled_mask = cv2.resize(mask.astype(np.uint8), shape, interpolation=cv2.INTER_NEAREST)
        found = sift(255 - scaled if is_negative else scaled, scaled_mask, peak_ratio=PEAK_RATIO)
        kept = np.argsort(-abs(found.shape))[:MOST_FEATURES]
        place = found.place[kept] / size - complex(x, y) / side
        pieces.append({"values": projected(found.vectors[kept]), "place": place, "shape": found.shape[kept] / size})
    features = stack(pieces)
    likeness = Likeness(*example.around_target(0)) if length(features) else None
    return LocalQuery(features["values"], features["place"], features["shape"], np.array([w, h]) / side, likeness)


def query_from_keyframe(seed: Seed, index: Snapshot) -> LocalQuery | None:
    """None if too few features are stored in the seed's box."""
    rows = index.rows_of_keyframe(EXTRACTOR, SIFT, seed.keyframe)
    if not length(rows):
        return None
    size = index.catalogue.keyframes["size"][seed.keyframe]
    x, y, w, h = (0, 0, *size / size.max()) if seed.box is None else seed.box
    place, shape = unpack_geometry(rows[GEOMETRY])
    place -= complex(x, y)
    inside = np.flatnonzero((place.real >= 0) & (place.real <= w) & (place.imag >= 0) & (place.imag <= h))
    kept = inside[np.argsort(-abs(shape[inside]))[:MOST_SEED_FEATURES]]
    if len(kept) < FEWEST_SEED_FEATURES:
        return None
    side = max(w, h)
    values = np.unpackbits(rows["code"][kept], axis=1) - np.float32(0.5)
    return LocalQuery(values, place[kept] / side, shape[kept] / side, np.array([w, h]) / side)
