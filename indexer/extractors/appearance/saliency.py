"""What stands out in an example that nobody has marked: the patches that are unlike those along its edges."""

import numpy as np

from shotseek.common.arrays import Array, unit

EDGE_SHARE = 0.25
"""A patch is compared with this share of the edge, the most alike. A subject may touch the edge in a few places."""
SUBJECT_BELOW = 0.5
"""A patch is of the subject if it is less like the edge than this share of what is usual for the edge itself."""
SMALLEST_SUBJECT = 0.05
"""If a smaller share of the picture stands out, all of it is meant."""


def standing_out(patches: Array) -> Array:
    """(rows, columns) bool, for DINOv2's (rows, columns, d) patch tokens. It is never all False."""
    is_edge = np.ones(patches.shape[:2], bool)
    is_edge[1:-1, 1:-1] = False
    centred = unit(patches - patches.mean(axis=(0, 1)))
    nearest = max(1, int(is_edge.sum() * EDGE_SHARE))
    like_edge = np.sort(centred @ centred[is_edge].T)[..., -nearest:].mean(-1)
    is_subject = like_edge < SUBJECT_BELOW * np.median(like_edge[is_edge])
    return np.asarray(is_subject if is_subject.mean() > SMALLEST_SUBJECT else np.ones_like(is_subject))
