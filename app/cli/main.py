"""The `shotseek` command: the table of commands, and errors as one line."""

import io
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import typer

from shotseek.cli import browsing, detector, indexing, people, reporting, searching, serving, surveying
from shotseek.cli.evaluate import evaluate
from shotseek.cli.options import ModelFolder
from shotseek.cli.output import printable, tell
from shotseek.common.errors import ShotseekError, log_bug
from shotseek.common.notices import LOGGER
from shotseek.paths import MODELS_VARIABLE

app = typer.Typer(
    help="Find the shots that show this very person, character, object, place or action.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(indexing.index)
app.command()(searching.find)
app.command()(searching.search)
app.command()(surveying.tag)
app.command()(surveying.reuse)
app.command("eval")(evaluate)
app.command()(reporting.report)
app.command()(serving.serve)
app.command()(browsing.shots)
app.command()(browsing.transcript)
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


class _NoticeHandler(logging.Handler):
    """Prints the library's notices on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def run() -> None:
    """Run the command line. Any failure ends in one line on standard error; a bug's traceback goes to a log file."""
    LOGGER.addHandler(_NoticeHandler())
    LOGGER.propagate = False
    _make_output_unicode_safe()
    try:
        app(prog_name="shotseek")
    except ShotseekError as error:
        _fail(str(error))
    except OSError as error:
        where = f"{Path(os.fsdecode(error.filename))}: " if error.filename else ""
        _fail(f"{where}{error.strerror or error}. Fix that, then run the command again.")
    except MemoryError:
        _fail("the machine ran out of memory. Close other programs, then run the command again.")
    except Exception:
        from platformdirs import user_log_path

        log = user_log_path("shotseek") / "errors.log"
        error_for_user = log_bug(log, "the command failed", traceback.format_exc())
        _fail(str(error_for_user))


def _make_output_unicode_safe() -> None:
    """Windows gives redirected output a legacy encoding, which cannot hold most of the world's file names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _fail(message: str) -> NoReturn:
    sys.exit(printable(f"shotseek: {message}"))
