"""How a target is to be searched for."""

from collections.abc import Sequence
from dataclasses import dataclass

from shotseek.search.systems import System


@dataclass(frozen=True)
class Method:
    system: System
    channels: Sequence[str] = ()
    """Only these, if any are named."""
    expand: bool = True
    right: Sequence[int] = ()
    wrong: Sequence[int] = ()
    """The numbers of shots that the user has judged."""
