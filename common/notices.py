"""Things that the user should know but that stop nothing. The command line prints them to stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LOGGER = logging.getLogger("shotseek")
_COLLECTED: ContextVar[list[str] | None] = ContextVar("notices", default=None)
_REMARKS_ARE_WANTED: ContextVar[bool] = ContextVar("remarks", default=True)


def notify(notice: str) -> None:
    collected = _COLLECTED.get()
    if collected is not None:
        if notice in collected:
            return
        collected.append(notice)
    LOGGER.warning("%s", notice)


def inform(remark: str) -> None:
    """A choice that was made for the user. Programs hear of it only if they ask for the INFO level."""
    if _REMARKS_ARE_WANTED.get():
        LOGGER.info("%s", remark)


@contextmanager
def without_remarks() -> Iterator[None]:
    """For a block that makes many choices, none of which the user can change."""
    token = _REMARKS_ARE_WANTED.set(False)
    try:
        yield
    finally:
        _REMARKS_ARE_WANTED.reset(token)


@contextmanager
def collecting_notices() -> Iterator[list[str]]:
    """Yield the list of the block's notices. Each is logged only once, however many topics it concerns."""
    collected: list[str] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)
