"""Values that both forms of topic file hold. The caller adds to each error where in the file it is."""

from collections.abc import Iterator
from contextlib import contextmanager

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place` before the message of an error in the block."""
    try:
        yield
    except ShotseekError as error:
        raise ShotseekError(f"{place}: {error}") from None


def topic_number(written: str) -> str:
    """The topic's number without surrounding space. It becomes a column of a run, so it must be one word."""
    if len(written.split()) != 1 or not written.strip().isprintable():
        raise ShotseekError(f"the number {quoted(written)} cannot go into a run; use one word, such as 9001")
    return written.strip()
