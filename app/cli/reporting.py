"""`shotseek report`."""

from pathlib import Path
from typing import Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, IndexFolder, ModelFolder, Overwrite, Places
from shotseek.cli.output import tell


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="One run, or several to compare.")],
    topics: Annotated[Path, typer.Option("--topics", metavar="TOPICS", help="The topics that were run.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier report's.")],
    qrels: Annotated[
        Path | None, typer.Option("--qrels", metavar="QRELS", help="Judgments to mark and score the shots by.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="How many shots to show per topic.")] = 35,
    skip_unjudged: Annotated[bool, typer.Option("--skip-unjudged", help="Score without the shots judged -1.")] = False,
    places: Places = None,
    overwrite: Overwrite = False,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Write a web page that shows runs topic by topic."""
    from shotseek import Index
    from shotseek.report.page import write_report

    opened = Index(index, models=models)
    page = write_report(
        opened, runs, topics, out, qrels=qrels, top=top, places=places, skip_unjudged=skip_unjudged, overwrite=overwrite
    )
    tell(f"Wrote {page}")
