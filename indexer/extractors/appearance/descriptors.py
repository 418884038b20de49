"""What is stored of DINOv2's description of a view: its class token, and its patches at two bits a value."""

from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.codes import fixed_rotation
from shotseek.features.dinov2 import DIMENSIONS, Dinov2
from shotseek.features.models.catalogue import DINOV2
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import ExamplePicture
from shotseek.indexer.extractors.appearance.reranking import patch_colours
from shotseek.indexer.extractors.appearance.saliency import standing_out
from shotseek.indexer.reading.snapshot import Learned
from shotseek.indexer.storage.tables import Table, blob

EXTRACTOR = "appearance"
TABLE = "appearance"

MOST_PATCHES = 252
"""Of a view."""
FEWEST_PATCHES = 36
PIXELS_A_PATCH = 100
"""A small picture is enlarged no further than this."""
SCENE_PATCHES = 180
"""Of an example of a place: about as many as it covers in a keyframe."""
THING_PATCHES = 100
"""Of any other example."""
EXAMPLE_MARGIN = 0.1
"""The share of its target's sides that is kept around it."""
LEVEL_SPACING = 0.996
"""Standard deviations between the four levels of a patch's value: the best spacing for a normal spread."""

_SHIFTS = np.array([6, 4, 2, 0], np.uint8)
_LEVELS_IN_BYTE = (np.arange(256)[:, None] >> _SHIFTS & 3).astype(np.float32) - 1.5


@dataclass(frozen=True)
class ExampleAppearance:
    whole: Array
    """(384,)"""
    patches: Array
    """(n, 384): those on the target, rotated as the stored ones are."""
    colours: Array
    """(n, 3): of those patches."""


def load_dinov2(models: LoadedModels) -> Dinov2:
    return Dinov2(models.file(DINOV2), models.runtime)


def describe_view(picture: Picture, models: LoadedModels) -> Table:
    """One row."""
    pixels = picture.shape[0] * picture.shape[1]
    count = int(np.clip(pixels / PIXELS_A_PATCH, FEWEST_PATCHES, MOST_PATCHES))
    appearance = models.get(load_dinov2).describe(picture, count)
    # Rotated, every value has the same spread, and two bits serve each alike.
    patches = appearance.patches.reshape(-1, DIMENSIONS) @ fixed_rotation(DIMENSIONS)
    mean = patches.mean(0)
    deviations = patches - mean
    step = max(deviations.std(), 1e-6) * LEVEL_SPACING
    levels = np.floor(deviations / step + 2).clip(0, 3).astype(np.uint8)
    return {
        "whole": appearance.whole[None].astype(np.float16),
        "grid": np.array([appearance.patches.shape[:2]], np.uint8),
        "mean": mean[None].astype(np.float16),
        "step": np.array([step], np.float32),
        "patches": blob((levels.reshape(-1, 4) << _SHIFTS).sum(1, dtype=np.uint8).tobytes()),
    }


def describe_example(example: ExamplePicture, models: LoadedModels) -> ExampleAppearance:
    picture, mask = example.around_target(EXAMPLE_MARGIN)
    appearance = models.get(load_dinov2).describe(picture, SCENE_PATCHES if example.is_scene else THING_PATCHES)
    covered = cv2.resize(mask.astype(np.float32), appearance.patches.shape[1::-1], interpolation=cv2.INTER_AREA)
    is_on_target = covered >= min(0.5, covered.max())
    if mask.all() and not example.is_scene:
        is_on_target = standing_out(appearance.patches)
    patches = appearance.patches[is_on_target] @ fixed_rotation(DIMENSIONS)
    return ExampleAppearance(appearance.whole, patches, patch_colours(picture, covered.shape)[is_on_target.ravel()])


def patches_in(rows: Table, row: int) -> Array:
    """(patches, 384): one stored view's patch vectors, rotated, row by row of its grid."""
    levels = _LEVELS_IN_BYTE.take(rows["patches"][row], axis=0).reshape(-1, DIMENSIONS)
    return np.asarray(levels * rows["step"][row] + rows["mean"][row], np.float32)


def patch_places(grid: Array) -> Array:
    """(patches, 2): each patch's centre as x and y, in shares of the picture's width and height."""
    rows, columns = grid.tolist()
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.asarray((np.column_stack([column, row]) + 0.5) / [columns, rows])


def patches_within(box: Array, grid: Array, size: Array) -> Array:
    """(patches,) bool, for a view of this width and height. The box is in shares of its longer side."""
    places = patch_places(grid) * size / size.max()
    return np.asarray(((places >= box[:2]) & (places <= box[:2] + box[2:])).all(1))


def projected(patches: Array, learned: Learned) -> Array:
    """The patches in the space that the `patches` channel has learned."""
    return np.asarray((patches - learned["mean"]) @ learned["projection"])
