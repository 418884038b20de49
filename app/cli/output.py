"""Printing results. File names and subtitles are users' text, so their control characters are escaped."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from shotseek.common.clock import clock

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
"""Control characters, which a terminal would obey, and the surrogates that stand for undecodable bytes."""


def printable(text: object) -> str:
    """The text with each control character written as its Python escape."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def tell(text: str) -> None:
    """Print a message on standard error, where it does not mix with results."""
    typer.echo(printable(text), err=True)


def print_json(records: Iterable[Any]) -> None:
    """Print dictionaries or dataclasses as JSON Lines."""
    dictionaries = (record if isinstance(record, dict) else asdict(record) for record in records)
    _print_lines(json.dumps(fields, default=str) for fields in dictionaries)


def print_csv(text: str) -> None:
    typer.echo(text.encode(), nl=False)  # as bytes, so that Windows does not double the line ends


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print `rows` in aligned columns, under `header` unless that is empty. Without rows, nothing is printed."""
    lines = [[printable(cell) for cell in row] for row in rows]
    if lines and header:
        lines.insert(0, list(header))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    _print_lines("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _print_lines(lines: Iterable[str]) -> None:
    """Print all lines in one call, because each `echo` flushes."""
    typer.echo("".join(f"{line}\n" for line in lines), nl=False)


def counted(number: int, thing: str) -> str:
    """For example "1 topic" or "1,200 topics"."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def span(start: float, end: float) -> str:
    """A still ends at 0, and has no times to show."""
    return f"{clock(start)}-{clock(end)}" if end else ""


def near_path(path: Path) -> Path:
    """The path from the working directory, if the file is below it."""
    folder = Path.cwd()
    return path.relative_to(folder) if path.is_relative_to(folder) else path
