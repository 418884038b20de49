"""Geometric verification: which of a keyframe's matches agree on one placing of the example.

Points and transforms are complex numbers. All candidate keyframes are verified at once, as rows of padded arrays.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from shotseek.common.arrays import Array

HYPOTHESES = 12
"""So many of a keyframe's strongest matches each propose a shift, scale and rotation."""
VOTERS = 64
"""So many of them choose among those."""
SLACK = 0.05
"""How far a match may lie from where a hypothesis puts it, in shares of the example's size."""
SLACK_GROWTH = 0.2
"""That grows by this share of the distance between the two matches, since one places its own surroundings best."""
SHAPE_SLACK = 0.6
"""How far a match's scale and rotation may be from the hypothesis's, as the size of their ratio less 1."""
FINE_SLACK = 0.04
"""As `SLACK`, after an affine fit."""
FINE_SHAPE_SLACK = 0.8
PLACE_NOISE = 0.003
"""Added to the fine slack, in shares of the keyframe's size."""
STIFFNESS = 0.02
"""Pulls the affine fit towards its hypothesis, so that two or three matches cannot shear it."""
REFITS = 2
CELLS = 16
"""Across the example."""
MOST_INSTANCES = 6
"""In one keyframe."""
LEAST_INSTANCE = 8.0
INSTANCE_SHARE = 0.2
"""A further instance needs that score, and this share of the first one's."""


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

    def take(self, rows: Array) -> "Pairs":
        return Pairs(self.weight[rows], self.source[rows], self.target[rows], self.turn[rows])


def verify(pairs: Pairs) -> tuple[Array, Array]:
    """Each keyframe's score, and its (3,) affine map: the point (x, y) of the example lies at map @ (x, y, 1)."""
    inliers, turn = _best_hypotheses(pairs)
    points = np.stack([pairs.source.real, pairs.source.imag, np.ones_like(pairs.source.real)], 2)
    prior = np.stack([turn, 1j * turn, 0 * turn], 1)
    pull = np.diag([STIFFNESS, STIFFNESS, 1e-6])
    has_right_shape = (abs(pairs.turn / turn[:, None] - 1) < FINE_SHAPE_SLACK) & (pairs.weight > 0)
    slack = FINE_SLACK * abs(turn)[:, None] + PLACE_NOISE
    for _ in range(REFITS):
        # Weighted least squares over the inliers, by the normal equations.
        weighted = (points * (inliers * np.sqrt(pairs.weight))[..., None]).transpose(0, 2, 1)
        maps = np.linalg.solve(weighted @ points + pull, _times(weighted, pairs.target) + (prior @ pull)[..., None])
        placed = _times(points, maps[..., 0].astype(pairs.target.dtype))[..., 0]
        inliers = has_right_shape & (abs(placed - pairs.target) < slack)
    return _spread_score(pairs, inliers), maps[..., 0]


def further_instances(pairs: Pairs, scores: Array, maps: Array, extent: Array) -> Iterator[tuple[int, float, Array]]:
    """The row, score and map of each other placing of the example, which `verify` has placed once by these `maps`.

    `extent` is the example's width and height. Each round verifies the matches that lie outside all earlier placings.
    """
    least = np.maximum(LEAST_INSTANCE, INSTANCE_SHARE * scores)
    rows = np.arange(len(scores))
    for _ in range(MOST_INSTANCES - 1):
        is_open = scores >= least[rows]
        if not is_open.any():
            return
        rows = rows[is_open]
        pairs = _outside(pairs.take(is_open), maps[is_open], extent)
        scores, maps = verify(pairs)
        for at in np.flatnonzero(scores >= least[rows]):
            yield int(rows[at]), float(scores[at]), maps[at]


def _outside(pairs: Pairs, maps: Array, extent: Array) -> Pairs:
    """Without the matches that lie on each keyframe's placed example."""
    across, down, corner = maps.T[..., None]
    offsets = pairs.target - corner
    # Cramer's rule gives each match's x and y in the example, here without the division by the determinant.
    determinant = (across.conj() * down).imag
    x = (offsets.conj() * down).imag * np.sign(determinant)
    y = (across.conj() * offsets).imag * np.sign(determinant)
    is_inside = (x >= 0) & (x <= extent[0] * abs(determinant)) & (y >= 0) & (y <= extent[1] * abs(determinant))
    weight = np.where(is_inside, 0, pairs.weight)
    order = np.argsort(-weight, axis=1, kind="stable")
    return Pairs(*(np.take_along_axis(each, order, 1) for each in (weight, pairs.source, pairs.target, pairs.turn)))


def _times(matrices: Array, vectors: Array) -> Array:
    """Real (n, i, j) by complex (n, j), as complex (n, i, 1), without making the matrices complex."""
    product: Array = matrices @ vectors[..., None].view(matrices.dtype)
    return product.view(vectors.dtype)


def _best_hypotheses(pairs: Pairs) -> tuple[Array, Array]:
    """The matches that agree with each keyframe's best hypothesis, and its scale and rotation."""
    rows = np.arange(len(pairs.weight))
    agree = _agreeing(pairs, np.s_[:, :HYPOTHESES, None], np.s_[:, None, :VOTERS])
    support = (agree @ pairs.weight[:, :VOTERS, None])[..., 0] * (pairs.weight[:, :HYPOTHESES] > 0)
    best = support.argmax(1)
    inliers = _agreeing(pairs, np.s_[rows, best, None], np.s_[:, :]) & (pairs.weight > 0)
    return inliers, pairs.turn[rows, best]


def _agreeing(pairs: Pairs, proposing: tuple[Any, ...], voting: tuple[Any, ...]) -> Array:
    """Whether each voting match lies where each proposing one puts it. The two indexes broadcast against each other."""
    offsets = pairs.source[voting] - pairs.source[proposing]
    inverse_turn = 1 / pairs.turn[proposing]
    misses = abs((pairs.target[voting] - pairs.target[proposing]) * inverse_turn - offsets)
    has_right_shape = abs(pairs.turn[voting] * inverse_turn - 1) < SHAPE_SLACK
    return np.asarray(has_right_shape & (misses < SLACK + SLACK_GROWTH * abs(offsets)))


def _spread_score(pairs: Pairs, inliers: Array) -> Array:
    """Matches in one cell of the example add up by their root, so that one shared emblem counts for less than a whole.

    The best cell counts half, since a single match always agrees with itself.
    """
    column = (pairs.source.real * CELLS).astype(int).clip(0, CELLS - 1)
    row = (pairs.source.imag * CELLS).astype(int).clip(0, CELLS - 1)
    cells = (np.arange(len(inliers))[:, None] * CELLS + row) * CELLS + column
    sums = np.bincount(cells[inliers], pairs.weight[inliers], len(inliers) * CELLS**2).reshape(len(inliers), -1)
    scores: Array = np.sqrt(sums).sum(1) - np.sqrt(sums.max(1)) / 2
    return scores
