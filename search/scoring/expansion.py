"""Asking again, with the first hits, or the shots that the user has judged, as examples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.indexer.evidence.channel import MOST_JUDGED, WRONG_WEIGHT, Channel, Scale, SearchContext
from shotseek.indexer.evidence.queries import Leaders, Pictures, Seed, Shortlist
from shotseek.search.scoring.evidence import gather
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.systems import Recipe

AGAIN = "+"
"""Stands after the name of a channel that was asked again."""
CHAINED = "chained"
"""The name of what diffusion gave."""
RERANKED = "reranked"
"""The name of what the closer look at the best shots gave."""
MAX_SEEDS = 3
MAX_SEED_FRACTION = 0.1
"""Of the index's shots. In a handful of them, the third best is seldom right."""
BASELINE_RANK = 20
"""A seed's weight is its lead over the shot of this rank."""
SURROUNDINGS = 0.25
"""A seed's box is widened by this share of its sides. What lies around a thing is often in its other shots too."""
GRAPH = 80
"""Scores are diffused among so many of the best shots."""


def expand(fusion: Fusion, weights: Mapping[str, float], context: SearchContext) -> None:
    """Add a term for each of these channels: each shot's likeness to the seeds."""
    if not weights:
        return
    shots, scores = _leaders(fusion, context, BASELINE_RANK, fusion.looked_at)
    count = min(MAX_SEEDS, int(context.index.catalogue.shot_count * MAX_SEED_FRACTION)) if context.expand else 0
    first_hits = {shot: score - scores[-1] + 1e-9 for shot, score in zip(shots[:count].tolist(), scores, strict=False)}
    right = dict.fromkeys(context.right[:MOST_JUDGED], 1.0)
    wrong = dict.fromkeys(context.wrong[:MOST_JUDGED], 1.0)
    for name, weight in weights.items():
        evidence = fusion.evidence[name]
        # Geometry would verify a wrong seed's likes as firmly as a right one's, so it takes only verified seeds.
        needs_confident = evidence.channel.scale is Scale.VERIFIED
        trusted = {shot: lead for shot, lead in first_hits.items() if evidence.confident[shot] or not needs_confident}
        liked = _likeness(right or trusted, evidence.channel, fusion, context)
        disliked = _likeness(wrong, evidence.channel, fusion, context)
        fusion.add_term(name + AGAIN, liked - WRONG_WEIGHT * disliked, weight, evidence.covered)


def rerank(fusion: Fusion, recipe: Recipe, pictures: Pictures, context: SearchContext) -> None:
    """Add a term for a closer look at the best shots, by each of the recipe's channels for that."""
    seeds = int(context.index.catalogue.shot_count * MAX_SEED_FRACTION) if context.expand else 0
    for name, weight in recipe.reranking.items():
        evidence = fusion.evidence[name]
        shots, _ = _leaders(fusion, context, recipe.shortlist, evidence.covered)
        keyframes = np.array([seed.keyframe for seed in _seeds(shots.tolist(), fusion)])
        query = Shortlist(pictures, shots, keyframes, seeds)
        for matches in evidence.channel.score(query, context) if len(shots) else ():
            fusion.add_term(RERANKED, matches.scores, weight, evidence.covered)


def diffuse(fusion: Fusion, weights: Mapping[str, float], context: SearchContext) -> None:
    """Add a term for what the best shots pass on to each other, by each of these channels."""
    for name, weight in weights.items():
        evidence = fusion.evidence[name]
        shots, scores = _leaders(fusion, context, GRAPH, evidence.covered)
        keyframes = np.array([seed.keyframe for seed in _seeds(shots.tolist(), fusion)])
        for matches in evidence.channel.score(Leaders(shots, scores, keyframes), context) if len(shots) else ():
            fusion.add_term(CHAINED, matches.scores, weight, evidence.covered)


def _leaders(fusion: Fusion, context: SearchContext, count: int, among: Array | None) -> tuple[Array, Array]:
    """The best shots that are not judged wrong, and their scores. `among` is (shots,) bool, or None for all."""
    scores = fusion.scores
    is_candidate = np.ones(len(scores), bool) if among is None else among.copy()
    is_candidate[list(context.wrong)] = False
    candidates = np.flatnonzero(is_candidate)
    shots = candidates[best_first(scores[candidates], count)]
    return shots, scores[shots]


def _seeds(shots: Sequence[int], fusion: Fusion) -> list[Seed]:
    """The keyframe at which each shot matched, and the box in it with its surroundings."""
    keyframe_near = fusion.index.catalogue.keyframe_near
    return [
        Seed(keyframe_near(shot, moment.time), _widened(moment.box)) if moment else Seed(keyframe_near(shot, 0), None)
        for shot, moment in zip(shots, fusion.moments(shots), strict=True)
    ]


def _widened(box: Array | None) -> Array | None:
    if box is None:
        return None
    margins = SURROUNDINGS * box[2:]
    return np.concatenate([box[:2] - margins, box[2:] + 2 * margins])


def _likeness(weights: Mapping[int, float], channel: Channel[Any], fusion: Fusion, context: SearchContext) -> Array:
    """Each shot's normalised likeness to some seeds, where they matched. `weights` is by each seed's shot."""
    rows = []
    used_weights = []
    for shot, seed in zip(weights, _seeds(list(weights), fusion) if weights else (), strict=True):
        for row in gather(channel, channel.score(seed, context), context.index, fusion.system).scores:
            row[shot] = np.fmax.reduce(np.delete(row, shot), initial=0)  # its likeness to itself is no evidence
            rows.append(row)
            used_weights.append(weights[shot])
    if not rows:
        return np.zeros(context.index.catalogue.shot_count)
    return fusion.system.normalised(channel, np.array(rows), np.array(used_weights) / sum(used_weights))
