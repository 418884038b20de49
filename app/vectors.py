"""An extractor's stored vectors, for programs that do research of their own on them."""

from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.search.session import State


@dataclass(frozen=True)
class Vectors:
    """Each field has a row for each vector."""

    values: Array
    """(n, d): float32, or uint8 for SIFT's packed bits."""
    shots: Array
    """(n,): each one's shot id."""
    times: Array
    """(n,) seconds: those of its keyframe or face."""

    def __len__(self) -> int:
        return len(self.values)


def vectors_of(state: State, name: str, kind: str | None) -> Vectors:
    if name not in state.extractors:
        raise ShotseekError(
            f"the index has no extractor {name!r} that can be loaded: choose {', '.join(state.extractors)}"
        )
    extractor = state.extractors[name]
    if not extractor.vector_kinds:
        raise ShotseekError(f"{name} stores no vectors: choose another extractor")
    if kind not in (None, *extractor.vector_kinds):
        raise ShotseekError(f"{name} has no vectors {kind!r}: choose {', '.join(extractor.vector_kinds)}")
    blocks = list(extractor.vectors(state.index, kind or extractor.vector_kinds[0]))
    if not blocks:
        return Vectors(np.empty((0, 0), np.float32), np.empty(0, object), np.empty(0))
    units = blocks[0].units
    owners = np.concatenate([block.owners for block in blocks])
    # One string for each shot, however many vectors it has.
    ids = np.array(list(state.index.shot_numbers), object)
    shots = np.searchsorted(units.shot_edges, owners, "right") - 1
    return Vectors(np.concatenate([block.values for block in blocks]), ids[shots], units.times[owners])
