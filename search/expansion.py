"""Asking again, with the first hits, or the shots that the user has judged, as examples."""

from collections.abc import Mapping, Sequence

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.channels.channel import Channel, Scale
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.parts import length
from shotseek.search.evidence import gather
from shotseek.search.fusion import Fusion
from shotseek.search.method import Method

AGAIN = "+"  # after the name of a channel that was asked again
SEEDS = 3
SEED_SHARE = 0.1  # of the index, at most: in a handful of shots, the third best is seldom right
MOST_JUDGED = 10  # of each verdict become examples; the rest only move to the top, or out
WRONG_SAY = 0.3  # of the shots judged wrong, against those judged right


def expand(index: Snapshot, fusion: Fusion, weights: Mapping[str, float], method: Method) -> None:
    scores = fusion.scores
    scores[list(method.wrong)] = -np.inf
    count = min(SEEDS, int(len(scores) * SEED_SHARE)) if method.expand else 0
    first = np.argsort(-scores, kind="stable")[:count].tolist()
    right, wrong = method.right[:MOST_JUDGED], method.wrong[:MOST_JUDGED]
    for name, weight in weights.items():
        evidence = fusion.evidence[name]
        # Geometry would verify a wrong seed's likes as firmly as a right one's, so it takes only verified seeds.
        trusted = [shot for shot in first if evidence.channel.scale is not Scale.VERIFIED or evidence.sure[shot]]
        liked, disliked = (_like(seeds, evidence.channel, fusion, index) for seeds in (right or trusted, wrong))
        fusion.weigh(name + AGAIN, liked - WRONG_SAY * disliked, weight)


def _like(seeds: Sequence[int], channel: Channel, fusion: Fusion, index: Snapshot) -> Array:
    """Each shot's normalised likeness to the seeds, where they matched."""
    rows = []
    for shot, moment in zip(seeds, fusion.moments(list(seeds)), strict=True):
        query = channel.recall(index, index.catalogue.keyframe_near(shot, moment.time), moment.box) if moment else {}
        if length(query):
            (row,) = gather(channel, [channel.match(query, index)], index.catalogue, fusion.system).scores
            row[shot] = np.fmax.reduce(np.delete(row, shot), initial=0)  # its likeness to itself is no evidence
            rows.append(row)
    return fusion.system.normalised(channel, np.array(rows)) if rows else np.zeros(length(index.catalogue.shots))
