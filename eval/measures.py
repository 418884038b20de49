"""Measures of one topic's ranking, under trec_eval's names."""

from collections import Counter
from collections.abc import Sequence

from shotseek.eval.qrels import Judgment, Judgments
from shotseek.eval.runs import MAX_SHOTS

CUTOFFS = (5, 10, 20, 30, 100, 1000)
"""The ranks at which precision and recall are reported."""
SMOOTHING = 1e-5
"""The Lidstone smoothing of inferred AP, as in NIST's trec_eval and sample_eval."""
UNPOOLED = Judgment(0)
"""A shot that the qrels do not list counts as not relevant."""


def judged_only(shots: Sequence[str], judgments: Judgments) -> list[str]:
    """The ranking without the shots judged -1. Shots that the qrels do not list stay, and count as wrong."""
    return [shot for shot in shots if judgments.get(shot, UNPOOLED).grade >= 0]


def precision_recall(shots: Sequence[str], judgments: Judgments) -> list[tuple[float, float]]:
    """(recall, precision) at each relevant shot of the ranking."""
    relevant = _relevant(judgments)
    return [(found / relevant, found / rank) for found, rank in enumerate(_hit_ranks(shots, judgments), 1)]


def measure(shots: Sequence[str], judgments: Judgments) -> dict[str, float]:
    """The measures of `shots`, ranked best first: counts, whose names start with num_, and fractions from 0 to 1.

    AP (`map`) is the sum of the precisions at the relevant shots over min(relevant, 1000), as at TRECVID.
    """
    ranks = _hit_ranks(shots, judgments)
    relevant = _relevant(judgments)
    divisor = max(relevant, 1)

    def found(depth: int) -> int:
        return sum(rank <= depth for rank in ranks)

    return {
        "num_ret": len(shots),
        "num_rel": relevant,
        "num_rel_ret": len(ranks),
        "map": sum(count / rank for count, rank in enumerate(ranks, 1)) / min(divisor, MAX_SHOTS),
        "Rprec": found(relevant) / divisor,
        "recip_rank": 1 / ranks[0] if ranks else 0.0,
        **{f"P_{depth}": found(depth) / depth for depth in CUTOFFS},
        **{f"recall_{depth}": found(depth) / divisor for depth in CUTOFFS},
    }


def inferred_ap(shots: Sequence[str], judgments: Judgments) -> float:
    """AP estimated from a sample of the pool: infAP or, with strata, xinfAP (Yilmaz, Kanoulas and Aslam, 2008).

    A judged shot stands for pooled / judged shots of its stratum. Above a rank, each stratum's pooled shots are taken
    to be relevant as often as its judged ones are.
    """
    pool = Counter(judgment.stratum for judgment in judgments.values())
    sample = Counter(judgment.stratum for judgment in judgments.values() if judgment.grade >= 0)
    weight = {stratum: pool[stratum] / size for stratum, size in sample.items()}
    relevant = sum(weight[judgment.stratum] for judgment in judgments.values() if judgment.grade > 0)
    # Where nothing above was judged, trec_eval guesses that a half is relevant, and sample_eval a third.
    prior = 2 if None in pool else 3
    # For each stratum, the shots above the current rank.
    pooled_above: Counter[str | None] = Counter()
    judged_above: Counter[str | None] = Counter()
    relevant_above: Counter[str | None] = Counter()
    total = 0.0
    for rank, shot in enumerate(shots, 1):
        if shot not in judgments:
            continue
        grade, stratum = judgments[shot]
        if grade > 0:
            expected_above = sum(
                count * (relevant_above[each] + SMOOTHING) / (judged_above[each] + prior * SMOOTHING)
                for each, count in pooled_above.items()
            )
            total += weight[stratum] * (1 + expected_above) / rank
        pooled_above[stratum] += 1
        judged_above[stratum] += grade >= 0
        relevant_above[stratum] += grade > 0
    return total / min(relevant, MAX_SHOTS) if relevant else 0.0


def _relevant(judgments: Judgments) -> int:
    return sum(judgment.grade > 0 for judgment in judgments.values())


def _hit_ranks(shots: Sequence[str], judgments: Judgments) -> list[int]:
    return [rank for rank, shot in enumerate(shots, 1) if judgments.get(shot, UNPOOLED).grade > 0]
