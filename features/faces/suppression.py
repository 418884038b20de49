"""Non-maximum suppression for the sliding-window detectors."""

import numpy as np

from shotseek.common.arrays import Array

MAX_COVERED = 0.45  # the share of the smaller box that two faces may have in common


def strongest_apart(boxes: Array, scores: Array) -> list[int]:
    """The indices of the (n, 4) boxes that no surer one covers, the surest first.

    Unlike IoU, the share of the smaller box also removes a false face inside, or around, a true one.
    """
    kept, left = [], np.argsort(-scores, kind="stable")
    while len(left):
        best, others = boxes[left[0]], boxes[left[1:]]
        kept.append(int(left[0]))
        sides = np.minimum(best[:2] + best[2:], others[:, :2] + others[:, 2:]) - np.maximum(best[:2], others[:, :2])
        left = left[1:][sides.clip(0).prod(1) <= MAX_COVERED * np.minimum(best[2:].prod(), others[:, 2:].prod(1))]
    return kept
