"""Comparing classical vectors with every stored one, as NII's systems do."""

from collections.abc import Iterable, Sequence

import numpy as np

from shotseek.indexer.evidence.channel import Matches
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.reading.catalogue import Units
from shotseek.indexer.storage.tables import Table


def compare_with_all(
    examples: Sequence[Table], stored: Iterable[Table], column: str, units: Units, norm: int
) -> list[Matches]:
    """The negated distance of each example's one row from each unit's. The parts are read once for all examples."""
    scores = np.full((len(examples), len(units)), np.nan)
    for rows in stored if examples else ():
        vectors = vectors_in(rows, column)
        for row, example in zip(scores, examples, strict=True):
            row[rows["owner"]] = -np.linalg.norm(vectors - vectors_in(example, column), norm, axis=1)
    return [Matches(units, row) for row in scores]
