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

MAX_MEGABYTES = 200
"""The largest file that is read: eight times TRECVID's largest shot table."""
OPENING_LINES = 50
"""The separator, the layout and the header are inferred from this many lines."""
SEPARATORS = "\t;, "
"""The field separators that are tried. Of two that fit equally well, the earlier wins."""

_FILLED_LINE = re.compile(r"[^\s,;\"\ufeff\x1a]")
"""Finds a character that is not a separator, a quote, a byte order mark or DOS's end-of-file mark."""
_COMMENT = re.compile(r"#+(\s|$)")
"""A comment needs a space after its #, so that #1.jpg and a spreadsheet's #N/A are data."""
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_WHOLE = re.compile(r"([-+]?[0-9]{1,15})(\.00?)?")
"""A whole number may end in .0 or .00, but not in .000, because 1.000 could mean a thousand."""


def text(field: str) -> str:
    """Read a column that may hold anything but must not be empty."""
    if not field:
        raise ValueError("is empty")
    return field


def word(field: str) -> str:
    """Read a column of single words, such as ids."""
    if len(field.split()) != 1:
        raise ValueError("is not one word")
    return field


def integer(field: str) -> int:
    """Read a column of whole numbers."""
    if not (match := _WHOLE.fullmatch(field)):
        raise ValueError("is not a plain whole number")
    return int(match[1])


def number(field: str) -> float:
    """Read a column of finite numbers."""
    try:
        if math.isfinite(value := float(field)):
            return value
    except ValueError:
        pass
    raise ValueError("is not a number such as 1234.5")


def line_error(path: Path, line: int, problem: str) -> ShotseekError:
    """The error to raise for a `problem` on a line of a file, counted from 1."""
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
    formats = [_RowFormat.plain(columns, separator, extra) for columns in layouts for separator in SEPARATORS]
    formats = [row_format.with_header(opening) for row_format in formats]
    row_format = max(formats, key=lambda row_format: row_format.support(opening))
    other_separators = [replace(row_format, separator=separator) for separator in SEPARATORS]
    start = _first_row(opening, row_format)
    headings = {line for _, line in opening[:start]}
    for line_number, line in chain(opening[start:], lines):
        try:
            yield line_number, row_format.read(line)
        except ValueError as error:
            if line in headings:  # joined files repeat their header
                continue
            other = next((other for other in other_separators if other.fits(line)), None)
            if other is None:
                raise line_error(path, line_number, f"{error}; each row is: {row_format.names}") from None
            yield line_number, other.read(line)


@dataclass(frozen=True)
class _RowFormat:
    """One way to read a line."""

    columns: Columns
    separator: str
    max_fields: float
    """The most fields that a row may have."""
    positions: Sequence[int]
    """The index of each column's field."""
    min_fields: int
    """The fewest fields that a row may have."""
    header: int | None = None
    """Which of the opening lines is the header."""

    @staticmethod
    def plain(columns: Columns, separator: str, extra: bool) -> "_RowFormat":
        """The format with the columns in their given order, and no header."""
        max_fields = math.inf if extra else len(columns)
        return _RowFormat(columns, separator, max_fields, positions=range(len(columns)), min_fields=len(columns))

    @property
    def names(self) -> str:
        return " ".join(name.partition("|")[0] for name in self.columns)

    def split(self, line: str) -> list[str]:
        fields = line.split() if self.separator == " " else line.split(self.separator)
        if '"' in line:
            with suppress(csv.Error):  # quotes that enclose no whole field are part of its text
                fields = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True, strict=True))
        fields = [field.strip() for field in fields]
        while fields and not fields[-1]:
            fields.pop()
        if self.separator == ";":  # spreadsheets use semicolons where numbers have decimal commas
            return [field.replace(",", ".") if _DECIMAL_COMMA.fullmatch(field) else field for field in fields]
        return fields

    def read(self, line: str) -> list[Any]:
        fields = self.split(line)
        if not self.min_fields <= len(fields) <= self.max_fields:
            raise ValueError(f"{quoted(line)} has {len(fields)} fields, not {self.min_fields}")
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
        """How well this format explains the opening lines, as a key by which the best is the greatest.

        The rows that fit count first, and then the columns under a header. If no row fits, the format with the nearest
        number of fields wins, because it gives the most helpful error message.
        """
        fitting_rows = sum(self.fits(line) for index, (_, line) in enumerate(opening) if index != self.header)
        header_columns = 0 if self.header is None else len(self.columns)
        if fitting_rows:
            return fitting_rows, header_columns, 0
        field_mismatch = sum(abs(len(self.split(line)) - self.min_fields) for _, line in opening)
        return 0, header_columns, -field_mismatch

    def with_header(self, opening: list[tuple[int, str]]) -> "_RowFormat":
        """This format as the file's header arranges it, if a line above the rows names most of the columns."""
        aliases = [set(map(_normalised_title, name.split("|"))) for name in self.columns]
        for index, (_, line) in enumerate(opening):
            titles = [_normalised_title(field) for field in self.split(line)]
            positions = [_position_of(names, titles) for names in aliases]
            if -1 not in positions:
                max_fields = max(self.max_fields, len(titles))
                return replace(
                    self, positions=positions, min_fields=max(positions) + 1, max_fields=max_fields, header=index
                )
            in_usual_position = sum(position == column for column, position in enumerate(positions))
            if 2 * in_usual_position > len(positions):
                return replace(self, header=index)
            if self.fits(line):
                break
        return self


def _position_of(names: set[str], titles: list[str]) -> int:
    """The index of the first title that is one of the names, or -1."""
    return next((position for position, title in enumerate(titles) if title in names), -1)


def _filled_lines(content: str) -> Iterator[tuple[int, str]]:
    """The number and text of each line that is neither blank nor a comment."""
    for line_number, match in enumerate(re.finditer(r".*\n?", content), 1):
        line = match[0].strip(" \n\ufeff")
        if _FILLED_LINE.search(line) and not _COMMENT.match(line):
            yield line_number, line


def _first_row(opening: list[tuple[int, str]], row_format: _RowFormat) -> int:
    """The index of the first opening line that is a row, and not a title or the header.

    A damaged first row must be reported, not skipped as a title. It is told by having numbers where the first good row
    has them.
    """
    if row_format.header is not None:
        return row_format.header + 1
    first = next((index for index, (_, line) in enumerate(opening) if row_format.fits(line)), 0)
    if first:
        good_row = [_pattern(field) for field in row_format.split(opening[first][1])]
        numeric_fields = sum("9" in pattern for pattern in good_row)
        for index, (_, line) in enumerate(opening[:first]):
            for separator in SEPARATORS:
                patterns = map(_pattern, replace(row_format, separator=separator).split(line))
                matching = sum("9" in good and good == other for good, other in zip(good_row, patterns, strict=False))
                if matching and 2 * matching >= numeric_fields:
                    return index
    return first


def _pattern(field: str) -> str:
    """The field with each number as 9 and each run of letters as a: shot12_3 gives a9_9."""
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"-?\d+(\.\d+)?", "9", field))


def _normalised_title(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())
