"""The probability that a shot shows the target: a logistic model over its evidence.

There is one model for each set of channels that a search commonly has. `benchmarks/fit_probability.py` fits them, also
on searches for targets that are not there, and writes their coefficients beside this file.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.evidence.queries import TopicType
from shotseek.indexer.people.tracks import LEARNED_IDENTITY
from shotseek.search.normalising import sigmoid
from shotseek.search.scoring.expansion import RERANKED
from shotseek.search.scoring.fusion import Fusion

FILE = Path(__file__).with_suffix(".json")
CONFIDENT = 0.75
"""A hit is confident from this probability."""
SUREST = 0.99
"""The judged collections are too small to show more."""
FAR_RANK = 10
"""The shot of this rank shows how crowded the top of the ranking is."""
SMALL_INDEX = 1200
"""Shots. In a larger index more things look like the target by chance, and the target itself may recur more often."""
FAR_SHARE = 0.025
"""So `FAR_RANK` goes down by this share of the further shots."""
LEAST_SCORE = 0.01
"""Lower fused scores are all noise."""
WORST_FIT = -0.15
"""Of a keyframe to a description. It stands in where there is no evidence."""

Features = dict[str, Array]
"""Each is (shots,)."""


class Estimate(NamedTuple):
    values: Array
    """(shots,), from 0 to 1."""
    is_fitted: bool
    """If not, no model knows these channels, and the values are 1 where one of them is confident by itself, else 0."""


def estimate(fusion: Fusion) -> Estimate:
    """A face and a look are separate witnesses, and either is enough."""
    by_model = [_logistic(features, _coefficients()[model]) for model, features in features_of(fusion).items()]
    if not by_model:
        return Estimate(fusion.confident.astype(float), is_fitted=False)
    return Estimate(np.max(by_model, axis=0).clip(max=SUREST), is_fitted=True)


def features_of(fusion: Fusion) -> dict[str, Features]:
    """By the name of each model that suits this search."""
    if not fusion.system.has_probabilities:
        return {}
    features = {"face": _of_face(fusion)} if LEARNED_IDENTITY in fusion.terms else {}
    for model, (terms, describe) in _LOOKS.items():
        if terms <= fusion.terms.keys():
            return features | {model: describe(fusion)}
    return features


def falling(probabilities: Array) -> Array:
    """The nearest sequence that never rises. Where the model and the ranking disagree, neighbours share their mean."""
    sums: list[float] = []
    counts: list[int] = []
    # SciPy has this too, in a module that takes longer to import than a whole search does to run.
    for probability in probabilities.tolist():
        total = probability
        count = 1
        while sums and sums[-1] / counts[-1] < total / count:
            total += sums.pop()
            count += counts.pop()
        sums.append(total)
        counts.append(count)
    return np.repeat(np.divide(sums, counts), counts)


def _of_face(fusion: Fusion) -> Features:
    similarity = _best(fusion, LEARNED_IDENTITY).clip(0, 1)
    return {"similarity": similarity, "behind the best": similarity.max() - similarity}


def _of_geometry(fusion: Fusion) -> Features:
    """A sister product is verified too, so what counts is how far a match stands above the many that are."""
    return _of_ranking(fusion.scores) | {"verified": fusion.terms["sift"].scores}


def _of_appearance(fusion: Fusion) -> Features:
    whole = _best(fusion, "whole")
    features = _of_geometry(fusion) | {
        "whole": whole,
        "whole, best": np.full(len(whole), whole.max()),
        "whole, crowding": _crowding(whole),
    }
    # Places shade into each other, so the same evidence says less about one.
    is_place = np.full(len(whole), float(fusion.kind is TopicType.LOCATION))
    of_place = {f"{name}, of a place": is_place * features[name] for name in ("verified", "rank")}
    return features | {"place": is_place} | of_place


def _of_character(fusion: Fusion) -> Features:
    verified = np.log1p(_best(fusion, "sift"))
    return {
        "rank": np.log(_ranks(fusion.scores)),
        "size": _size(verified),
        "share of the best": fusion.scores.clip(0) / max(fusion.scores.max(), 1e-9),
        "whole": _best(fusion, "whole"),
        "patches": _best(fusion, "patches"),
        "reranked": fusion.terms[RERANKED].scores,
        "verified": verified,
        "verified, best": np.full(len(verified), verified.max()),
    }


def _of_words(fusion: Fusion) -> Features:
    """For a description, or for an action that has been put into words."""
    (evidence,) = fusion.evidence.values()
    fit = 100 * np.fmax.reduce(evidence.scores, axis=0, initial=WORST_FIT)  # so that its coefficients are near 1
    return {"fit": fit, "behind the best": fit.max() - fit, "rank": np.log(_ranks(fit))}


def _of_ranking(scores: Array) -> Features:
    rank = (np.log(_ranks(scores)) - _size(scores)).clip(0)  # as it would be in a small index
    return {"rank": rank, "score": np.log(scores.clip(LEAST_SCORE)), "crowding": _crowding(scores)}


def _ranks(scores: Array) -> Array:
    return np.argsort(-scores, kind="stable").argsort() + 1


def _size(scores: Array) -> Array:
    """The same for every shot: the logarithm of how many times a small index this one is, and 0 for a small one."""
    return np.full(len(scores), np.log(max(1, len(scores) / SMALL_INDEX)))


def _crowding(scores: Array) -> Array:
    """The same for every shot: the score at `FAR_RANK`. It is high where many things are much like the target."""
    far = min(FAR_RANK + int(FAR_SHARE * max(0, len(scores) - SMALL_INDEX)), len(scores))
    return np.full(len(scores), np.partition(scores, -far)[-far])


def _best(fusion: Fusion, channel: str) -> Array:
    """Each shot's raw score with its best example, or 0 if there is no evidence."""
    return np.asarray(np.fmax.reduce(fusion.evidence[channel].scores, axis=0, initial=0))


def _logistic(features: Features, coefficients: dict[str, float]) -> Array:
    logit = coefficients["intercept"] + sum(coefficients[name] * values for name, values in features.items())
    return sigmoid(np.asarray(logit))


@cache
def _coefficients() -> dict[str, dict[str, float]]:
    return dict(json.loads(FILE.read_text()))


_LOOKS: dict[str, tuple[set[str], Callable[[Fusion], Features]]] = {
    "character": ({"whole", "patches", "sift", RERANKED}, _of_character),
    "appearance": ({"whole", "patches", "sift"}, _of_appearance),
    "geometry": ({"sift"}, _of_geometry),
    "description": ({"description"}, _of_words),
    "action": ({"action"}, _of_words),
}
"""The first model whose terms a search has is the one for its look."""
