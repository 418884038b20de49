"""What the report shows: each run's ranked shots for each topic, marked by the ground truth."""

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
class RankedShot:
    """A shot's rank in one run, and whether it is relevant."""

    shot: str
    rank: int | None
    """None for a relevant shot that the run does not return."""
    verdict: Verdict


@dataclass(frozen=True)
class Answer:
    """One run's answer to one topic."""

    ranking: list[RankedShot]
    """The top-ranked shots."""
    missed: list[RankedShot]
    """The relevant shots that are not among them, the best placed first."""
    curve: list[tuple[float, float]]
    """Recall and precision at each relevant shot of the whole ranking."""


@dataclass(frozen=True)
class Review:
    """Several runs over one set of topics."""

    topics: list[Topic]
    """The topic file's topics, then an empty topic for each number that only a run or the qrels have."""
    answers: dict[str, list[Answer]]
    """By topic number, one for each run."""
    comparison: Comparison | None
    """None without qrels."""
    unlisted: Verdict
    """The verdict on shots missing from a topic's qrels: unjudged, unless the qrels list only relevant shots."""


def review(
    runs: Sequence[Path],
    topics: Path,
    qrels: Path | None = None,
    *,
    top: int,
    places: Path | None = None,
    skip_unjudged: bool = False,
) -> Review:
    """Mark the shots of each run file in `runs` by the judgments in `qrels`, and score the runs.

    `topics` and `places` are as for `read_topics`, and `top` is how many shots of each ranking to keep.
    `skip_unjudged` takes the shots judged -1 out of the measures and curves. They stay in the rankings.
    """
    listed = read_topics(topics, places)
    rankings = [read_run(run) for run in runs]
    truth = read_qrels(qrels) if qrels else {}
    numbers = {topic.number for topic in listed}
    others = dict.fromkeys(number for number in chain(*rankings, truth) if number not in numbers)
    listed += [Topic(number, ()) for number in others]
    has_zeros = any(judgment.grade == 0 for judgments in truth.values() for judgment in judgments.values())
    unlisted = Verdict.UNJUDGED if has_zeros else Verdict.NOT_RELEVANT
    answers: dict[str, list[Answer]] = {}
    for topic in listed:
        judgments = truth.get(topic.number, {})
        answers[topic.number] = [
            _answer(run.get(topic.number, [])[:MAX_SHOTS], judgments, unlisted, top, skip_unjudged) for run in rankings
        ]
    comparison = compare(qrels, runs, skip_unjudged=skip_unjudged) if qrels else None
    return Review(listed, answers, comparison, unlisted)


def _answer(shots: list[str], judgments: Judgments, unlisted: Verdict, top: int, skip_unjudged: bool) -> Answer:
    ranked = [RankedShot(shot, rank, _verdict(shot, judgments, unlisted)) for rank, shot in enumerate(shots, 1)]
    absent = [
        RankedShot(shot, None, _verdict(shot, judgments, unlisted)) for shot in sorted(judgments.keys() - set(shots))
    ]
    missed = [entry for entry in ranked[top:] + absent if entry.verdict is Verdict.RELEVANT]
    curve = precision_recall(judged_only(shots, judgments) if skip_unjudged else shots, judgments)
    return Answer(ranked[:top], missed, curve)


def _verdict(shot: str, judgments: Judgments, unlisted: Verdict) -> Verdict:
    if shot not in judgments:
        return unlisted if judgments else Verdict.UNJUDGED
    if judgments[shot].grade < 0:
        return Verdict.UNJUDGED
    return Verdict.RELEVANT if judgments[shot].grade else Verdict.NOT_RELEVANT
