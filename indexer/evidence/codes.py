"""Vectors as they are stored: in half precision, or as bytes with a step for each row.

Compression is by fixed codes only, so that a part never depends on the collection.
"""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.storage.tables import Table


def as_bytes(column: str, vector: Array) -> Table:
    """One row."""
    step = max(np.abs(vector).max(), 1e-9) / 127
    return {column: np.rint(vector / step).astype(np.int8)[None], f"{column}_step": np.array([step], np.float32)}


def vectors_in(rows: Table, column: str) -> Array:
    """(n, d) float32, from either of the two codes."""
    values = rows[column].astype(np.float32)
    return values * rows[f"{column}_step"][:, None] if f"{column}_step" in rows else values
