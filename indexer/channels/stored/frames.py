"""The classical descriptors of a whole keyframe."""

import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.colour import colour_moments, rgb_histogram
from shotseek.features.classical.lbp import grid_lbp
from shotseek.indexer.channels.channel import Descriptor, Unit
from shotseek.indexer.storage.parts import Table


def _frame_statistics(picture: Picture, mask: Array | None = None) -> Table:
    measures = {"colour": colour_moments, "lbp": grid_lbp, "rgb": rgb_histogram}
    return {name: measure(picture, mask)[None].astype(np.float16) for name, measure in measures.items()}


FRAME = Descriptor(
    "frame",
    Unit.KEYFRAME,
    lambda keyframe, _: _frame_statistics(keyframe.picture),
    lambda example, _: _frame_statistics(example.picture, example.mask),
)
