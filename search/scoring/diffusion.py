"""Letting the first hits lift their likes, and those theirs: diffusion on a graph of mutual neighbours.

A chain of views leads round a building or an object, to sides that look nothing like the example (Iscen et al., 2017).
"""

import numpy as np

from shotseek.common.arrays import Array

SOURCES, SOURCE_SHARE = 15, 0.2  # the best shots, which give out their lead over the next; and their most of the graph
LINKS = 5  # a link needs each end to be among so many nearest of the other
SHARPNESS = 3  # the power of a link's similarity
LEAK = 0.02  # added to each shot's links, so that a weak link between two loners stays weak
PASSED_ON = 0.8  # of what a shot has, at each step
SCALE = 1 / 8  # brings the result near the range of a channel's normalised scores


def diffused(scores: Array, vectors: Array) -> Array:
    """What each shot receives. `scores` is falling, and `vectors` (n, d) are the shots' views, at length 1."""
    given = (scores - scores[min(SOURCES, int(len(scores) * SOURCE_SHARE))]).clip(0)
    if not given.any():
        return np.zeros(len(scores))
    similarity = (vectors @ vectors.T).clip(0) * (1 - np.eye(len(scores)))
    near = similarity >= np.sort(similarity)[:, -LINKS, None]
    links = similarity**SHARPNESS * (near & near.T)
    damping = (links.sum(1) + LEAK) ** -0.5
    held = np.linalg.solve(np.eye(len(scores)) - PASSED_ON * links * damping * damping[:, None], given)
    return np.asarray((held - given) * SCALE / given.max())
