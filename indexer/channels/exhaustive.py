"""Classical vectors, compared with every stored one, as NII's systems do."""

from dataclasses import dataclass

import numpy as np

from shotseek.indexer.channels.channel import Channel, Matches
from shotseek.indexer.channels.stored.vectors import vectors_in
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.parts import Table, length


@dataclass(frozen=True)
class Exhaustive(Channel):
    """Scores the negated distance."""

    column: str
    norm: int = 1
    """1 for L1, 2 for L2."""

    def match(self, query: Table, index: Snapshot) -> Matches:
        scores = np.full(length(index.catalogue.owners(self.descriptor.unit)), np.nan)
        for rows in index.rows(self.descriptor):
            differences = vectors_in(rows, self.column) - vectors_in(query, self.column)
            scores[rows["owner"]] = -np.linalg.norm(differences, self.norm, axis=1)
        return Matches(scores)
