"""Letting the first hits lift their likes, and those theirs: diffusion on a graph of mutual neighbours.

A chain of views leads round a building or an object, to sides that look nothing like the example (Iscen et al., 2017).
"""

import numpy as np

from shotseek.common.arrays import Array

MAX_SEEDS = 15
"""The number of top-ranked shots whose lead over the next is spread to their neighbours."""
MAX_SEED_FRACTION = 0.2
"""In a small index, at most this share of the graph's shots are seeds."""
NEIGHBOURS = 5
"""Two shots are linked if each is among so many nearest of the other."""
LINK_POWER = 3
"""A link's weight is its similarity to this power."""
LEAK = 0.02
"""Added to the sum of each shot's links, so that a weak link between two loners stays weak."""
PASSED_ON = 0.8
"""The share of what a shot has that it passes on at each step."""
SCALE = 1 / 8
"""Brings the result near the range of a channel's normalised scores."""


def diffused(scores: Array, vectors: Array) -> Array:
    """What each of n shots receives. `scores` is falling, and `vectors` (n, d) are the shots' views, at length 1."""
    seeds = min(MAX_SEEDS, int(len(scores) * MAX_SEED_FRACTION))
    given = (scores - scores[seeds]).clip(0)
    if not given.any():
        return np.zeros(len(scores))
    identity = np.eye(len(scores))
    similarity = (vectors @ vectors.T).clip(0) * (1 - identity)
    is_near = similarity >= np.sort(similarity)[:, -NEIGHBOURS, None]
    links = similarity**LINK_POWER * (is_near & is_near.T)
    damping = (links.sum(1) + LEAK) ** -0.5
    # The steady state of passing on, which the steps would reach in the end.
    held = np.linalg.solve(identity - PASSED_ON * links * damping * damping[:, None], given)
    return np.asarray((held - given) * SCALE / given.max())
