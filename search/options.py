"""How a topic is to be searched for."""

from dataclasses import dataclass
from pathlib import Path

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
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
    looks_closely: bool = True
    """Whether the first hits' in and out points are checked against the thumbnails. A run has no use for them."""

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
        return state.index.shots_of(
            [each for each in state.index.sources_within(self.within) if self.samples or not each.sample]
        )
