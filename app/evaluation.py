"""Scoring runs against ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from shotseek.eval.qrels import read_qrels
from shotseek.eval.runs import MAX_SHOTS
from shotseek.eval.scoring import Difference, Evaluation, difference, score_run

__all__ = ["Comparison", "Difference", "Evaluation", "compare", "evaluate"]


@dataclass(frozen=True)
class Comparison:
    """Each run's measures, and each run against every run before it."""

    evaluations: tuple[Evaluation, ...]
    differences: tuple[Difference, ...]


def evaluate(qrels: Path | str, run: Path | str, *, skip_unjudged: bool = False, depth: int = MAX_SHOTS) -> Evaluation:
    """Score the run file `run` against the judgments in the file `qrels`.

    Each topic's first `depth` shots count. `skip_unjudged` then takes the shots judged -1 out of that ranking.
    """
    return score_run(read_qrels(Path(qrels)), Path(run), skip_unjudged, depth)


def compare(
    qrels: Path | str, runs: Sequence[Path | str], *, skip_unjudged: bool = False, depth: int = MAX_SHOTS
) -> Comparison:
    """Score the runs as `evaluate` does, and test each pair topic by topic."""
    truth = read_qrels(Path(qrels))
    evaluations = tuple(score_run(truth, Path(run), skip_unjudged, depth) for run in runs)
    differences = tuple(difference(later, earlier) for earlier, later in combinations(evaluations, 2))
    return Comparison(evaluations, differences)
