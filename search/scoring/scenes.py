"""Finding a person who has turned away, by their hair and clothes, in the shots next to one that shows their face.

Clothes change between scenes and other people wear the same, so this reaches only a few shots, and is never confident.
"""

from typing import Any

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.indexer.evidence.channel import Channel, SearchContext
from shotseek.indexer.evidence.queries import Nearby, Seed
from shotseek.indexer.people.tracks import LEARNED_IDENTITY
from shotseek.indexer.reading.catalogue import Catalogue
from shotseek.search.scoring.evidence import gather
from shotseek.search.scoring.fusion import Fusion, Term
from shotseek.search.scoring.probability import CONFIDENT, estimate

MOST_SEEDS = 6
"""So many of the confident shots, the best, lend their hair and clothes."""
REACH = (-2, -1, 1, 2)
"""The shots around each that may be of the same scene."""
LONGEST_GAP = 20.0
"""Seconds from the face to such a shot's view."""
BUST = np.array([[-0.5, -0.3], [2.0, 2.8]])
"""The corner and the size of a person's hair, neck and chest, in face sizes from the face's corner."""
SAME_CLOTHES = 0.45
"""The likeness from which a neighbour is taken to show them."""
CARRIED_SHARE = 0.65
"""Such a shot scores this share of what the last confident face does: more than a stranger's face does by chance."""


def carry_through_scenes(fusion: Fusion, channel: Channel[Any], context: SearchContext) -> None:
    """Add this channel's evidence for the neighbours of the confident shots, if it finds the person in any."""
    catalogue = context.index.catalogue
    by_face = fusion.terms[LEARNED_IDENTITY]
    is_confident = estimate(fusion).values >= CONFIDENT
    is_confident[list(context.wrong)] = False
    confident = np.flatnonzero(is_confident)
    covered = context.index.coverage(str(channel.extractor))
    described = confident if covered is None else confident[covered[confident]]
    seeds = described[best_first(by_face.scores[described], MOST_SEEDS)].tolist()
    is_open = ~is_confident if covered is None else ~is_confident & covered
    matches = []
    for shot, moment in zip(seeds, fusion.moments(seeds), strict=True):
        if moment is None or moment.box is None or not len(views := _views_near(catalogue, shot, moment.time, is_open)):
            continue
        bust = (BUST * moment.box[2:]).ravel() + np.r_[moment.box[:2], 0, 0]
        seed = Seed(catalogue.keyframe_near(shot, moment.time), bust)
        matches += channel.score(Nearby(seed, views, ignored=moment.box), context)  # any face is like any other
    for each in matches:
        each.scores[each.scores < SAME_CLOTHES] = np.nan
    evidence = gather(channel, matches, context.index, fusion.system)
    likeness = np.fmax.reduce(evidence.scores, axis=0, initial=0)
    if likeness.any():
        wanted = by_face.scores[confident].min() * (CARRIED_SHARE + likeness - SAME_CLOTHES).clip(max=1)
        lift = np.where(likeness > 0, (wanted - by_face.scores).clip(0), 0)
        # Any face in such a shot is someone else's, and must not become the hit's box.
        fusion.evidence[LEARNED_IDENTITY].scores[:, lift > 0] = np.nan
        fusion.evidence[channel.name] = evidence
        fusion.terms[channel.name] = Term(lift, by_face.weight, by_face.covered)


def _views_near(catalogue: Catalogue, shot: int, time: float, is_open: Array) -> Array:
    """The keyframe numbers of the views around a moment, in those other shots of its video that are `is_open`."""
    stems = catalogue.shots["stem"]
    near = [shot + step for step in REACH if 0 <= shot + step < len(stems)]
    spans = [catalogue.keyframe_units.of_shot(each) for each in near if is_open[each] and stems[each] == stems[shot]]
    keyframes = np.array([keyframe for span in spans for keyframe in range(span.start, span.stop)], int)
    is_soon = abs(catalogue.keyframes["time"][keyframes] - time) <= LONGEST_GAP
    return np.asarray(keyframes[catalogue.keyframes["view"][keyframes] & is_soon])
