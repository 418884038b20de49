"""Tables: named columns of equal length."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from shotseek.common.arrays import Array

Table: TypeAlias = dict[str, Array]
"""A column of dtype object holds runs of bytes, such as JPEG files."""


def stack(tables: Sequence[Table]) -> Table:
    """The rows of all the tables, in the columns of the first."""
    columns = tables[0] if tables else ()
    return {column: np.concatenate([table[column] for table in tables]) for column in columns}


def select(table: Table, rows: Array) -> Table:
    return {column: values[rows] for column, values in table.items()}


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def blob(content: bytes) -> Array:
    """One row of a column of byte runs."""
    row = np.empty(1, object)
    row[0] = np.frombuffer(content, np.uint8)
    return row
