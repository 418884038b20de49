"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_INDEX = Path("shotseek-index")

IndexFolder = Annotated[Path, typer.Option("--index", metavar="DIR", help="The index's folder.")]
ModelFolder = Annotated[
    Path | None,
    typer.Option("--models", metavar="DIR", envvar="SHOTSEEK_MODELS", help="Look for model files here first."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON Lines.")]
