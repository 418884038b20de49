"""Geometric verification: which of a keyframe's matches agree on one placing of the example.

Points and transforms are complex numbers. All candidate keyframes are verified at once, as rows of padded arrays.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shotseek.common.arrays import Array

HYPOTHESES = 12  # each of a keyframe's strongest matches proposes a shift, scale and rotation
JURY = 64  # and so many of them choose among those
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
    points = np.stack([pairs.source.real, pairs.source.imag, np.ones_like(pairs.source.real)], 2)
    prior, pull = np.stack([turn, 1j * turn, 0 * turn], 1), np.diag([STIFFNESS, STIFFNESS, 1e-6])
    alike = (abs(pairs.turn / turn[:, None] - 1) < FINE_SHAPE_SLACK) & (pairs.weight > 0)
    for _ in range(2):
        weighted = (points * (inliers * np.sqrt(pairs.weight))[..., None]).transpose(0, 2, 1)
        maps = np.linalg.solve(weighted @ points + pull, _times(weighted, pairs.target) + (prior @ pull)[..., None])
        placed = _times(points, maps[..., 0].astype(pairs.target.dtype))[..., 0]
        inliers = alike & (abs(placed - pairs.target) < FINE_SLACK * abs(turn)[:, None] + PLACE_NOISE)
    return _spread_score(pairs, inliers), maps[..., 0]


def _times(matrices: Array, vectors: Array) -> Array:
    """Real (n, i, j) by complex (n, j), as complex (n, i, 1), without making the matrices complex."""
    product: Array = matrices @ vectors[..., None].view(matrices.dtype)
    return product.view(vectors.dtype)


def _best_hypotheses(pairs: Pairs) -> tuple[Array, Array]:
    """The matches that agree with each keyframe's best hypothesis, and its scale and rotation."""
    rows = np.arange(len(pairs.weight))
    agree = _agreeing(pairs, np.s_[:, :HYPOTHESES, None], np.s_[:, None, :JURY])
    support = (agree @ pairs.weight[:, :JURY, None])[..., 0] * (pairs.weight[:, :HYPOTHESES] > 0)
    best = support.argmax(1)
    return _agreeing(pairs, np.s_[rows, best, None], np.s_[:, :]) & (pairs.weight > 0), pairs.turn[rows, best]


def _agreeing(pairs: Pairs, proposing: tuple[Any, ...], judging: tuple[Any, ...]) -> Array:
    offsets, undone = pairs.source[judging] - pairs.source[proposing], 1 / pairs.turn[proposing]
    misses = abs((pairs.target[judging] - pairs.target[proposing]) * undone - offsets)
    alike = abs(pairs.turn[judging] * undone - 1) < SHAPE_SLACK
    return np.asarray(alike & (misses < SLACK + SLACK_GROWTH * abs(offsets)))


def _spread_score(pairs: Pairs, inliers: Array) -> Array:
    """Matches in one cell of the example add up by their root, so that one shared emblem counts for less than a whole.

    The best cell counts half, since a single match always agrees with itself.
    """
    column, row = ((axis * CELLS).astype(int).clip(0, CELLS - 1) for axis in (pairs.source.real, pairs.source.imag))
    cells = (np.arange(len(inliers))[:, None] * CELLS + row) * CELLS + column
    sums = np.bincount(cells[inliers], pairs.weight[inliers], len(inliers) * CELLS**2).reshape(len(inliers), -1)
    scores: Array = np.sqrt(sums).sum(1) - np.sqrt(sums.max(1)) / 2
    return scores
