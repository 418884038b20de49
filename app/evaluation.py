"""Scoring runs against ground truth."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from shotseek.common.errors import ShotseekError
from shotseek.eval.qrels import read_qrels
from shotseek.eval.runs import MAX_SHOTS, read_run
from shotseek.eval.scoring import Difference, Evaluation, difference, score_run
from shotseek.paths import AnyPath

if TYPE_CHECKING:  # scoring files has no need of the search's libraries
    from shotseek.runs import Run

__all__ = ["Comparison", "Difference", "Evaluation", "compare", "evaluate"]


@dataclass(frozen=True)
class Comparison:
    """Each run's measures, and each run against every run before it."""

    evaluations: tuple[Evaluation, ...]
    differences: tuple[Difference, ...]


def evaluate(
    qrels: AnyPath, run: "AnyPath | Run", *, skip_unjudged: bool = False, depth: int = MAX_SHOTS
) -> Evaluation:
    """Score a run file, or what `Index.search` gave, against the judgments in the file `qrels`.

    Each topic's first `depth` shots count. `skip_unjudged` then takes the shots judged -1 out of that ranking.
    """
    return compare(qrels, [run], skip_unjudged=skip_unjudged, depth=depth).evaluations[0]


def compare(
    qrels: AnyPath, runs: Sequence["AnyPath | Run"], *, skip_unjudged: bool = False, depth: int = MAX_SHOTS
) -> Comparison:
    """Score the runs as `evaluate` does, and test each pair topic by topic."""
    truth = read_qrels(Path(qrels))
    named = (_named_ranking(run, position) for position, run in enumerate(runs, 1))
    evaluations = tuple(score_run(truth, ranking, name, skip_unjudged, depth) for ranking, name in named)
    differences = tuple(difference(later, earlier) for earlier, later in combinations(evaluations, 2))
    return Comparison(evaluations, differences)


def _named_ranking(run: "AnyPath | Run", position: int) -> tuple[dict[str, list[str]], Path]:
    if isinstance(run, str | os.PathLike):
        return read_run(Path(run)), Path(run)
    ranking = {topic: [hit.shot for hit in hits] for topic, hits in run.hits.items() if hits}
    if not ranking:
        raise ShotseekError(f"run {position} holds no results: its `refused` says why")
    return ranking, Path(f"run {position}")
