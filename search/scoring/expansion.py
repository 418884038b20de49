"""Asking again, with the first hits, or the shots that the user has judged, as examples."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.indexer.channels.appearance import WholeView
from shotseek.indexer.channels.channel import Channel, Scale
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.parts import length
from shotseek.search.method import Method
from shotseek.search.scoring.diffusion import diffused
from shotseek.search.scoring.evidence import gather
from shotseek.search.scoring.fusion import Fusion

AGAIN = "+"  # after the name of a channel that was asked again
CHAINED = "chained"  # what diffusion gave
SEEDS = 3
SEED_SHARE = 0.1  # of the index, at most: in a handful of shots, the third best is seldom right
ALSO_RAN = 20  # the rank from whose score a seed's lead is measured; its say follows that lead
MOST_JUDGED = 10  # of each verdict become examples; the rest only move to the top, or out
WRONG_SAY = 0.3  # of the shots judged wrong, against those judged right
GRAPH = 80  # the best shots, among which scores are diffused


def expand(index: Snapshot, fusion: Fusion, weights: Mapping[str, float], method: Method) -> None:
    shots, scores = _leaders(fusion, method, ALSO_RAN)
    count = min(SEEDS, int(length(index.catalogue.shots) * SEED_SHARE)) if method.expand else 0
    first = {shot: score - scores[-1] + 1e-9 for shot, score in zip(shots[:count], scores, strict=False)}
    right, wrong = (dict.fromkeys(judged[:MOST_JUDGED], 1.0) for judged in (method.right, method.wrong))
    for name, weight in weights.items():
        evidence = fusion.evidence[name]
        # Geometry would verify a wrong seed's likes as firmly as a right one's, so it takes only verified seeds.
        choosy = evidence.channel.scale is Scale.VERIFIED
        trusted = {shot: say for shot, say in first.items() if not choosy or evidence.sure[shot]}
        liked, disliked = (_like(seeds, evidence.channel, fusion, index) for seeds in (right or trusted, wrong))
        fusion.weigh(name + AGAIN, liked - WRONG_SAY * disliked, weight)


def diffuse(index: Snapshot, fusion: Fusion, weight: float, method: Method) -> None:
    """Needs the channel of whole views, and does nothing without it."""
    shots, scores = _leaders(fusion, method, GRAPH)
    for channel in (each.channel for each in fusion.evidence.values()):
        if isinstance(channel, WholeView) and shots:
            views = [index.catalogue.view_of(keyframe) for keyframe, _ in _matched(shots, fusion)]
            received = np.zeros(length(index.catalogue.shots))
            received[shots] = diffused(scores, channel.stored(index, views))
            fusion.weigh(CHAINED, received, weight)


def _leaders(fusion: Fusion, method: Method, count: int) -> tuple[list[int], Array]:
    """The best shots that are not judged wrong, and their scores."""
    scores = fusion.scores
    shots = best_first(scores, count + len(method.wrong))
    shots = shots[~np.isin(shots, method.wrong)][:count]
    return shots.tolist(), scores[shots]


def _matched(shots: Sequence[int], fusion: Fusion) -> Iterator[tuple[int, Array | None]]:
    """The keyframe at which each shot matched, and the box in it."""
    for shot, moment in zip(shots, fusion.moments(shots), strict=True):
        yield fusion.catalogue.keyframe_near(shot, moment.time if moment else 0), moment.box if moment else None


def _like(seeds: Mapping[int, float], channel: Channel, fusion: Fusion, index: Snapshot) -> Array:
    """Each shot's normalised likeness to the seeds, where they matched. `seeds` gives each one's say."""
    rows, says = [], []
    for (shot, say), place in zip(seeds.items(), _matched(list(seeds), fusion), strict=True):
        if length(query := channel.recall(index, *place)):
            (row,) = gather(channel, [channel.match(query, index)], index.catalogue, fusion.system).scores
            row[shot] = np.fmax.reduce(np.delete(row, shot), initial=0)  # its likeness to itself is no evidence
            rows.append(row)
            says.append(say)
    if not rows:
        return np.zeros(length(index.catalogue.shots))
    return fusion.system.normalised(channel, np.array(rows), np.array(says) / sum(says))
