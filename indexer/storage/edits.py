"""The user's names and corrections: the one thing in an index that cannot be recomputed.

They are anchored to footage, not to track numbers, so that they outlive new tracks and new clusters.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.indexer.storage.store import Store


class Anchor(NamedTuple):
    """A face in some footage. The box is in shares of the picture's longer side."""

    lineage: str
    time: float
    x: float
    y: float
    w: float
    h: float


@dataclass(frozen=True)
class Verdict:
    """The user's word that these faces are one person, and no face of another verdict is."""

    name: str | None
    anchors: list[Anchor]


def read_edits(store: Store) -> list[Verdict]:
    if not store.edits.exists():
        return []
    try:
        people = json.loads(store.edits.read_bytes())["people"]
        return [Verdict(person["name"], [Anchor(*anchor) for anchor in person["anchors"]]) for person in people]
    except (ValueError, KeyError, TypeError) as error:
        raise ShotseekError(f"{store.edits} is damaged: restore it, or move it away to go on without names") from error


@contextmanager
def editing(store: Store) -> Iterator[list[Verdict]]:
    """Yield the verdicts, and save what the block makes of them."""
    with store.edits_lock:
        verdicts = read_edits(store)
        yield verdicts
        with replacing(store.edits) as draft:
            draft.write_text(json.dumps({"people": [vars(verdict) for verdict in verdicts if verdict.anchors]}))
