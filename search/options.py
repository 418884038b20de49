"""How a topic is to be searched for."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.places import paths_under
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS


@dataclass(frozen=True)
class Options:
    system: str = "default"
    channels: tuple[str, ...] = ()
    """Only these, if any are named."""
    expand: bool = True
    top: int = 20
    confident: bool = False
    """Whether to leave out the hits that are not confident."""
    text: str = ""
    """Words that a hit must hold."""
    within: tuple[Path, ...] = ()
    right: tuple[str, ...] = ()
    """The ids of the shots that the user has judged right."""
    wrong: tuple[str, ...] = ()
    samples: bool = True
    """Whether videos that the collection marks as samples may answer."""

    def allowed_shots(self, state: State) -> Array:
        """(shots,) bool: those that may answer. Options that do not suit the index are refused."""
        if self.system not in SYSTEMS:
            raise ShotseekError(f"there is no system {self.system!r}: choose {', '.join(SYSTEMS)}")
        if not state.index.sources:
            raise ShotseekError(f"{state.index.store.folder} holds no finished file yet: run `shotseek index`")
        if unknown := [name for name in self.channels if name not in state.channels]:
            raise ShotseekError(f"this index has no channel {unknown[0]!r}: choose from {', '.join(state.channels)}")
        if self.top < 1:
            raise ShotseekError("ask for one hit or more")
        return self._in_scope(state.index)

    def _in_scope(self, index: Snapshot) -> Array:
        sources = [source for source in index.sources.values() if self.samples or not source.sample]
        if self.within:
            paths = {path for place in self.within for path in paths_under((each.path for each in sources), place)}
            sources = [source for source in sources if source.path in paths]
        if len(sources) == len(index.sources):
            return np.ones(index.catalogue.shot_count, bool)
        return np.isin(index.catalogue.shots["stem"], [source.stem.encode() for source in sources])
