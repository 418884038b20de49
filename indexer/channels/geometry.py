"""Geometric verification: which of a keyframe's matches agree on one placing of the example.

Points and transforms are complex numbers. All candidate keyframes are verified at once, as rows of padded arrays.
"""

from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Array

HYPOTHESES = 12  # each of a keyframe's strongest matches proposes a shift, scale and rotation
SLACK, SLACK_GROWTH = 0.05, 0.2  # of the example's size: one match places its own surroundings best
FINE_SLACK, PLACE_NOISE = 0.04, 0.003  # after an affine fit: of the example's size, and of the keyframe's
SHAPE_SLACK, FINE_SHAPE_SLACK = 0.6, 0.8  # a match's scale and rotation, against the hypothesis's
STIFFNESS = 0.02  # pulls the affine fit towards its hypothesis, so that two or three matches cannot shear it
CELLS = 16  # across the example


@dataclass(frozen=True)
class Pairs:
    """(keyframes, matches) each, strongest first, padded with weight 0."""

    weight: Array
    source: Array
    """Places in the example, whose longer side is 1."""
    target: Array
    """Places in the keyframe, whose longer side is 1."""
    turn: Array
    """The scale and rotation from one to the other."""


def verify(pairs: Pairs) -> tuple[Array, Array]:
    """Each keyframe's score, and its (3,) affine map: the point (x, y) of the example lies at map @ (x, y, 1)."""
    inliers, turn = _best_hypotheses(pairs)
    points = np.stack([pairs.source.real, pairs.source.imag, np.ones(pairs.source.shape)], 2)
    prior, pull = np.stack([turn, 1j * turn, 0 * turn], 1), np.diag([STIFFNESS, STIFFNESS, 1e-6])
    alike = (abs(pairs.turn / turn[:, None] - 1) < FINE_SHAPE_SLACK) & (pairs.weight > 0)
    for _ in range(2):
        weighted = (points * (inliers * np.sqrt(pairs.weight))[..., None]).transpose(0, 2, 1)
        maps = np.linalg.solve(weighted @ points + pull, weighted @ pairs.target[..., None] + (prior @ pull)[..., None])
        inliers = alike & (abs((points @ maps)[..., 0] - pairs.target) < FINE_SLACK * abs(turn)[:, None] + PLACE_NOISE)
    return _spread_score(pairs, inliers), maps[..., 0]


def _best_hypotheses(pairs: Pairs) -> tuple[Array, Array]:
    source, target, turn = (values[:, :HYPOTHESES, None] for values in (pairs.source, pairs.target, pairs.turn))
    offsets = pairs.source[:, None] - source
    agree = abs((pairs.target[:, None] - target) * (1 / turn) - offsets) < SLACK + SLACK_GROWTH * abs(offsets)
    agree &= abs(pairs.turn[:, None] * (1 / turn) - 1) < SHAPE_SLACK
    support = (agree @ pairs.weight[..., None])[..., 0] * (pairs.weight[:, :HYPOTHESES] > 0)
    rows, best = np.arange(len(support)), support.argmax(1)
    return agree[rows, best] & (pairs.weight > 0), pairs.turn[rows, best]


def _spread_score(pairs: Pairs, inliers: Array) -> Array:
    """Matches in one cell of the example add up by their root, so that one shared emblem counts for less than a whole.

    The best cell counts half, since a single match always agrees with itself.
    """
    column, row = ((axis * CELLS).astype(int).clip(0, CELLS - 1) for axis in (pairs.source.real, pairs.source.imag))
    cells = (np.arange(len(inliers))[:, None] * CELLS + row) * CELLS + column
    sums = np.bincount(cells[inliers], pairs.weight[inliers], len(inliers) * CELLS**2).reshape(len(inliers), -1)
    scores: Array = np.sqrt(sums).sum(1) - np.sqrt(sums.max(1)) / 2
    return scores
