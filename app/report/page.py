"""Writing the report: one page with no script, whose only links are to its own pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from shotseek import Index, ShotseekError
from shotseek.common.plots import precision_recall_svg
from shotseek.outputs import check_output
from shotseek.report.figures import Figures
from shotseek.report.folder import Folder
from shotseek.reviews import Answer, Review, review

HERE = Path(__file__).parent
THEME = HERE.parent / "web" / "static" / "css"
"""The folder of the web app's style sheets, which the report's template includes."""


def write_report(
    index: Index,
    runs: Sequence[Path],
    topics: Path,
    out: Path,
    *,
    qrels: Path | None = None,
    top: int = 35,
    places: Path | None = None,
    skip_unjudged: bool = False,
    overwrite: bool = False,
) -> Path:
    """Write a page that shows each topic's first `top` shots in each of the `runs`, and return the page's path.

    The pictures come from `index`. With `qrels`, shots are marked and runs are scored; `skip_unjudged` leaves the shots
    judged -1 out of the scores. `topics` and `places` are as they were for the search.
    The folder `out` must be new, empty or an earlier report's, unless `overwrite` is given.
    """
    folder = Folder(out, overwrite)
    check_output(folder.page, index.folder, [*runs, topics, qrels])
    reviewed = review(runs, topics, qrels, top=top, places=places, skip_unjudged=skip_unjudged)
    figures = Figures(index, folder)
    names = _run_names(runs)
    _check_runs_match(reviewed, runs, topics, figures)
    templates = Environment(
        loader=FileSystemLoader([HERE, THEME]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("report.html").render(
        review=reviewed,
        evaluations=reviewed.comparison.evaluations if reviewed.comparison else (),
        names=names,
        name_of=dict(zip(runs, names, strict=True)),
        topics=topics,
        qrels=qrels,
        top=top,
        skip_unjudged=skip_unjudged,
        figures=figures,
        plot=lambda answers: _plot(names, answers),
    )
    return folder.finish(html)


def _run_names(runs: Sequence[Path]) -> list[str]:
    """The runs' file names, numbered where they are the same. Folders are left out, as the report may be shared."""
    counts = Counter(run.name for run in runs)
    return [run.name if counts[run.name] == 1 else f"{run.name} ({position})" for position, run in enumerate(runs, 1)]


def _check_runs_match(reviewed: Review, runs: Sequence[Path], topics: Path, figures: Figures) -> None:
    """Refuse a run that was made for other topics or on another index."""
    described = [
        topic.number for topic in reviewed.topics if topic.targets or topic.text or topic.words or topic.refusal
    ]
    for position, run in enumerate(runs):
        shots = [entry.shot for number in described for entry in reviewed.answers[number][position].ranking]
        if not shots:
            raise ShotseekError(f"{run} answers none of the topics in {topics}: give the topics that it was run on")
        if not any(figures.shot(shot).address for shot in shots):
            raise ShotseekError(f"the index has none of the shots of {run}: name the run's own index with --index")


def _plot(names: Sequence[str], answers: Sequence[Answer]) -> Markup:
    curves = {}
    for name, answer in zip(names, answers, strict=True):
        recall, precision = np.reshape(answer.curve, (-1, 2)).T
        curves[name] = (recall, precision)
    return Markup(precision_recall_svg(curves))
