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
    """Show each topic's first `top` shots, and return the page's path.

    The folder `out` must be new, empty or an earlier report's, unless `overwrite` is given.
    """
    folder = Folder(out, overwrite)
    check_output(folder.page, index.folder, [*runs, topics, qrels])
    reviewed = review(runs, topics, qrels, top=top, places=places, skip_unjudged=skip_unjudged)
    figures, names = Figures(index, folder), _names(runs)
    _check_match(reviewed, runs, topics, figures)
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


def _names(runs: Sequence[Path]) -> list[str]:
    """File names, numbered where they are the same: a folder's name is not for the report's readers."""
    counts = Counter(run.name for run in runs)
    return [run.name if counts[run.name] == 1 else f"{run.name} ({place})" for place, run in enumerate(runs, 1)]


def _check_match(reviewed: Review, runs: Sequence[Path], topics: Path, figures: Figures) -> None:
    described = [topic.number for topic in reviewed.topics if topic.targets or topic.text or topic.refusal]
    for place, run in enumerate(runs):
        if not (shots := [each.shot for number in described for each in reviewed.answers[number][place].ranking]):
            raise ShotseekError(f"{run} answers none of the topics in {topics}: give the topics that it was run on")
        if not any(figures.shot(shot).address for shot in shots):
            raise ShotseekError(f"the index has none of the shots of {run}: name the run's own index with --index")


def _plot(names: Sequence[str], answers: Sequence[Answer]) -> Markup:
    points = (np.reshape(answer.curve, (-1, 2)) for answer in answers)
    return Markup(precision_recall_svg({name: (xy[:, 0], xy[:, 1]) for name, xy in zip(names, points, strict=True)}))
