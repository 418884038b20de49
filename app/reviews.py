"""Runs laid against their topics and ground truth, shot by shot."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from pathlib import Path

from shotseek.eval.measures import judged_only, precision_recall
from shotseek.eval.qrels import Judgments, read_qrels
from shotseek.eval.runs import MAX_SHOTS, read_run
from shotseek.evaluation import Comparison, compare
from shotseek.search.topics.files import read_topics
from shotseek.search.topics.topic import Topic


class Verdict(StrEnum):
    RELEVANT = "relevant"
    NOT_RELEVANT = "not relevant"
    UNJUDGED = "unjudged"


@dataclass(frozen=True)
class Placing:
    shot: str
    rank: int | None
    """None for a relevant shot that the run does not return."""
    verdict: Verdict


@dataclass(frozen=True)
class Answer:
    """One run's answer to one topic."""

    ranking: list[Placing]
    """The first shots."""
    missed: list[Placing]
    """The relevant shots that are not among them, the best placed first."""
    curve: list[tuple[float, float]]
    """Recall and precision at each relevant shot of the whole ranking."""


@dataclass(frozen=True)
class Review:
    topics: list[Topic]
    """Those of the topic file, then bare ones for the numbers that only a run or the qrels have."""
    answers: dict[str, list[Answer]]
    """By topic number, one for each run."""
    comparison: Comparison | None
    """None without qrels."""
    unlisted: Verdict
    """Of a shot that a judged topic does not list. Qrels without a single 0 say "not relevant" by leaving it out."""


def review(
    runs: Sequence[Path],
    topics: Path,
    qrels: Path | None = None,
    *,
    top: int,
    places: Path | None = None,
    skip_unjudged: bool = False,
) -> Review:
    """`skip_unjudged` takes the shots judged -1 out of the measures and curves. They stay in the rankings."""
    listed, rankings = read_topics(topics, places), [read_run(run) for run in runs]
    truth = read_qrels(qrels) if qrels else {}
    numbers = {topic.number for topic in listed}
    others = dict.fromkeys(number for number in chain(*rankings, truth) if number not in numbers)
    listed += [Topic(number, ()) for number in others]
    has_zeros = any(judgment.grade == 0 for judgments in truth.values() for judgment in judgments.values())
    unlisted = Verdict.UNJUDGED if has_zeros else Verdict.NOT_RELEVANT
    answers = {
        number: [
            _answer(run.get(number, [])[:MAX_SHOTS], truth.get(number, {}), unlisted, top, skip_unjudged)
            for run in rankings
        ]
        for number in (topic.number for topic in listed)
    }
    return Review(listed, answers, compare(qrels, runs, skip_unjudged=skip_unjudged) if qrels else None, unlisted)


def _answer(shots: list[str], judgments: Judgments, unlisted: Verdict, top: int, skip_unjudged: bool) -> Answer:
    placings = [Placing(shot, rank, _verdict(shot, judgments, unlisted)) for rank, shot in enumerate(shots, 1)]
    absent = [
        Placing(shot, None, _verdict(shot, judgments, unlisted)) for shot in sorted(judgments.keys() - set(shots))
    ]
    missed = [placing for placing in placings[top:] + absent if placing.verdict is Verdict.RELEVANT]
    curve = precision_recall(judged_only(shots, judgments) if skip_unjudged else shots, judgments)
    return Answer(placings[:top], missed, curve)


def _verdict(shot: str, judgments: Judgments, unlisted: Verdict) -> Verdict:
    if shot not in judgments:
        return unlisted if judgments else Verdict.UNJUDGED
    if judgments[shot].grade < 0:
        return Verdict.UNJUDGED
    return Verdict.RELEVANT if judgments[shot].grade else Verdict.NOT_RELEVANT
