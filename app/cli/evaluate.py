"""`shotseek eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotseek.cli.options import AsJson, ModelFolder

if TYPE_CHECKING:
    from shotseek.evaluation import Comparison, Evaluation

LISTED_TOPICS = 5
"""A notice names this many topics at most, and counts the rest."""


def evaluate(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="The judgments, in four or five columns.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Runs, as TREC text or NIST's XML.")],
    per_topic: Annotated[bool, typer.Option("-q", "--per-topic", help="Print each topic's measures too.")] = False,
    skip_unjudged: Annotated[bool, typer.Option("--skip-unjudged", help="Leave out the shots judged -1.")] = False,
    depth: Annotated[
        int, typer.Option("-M", "--depth", metavar="N", min=1, max=1000, help="Score each topic's first N shots.")
    ] = 1000,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Score runs against ground truth. Several runs are compared topic by topic."""
    from shotseek.evaluation import compare

    comparison = compare(qrels, runs, skip_unjudged=skip_unjudged, depth=depth)
    for evaluation in comparison.evaluations:
        _warn_about_topics(evaluation.run, evaluation.unanswered, "judged topics without results score 0")
        _warn_about_topics(evaluation.run, evaluation.unjudged, "topics without judgments are left out")
        if len(runs) > 1 and not as_json:
            _print_measure("runid", "all", str(evaluation.run))
        _print_measures(evaluation, per_topic, as_json)
    if as_json:
        for difference in comparison.differences:
            typer.echo(json.dumps(asdict(difference), default=str))
    elif comparison.differences:
        _print_comparison(comparison)


def _warn_about_topics(run: Path, topics: tuple[str, ...], what: str) -> None:
    if topics:
        more = f" and {len(topics) - LISTED_TOPICS} more" if len(topics) > LISTED_TOPICS else ""
        typer.echo(f"{run}: {what}: {', '.join(topics[:LISTED_TOPICS])}{more}", err=True)


def _print_measure(name: str, topic: str, *values: str) -> None:
    """One line in trec_eval's layout."""
    typer.echo("\t".join([f"{name:<22}", topic, *values]))


def _print_measures(evaluation: "Evaluation", per_topic: bool, as_json: bool) -> None:
    rows = list(evaluation.topics.items()) if per_topic else []
    rows.append(("all", evaluation.overall))
    for topic, measures in rows:
        if as_json:
            typer.echo(json.dumps({"run": str(evaluation.run), "topic": topic, **measures}))
        else:
            for name, value in measures.items():
                _print_measure(name, topic, str(value) if name.startswith("num_") else f"{value:.4f}")


def _print_comparison(comparison: "Comparison") -> None:
    runs = comparison.evaluations
    name = runs[0].headline
    typer.echo("\n" + "\t".join([f"topic ({name})", *(str(run.run) for run in runs)]))
    for topic in runs[0].topics:
        typer.echo("\t".join([topic, *(f"{run.topics[topic][name]:.4f}" for run in runs)]))
    typer.echo("\t".join(["all", *(f"{run.overall[name]:.4f}" for run in runs)]) + "\n")
    for pair in comparison.differences:
        typer.echo(
            f"{pair.run} against {pair.baseline}: {name} {pair.mean:+.4f}, "
            f"topics won {pair.wins}, tied {pair.ties}, lost {pair.losses}, p = {pair.p:.3g}"
        )
