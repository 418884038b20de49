"""Non-maximum suppression for the sliding-window detectors."""

import numpy as np

from shotseek.common.arrays import Array

MAX_COVERED = 0.45
"""The largest share of the smaller box that two different faces may have in common."""


def strongest_apart(boxes: Array, scores: Array) -> list[int]:
    """The indices of the (n, 4) boxes that no box with a higher one of the (n,) scores covers, the best first.

    Unlike IoU, the share of the smaller box also removes a false face inside, or around, a true one.
    """
    kept = []
    remaining = np.argsort(-scores, kind="stable")
    while len(remaining):
        kept.append(int(remaining[0]))
        best = boxes[remaining[0]]
        others = boxes[remaining[1:]]
        top_left = np.maximum(best[:2], others[:, :2])
        bottom_right = np.minimum(best[:2] + best[2:], others[:, :2] + others[:, 2:])
        shared_area = (bottom_right - top_left).clip(0).prod(1)
        smaller_area = np.minimum(best[2:].prod(), others[:, 2:].prod(1))
        remaining = remaining[1:][shared_area <= MAX_COVERED * smaller_area]
    return kept
