"""The one reader of row files: qrels, runs, shot tables and labels, as people and spreadsheets save them.

for line, (file, x, person) in read_rows(path, {"file|image": text, "x": number, "person|name": text}):
"""

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted, read_text

Columns: TypeAlias = Mapping[str, Callable[[str], Any]]
"""Each column's name, with other names for it after `|`, and the function that reads it or raises ValueError."""

MAX_MEGABYTES = 200  # eight times TRECVID's largest shot table
OPENING_LINES = 50  # the separator, the layout and the header are told from this many lines
SEPARATORS = "\t;, "

_FILLED_LINE = re.compile(r"[^\s,;\"\ufeff\x1a]")
_COMMENT = re.compile(r"#+(\s|$)")  # not #1.jpg, nor a spreadsheet's #N/A
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_WHOLE = re.compile(r"([-+]?[0-9]{1,15})(\.00?)?")  # 1.000 could be a thousand


def text(field: str) -> str:
    if not field:
        raise ValueError("is empty")
    return field


def word(field: str) -> str:
    if len(field.split()) != 1:
        raise ValueError("is not one word")
    return field


def integer(field: str) -> int:
    if not (match := _WHOLE.fullmatch(field)):
        raise ValueError("is not a plain whole number")
    return int(match[1])


def number(field: str) -> float:
    try:
        if math.isfinite(value := float(field)):
            return value
    except ValueError:
        pass
    raise ValueError("is not a number such as 1234.5")


def line_error(path: Path, line: int, problem: str) -> ShotseekError:
    return ShotseekError(f"{path}, line {line}: {problem}")


def read_rows(path: Path, *layouts: Columns, extra: bool = False) -> Iterator[tuple[int, list[Any]]]:
    """Yield each row's line number and values. All rows follow one of the layouts: the one that fits best.

    Blank lines, comments, titles and the header are passed over. A header that names every column may give them in
    any order. With `extra`, fields after the last column are ignored.
    """
    return parse_rows(read_text(path, MAX_MEGABYTES), path, *layouts, extra=extra)


def parse_rows(content: str, path: Path, *layouts: Columns, extra: bool = False) -> Iterator[tuple[int, list[Any]]]:
    """As `read_rows`, for text that has been read from `path` already."""
    lines = _filled_lines(content)
    opening = list(islice(lines, OPENING_LINES))
    forms = [_Form.plain(columns, separator, extra) for columns in layouts for separator in SEPARATORS]
    forms = [form.under_header(opening) for form in forms]
    form = max(forms, key=lambda form: form.support(opening))
    others = [replace(form, separator=separator) for separator in SEPARATORS]
    start = _first_row(opening, form)
    headings = {line for _, line in opening[:start]}
    for line_number, line in chain(opening[start:], lines):
        try:
            yield line_number, form.read(line)
        except ValueError as error:
            if line in headings:  # joined files repeat their header
                continue
            if not (other := next((other for other in others if other.fits(line)), None)):
                raise line_error(path, line_number, f"{error}; each row is: {form.names}") from None
            yield line_number, other.read(line)


@dataclass(frozen=True)
class _Form:
    """One way to read a line."""

    columns: Columns
    separator: str
    widest: float
    """The most fields that a row may have; `width` is the fewest."""
    positions: Sequence[int]
    width: int
    header: int | None = None
    """Which of the opening lines is the header."""

    @staticmethod
    def plain(columns: Columns, separator: str, extra: bool) -> "_Form":
        return _Form(columns, separator, math.inf if extra else len(columns), range(len(columns)), len(columns))

    @property
    def names(self) -> str:
        return " ".join(name.partition("|")[0] for name in self.columns)

    def split(self, line: str) -> list[str]:
        fields = line.split(self.separator.strip(" ") or None)
        if '"' in line:
            with suppress(csv.Error):  # quotes that enclose no whole field are part of its text
                fields = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True, strict=True))
        fields = [field.strip() for field in fields]
        while fields and not fields[-1]:
            fields.pop()
        if self.separator == ";":  # the mark of a spreadsheet that writes decimal commas
            return [field.replace(",", ".") if _DECIMAL_COMMA.fullmatch(field) else field for field in fields]
        return fields

    def read(self, line: str) -> list[Any]:
        fields = self.split(line)
        if not self.width <= len(fields) <= self.widest:
            raise ValueError(f"{quoted(line)} has {len(fields)} fields, not {self.width}")
        values = []
        for position, (name, convert) in zip(self.positions, self.columns.items(), strict=True):
            try:
                values.append(convert(fields[position]))
            except ValueError as error:
                raise ValueError(f"the {name.partition('|')[0]} {quoted(fields[position])} {error}") from None
        return values

    def fits(self, line: str) -> bool:
        try:
            self.read(line)
        except ValueError:
            return False
        return True

    def support(self, opening: list[tuple[int, str]]) -> tuple[int, int, int]:
        """Rows that fit, then columns under a header, then (for the sake of the message) the nearest width."""
        rows = sum(self.fits(line) for index, (_, line) in enumerate(opening) if index != self.header)
        return (
            rows,
            0 if self.header is None else len(self.columns),
            0 if rows else -sum(abs(len(self.split(line)) - self.width) for _, line in opening),
        )

    def under_header(self, opening: list[tuple[int, str]]) -> "_Form":
        """This form as the file's header arranges it, if a line above the rows names most of the columns."""
        known = [set(map(_bare, name.split("|"))) for name in self.columns]
        for index, (_, line) in enumerate(opening):
            titles = [_bare(field) for field in self.split(line)]
            found = [next((at for at, title in enumerate(titles) if title in names), -1) for names in known]
            if -1 not in found:
                widest = max(self.widest, len(titles))
                return replace(self, positions=found, width=max(found) + 1, widest=widest, header=index)
            if 2 * sum(at == column for column, at in enumerate(found)) > len(found):
                return replace(self, header=index)
            if self.fits(line):
                break
        return self


def _filled_lines(content: str) -> Iterator[tuple[int, str]]:
    for line_number, match in enumerate(re.finditer(r".*\n?", content), 1):
        line = match[0].strip(" \n\ufeff")
        if _FILLED_LINE.search(line) and not _COMMENT.match(line):
            yield line_number, line


def _first_row(opening: list[tuple[int, str]], form: _Form) -> int:
    """Where the titles end. A damaged first row is no title: it has numbers where the rows below it have them."""
    if form.header is not None:
        return form.header + 1
    first = next((index for index, (_, line) in enumerate(opening) if form.fits(line)), 0)
    if first:
        row = [_shape(field) for field in form.split(opening[first][1])]
        for index, (_, line) in enumerate(opening[:first]):
            for separator in SEPARATORS:
                fields = map(_shape, replace(form, separator=separator).split(line))
                alike = sum("9" in ours and ours == theirs for ours, theirs in zip(row, fields, strict=False))
                if alike and 2 * alike >= sum("9" in shape for shape in row):
                    return index
    return first


def _shape(field: str) -> str:
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"-?\d+(\.\d+)?", "9", field))


def _bare(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())
