"""A whole run against its qrels, and one run against another."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.eval.measures import inferred_ap, judged_only, measure
from shotseek.eval.qrels import Qrels, is_sampled
from shotseek.eval.runs import MAX_SHOTS, Run
from shotseek.eval.significance import ROUNDING, randomisation_test


@dataclass(frozen=True)
class Evaluation:
    """Measures by trec_eval's names, for each judged topic and overall (counts are summed, the rest averaged)."""

    run: Path
    topics: dict[str, dict[str, float]]
    overall: dict[str, float]
    headline: str
    """The measure to go by: infAP for a sampled pool, else map."""
    unanswered: tuple[str, ...]
    """Judged topics that the run has no results for. They score 0."""
    unjudged: tuple[str, ...]
    """The run's topics that the qrels lack. They are left out."""


@dataclass(frozen=True)
class Difference:
    """The headline measure of `run` less that of `baseline`, and the topics that `run` wins, ties and loses."""

    run: Path
    baseline: Path
    measure: str
    mean: float
    wins: int
    ties: int
    losses: int
    p: float
    """The two-sided p-value of the paired randomisation test."""


def score_run(qrels: Qrels, run: Run, path: Path, skip_unjudged: bool, depth: int) -> Evaluation:
    """Score the first `depth` shots of each topic of a run, which is called `path`.

    With `skip_unjudged`, shots that were pooled but not judged are taken out of the ranking, and not counted as wrong.
    """
    if not 1 <= depth <= MAX_SHOTS:
        raise ShotseekError(f"the depth is {depth}; give one from 1 to {MAX_SHOTS}")
    _check_match(qrels, run, path)
    sampled = is_sampled(qrels)
    incomplete = any(judgment.grade < 0 for judgments in qrels.values() for judgment in judgments.values())
    topics = {}
    for topic in sorted(qrels, key=lambda topic: (len(topic), topic)):
        shots = run.get(topic, [])[:depth]
        judgments = qrels[topic]
        topics[topic] = measure(judged_only(shots, judgments) if skip_unjudged else shots, judgments)
        if sampled or (incomplete and not skip_unjudged):
            topics[topic]["infAP"] = inferred_ap(shots, judgments)
    overall: dict[str, float] = {"num_q": len(topics)}
    for name in next(iter(topics.values())):
        values = [measures[name] for measures in topics.values()]
        overall[name] = sum(values) if name.startswith("num_") else fmean(values)
    unanswered = tuple(topic for topic in topics if topic not in run)
    unjudged = tuple(topic for topic in run if topic not in qrels)
    return Evaluation(path, topics, overall, "infAP" if sampled else "map", unanswered, unjudged)


def difference(ours: Evaluation, baseline: Evaluation) -> Difference:
    """Compare two evaluations against the same qrels, topic by topic."""
    name = ours.headline
    gains = [measures[name] - baseline.topics[topic][name] for topic, measures in ours.topics.items()]
    wins = sum(gain > ROUNDING for gain in gains)
    losses = sum(gain < -ROUNDING for gain in gains)
    ties = len(gains) - wins - losses
    return Difference(ours.run, baseline.run, name, fmean(gains), wins, ties, losses, randomisation_test(gains))


def _check_match(qrels: Qrels, run: Run, path: Path) -> None:
    """Refuse a run that shares no topic or no shot with the qrels, because its score of 0 would mislead."""
    common = [topic for topic in run if topic in qrels]
    if not common:
        raise ShotseekError(
            f"{path} has none of the judged topics: it has {quoted(next(iter(run)))}, and the qrels have "
            f"{quoted(next(iter(qrels)))}; use the qrels of these topics"
        )
    judged = {shot for judgments in qrels.values() for shot in judgments}
    if all(judged.isdisjoint(shots) for shots in run.values()):
        raise ShotseekError(
            f"{path} has none of the judged shots: it has {quoted(run[common[0]][0])}, and the qrels have "
            f"{quoted(next(iter(qrels[common[0]])))}; index with the shot table that the qrels were made for"
        )
