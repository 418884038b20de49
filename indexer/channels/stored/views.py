"""DINOv2's description of a view: its class token, and its patches at two bits a value."""

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.codes import fixed_rotation
from shotseek.features.dinov2 import DIMENSIONS
from shotseek.indexer.channels.channel import Descriptor, Subject, Unit
from shotseek.indexer.storage.parts import Table, blob
from shotseek.indexer.toolkit import Toolkit

MOST_PATCHES, FEWEST_PATCHES = 252, 36
SCENE_PATCHES, THING_PATCHES = 180, 100  # for an example: about as many as its target covers in a keyframe
EXAMPLE_MARGIN = 0.1
PIXELS_A_PATCH = 100  # a small picture is enlarged no further than this

PATCH_STEP = 0.996  # deviations between the 4 levels of a patch's value: the best spacing for a normal spread

_SHIFTS = np.array([6, 4, 2, 0], np.uint8)
_LEVELS = (np.arange(256)[:, None] >> _SHIFTS & 3).astype(np.float32) - 1.5  # the four values in each byte


def _appearance(subject: Subject, toolkit: Toolkit) -> Table:
    count = int(np.clip(subject.picture[..., 0].size / PIXELS_A_PATCH, FEWEST_PATCHES, MOST_PATCHES))
    appearance = toolkit.dinov2.describe(subject.picture, count)
    # Rotated, every value has the same spread, and two bits serve each alike.
    patches = appearance.patches.reshape(-1, DIMENSIONS) @ fixed_rotation(DIMENSIONS)
    mean = patches.mean(0)
    spread = patches - mean
    step = max(spread.std(), 1e-6) * PATCH_STEP
    levels = np.floor(spread / step + 2).clip(0, 3).astype(np.uint8)
    return {
        "whole": appearance.whole[None].astype(np.float16),
        "grid": np.array([appearance.patches.shape[:2]], np.uint8),
        "mean": mean[None].astype(np.float16),
        "step": np.array([step], np.float32),
        "patches": blob((levels.reshape(-1, 4) << _SHIFTS).sum(1, dtype=np.uint8).tobytes()),
    }


def _example_appearance(subject: Subject, toolkit: Toolkit) -> Table:
    picture, mask = subject.around_target(EXAMPLE_MARGIN)
    appearance = toolkit.dinov2.describe(picture, SCENE_PATCHES if subject.scene else THING_PATCHES)
    covered = cv2.resize(mask.astype(np.float32), appearance.patches.shape[1::-1], interpolation=cv2.INTER_AREA)
    patches = appearance.patches[covered >= min(0.5, covered.max())]
    return {"whole": appearance.whole[None], "patches": patches @ fixed_rotation(DIMENSIONS)}


def patches_in(rows: Table, row: int) -> Array:
    """(rows × columns, 384): one view's patch vectors, rotated."""
    levels = _LEVELS.take(rows["patches"][row], axis=0).reshape(-1, DIMENSIONS)
    return np.asarray(levels * rows["step"][row] + rows["mean"][row], np.float32)


def patch_places(grid: Array) -> Array:
    """(rows × columns, 2): each patch's centre, in shares of the picture's width and height."""
    rows, columns = grid.tolist()
    places: Array = (np.column_stack(np.divmod(np.arange(rows * columns), columns)[::-1]) + 0.5) / [columns, rows]
    return places


APPEARANCE = Descriptor("appearance", Unit.VIEW, _appearance, _example_appearance)
