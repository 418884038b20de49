"""The `shotseek` command: the table of commands, and errors as one line."""

import sys

import typer

from shotseek.cli import detector
from shotseek.cli.evaluate import evaluate
from shotseek.common.errors import ShotseekError

app = typer.Typer(
    help="Find the shots that show this very person, character, object or place.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("eval")(evaluate)
app.add_typer(detector.app, name="detector")


@app.callback()
def shotseek() -> None:
    pass


def run() -> None:
    try:
        app(prog_name="shotseek")
    except (ShotseekError, OSError) as error:
        sys.exit(f"shotseek: {error}")
