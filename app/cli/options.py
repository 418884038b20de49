"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shotseek.paths import DEFAULT_INDEX as DEFAULT_INDEX
from shotseek.paths import MODELS_VARIABLE


class DeviceName(StrEnum):
    cpu = "cpu"
    cuda = "cuda"


IndexFolder = Annotated[Path, typer.Option("--index", metavar="DIR", help="The index's folder.")]
ModelFolder = Annotated[
    Path | None,
    typer.Option("--models", metavar="DIR", envvar=MODELS_VARIABLE, help="Look for model files here first."),
]
Places = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of examples for each location or action.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Write CSV.")]
Within = Annotated[list[Path] | None, typer.Option("--in", metavar="PATH", help="Only in this folder or file.")]
Device = Annotated[DeviceName, typer.Option(case_sensitive=False, help="Where the models run.")]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite",
        help="Replace the output file even if Shotseek did not write it as this kind. Inputs are never replaced.",
    ),
]


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
