"""Printing results. File names and subtitles are users' text, and must not steer the terminal."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import typer

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: object) -> str:
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def tell(text: str) -> None:
    typer.echo(printable(text), err=True)


def print_json(records: Iterable[Any]) -> None:
    _print_lines(json.dumps(record if isinstance(record, dict) else asdict(record), default=str) for record in records)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(cell) for cell in row] for row in rows]
    if lines and header:
        lines.insert(0, list(header))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    _print_lines("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _print_lines(lines: Iterable[str]) -> None:
    """In one piece, because each `echo` flushes."""
    typer.echo("".join(f"{line}\n" for line in lines), nl=False)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
