"""The `shotseek` command: the table of commands, and errors as one line."""

import io
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import typer

from shotseek.cli import browsing, detector, indexing, people, reporting, searching, serving
from shotseek.cli.evaluate import evaluate
from shotseek.cli.options import ModelFolder
from shotseek.cli.output import printable, tell
from shotseek.common.errors import ShotseekError, log_bug
from shotseek.common.notices import LOGGER
from shotseek.paths import MODELS_VARIABLE

app = typer.Typer(
    help="Find the shots that show this very person, character, object or place.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(indexing.index)
app.command()(searching.find)
app.command()(searching.search)
app.command("eval")(evaluate)
app.command()(reporting.report)
app.command()(serving.serve)
app.command()(browsing.shots)
app.command()(browsing.info)
app.command()(indexing.check)
app.command()(indexing.remove)
app.command("models")(indexing.list_models)
app.add_typer(people.app, name="people")
app.add_typer(detector.app, name="detector")


@app.callback()
def shotseek(models: ModelFolder = None) -> None:
    if models is not None:
        os.environ[MODELS_VARIABLE] = str(models)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def run() -> None:
    LOGGER.addHandler(_Notices())
    LOGGER.propagate = False
    _print_any_name()
    try:
        app(prog_name="shotseek")
    except ShotseekError as error:
        _fail(str(error))
    except OSError as error:
        where = f"{Path(os.fsdecode(error.filename))}: " if error.filename else ""
        _fail(f"{where}{error.strerror or error}. Put that right, then run the command again.")
    except MemoryError:
        _fail("the machine ran out of memory. Close other programs, then run the command again.")
    except Exception:
        from platformdirs import user_log_path

        _fail(str(log_bug(user_log_path("shotseek") / "errors.log", "the command failed", traceback.format_exc())))


def _print_any_name() -> None:
    """Windows gives redirected output a legacy encoding, which cannot hold most of the world's file names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _fail(message: str) -> NoReturn:
    sys.exit(printable(f"shotseek: {message}"))
