"""The user's names and corrections: the one thing in an index that cannot be recomputed.

They are anchored to footage, not to track numbers, so that they outlive new tracks and new clusters.
"""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from shotseek.common.errors import ShotseekError
from shotseek.common.files import DRAFT_SUFFIX, replacing
from shotseek.common.text import quoted
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.store import Store

_JSON_NAMES: dict[type, str] = {list: "a list", dict: "an object", str: "a string"}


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
    former_names: list[str] = field(default_factory=list)
    """They still stand for this person, unless another has them now, so that saved topics go on working."""
    hidden: bool = False
    """Whether the user has said that these are no faces."""


@dataclass
class Edits:
    verdicts: list[Verdict] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)
    """For the fingerprint of a file that was saved again, that of an earlier copy. Anchors hold in all copies alike."""
    dismissed: list[list[Anchor]] = field(default_factory=list)
    """What is not to be suggested again: two faces that are different people, or one that is its person's."""
    last: str | None = None
    """The id of the last edit in the journal."""

    def original(self, fingerprint: str) -> str:
        """The fingerprint that stands for all copies of some footage."""
        while fingerprint in self.copies:
            fingerprint = self.copies[fingerprint]
        return fingerprint

    def link(self, copy: str, earlier: str) -> None:
        """Record that two fingerprints are of the same footage."""
        copy = self.original(copy)
        earlier = self.original(earlier)
        if copy != earlier:
            self.copies[copy] = earlier

    def link_all(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.link(source.fingerprint, source.lineage)


def read_edits(store: Store) -> Edits:
    if not store.edits.exists():
        return Edits()
    with reading(store.edits, "restore it, or move it away to go on without names") as saved:
        verdicts = map(parsed_verdict, _typed(saved["people"], list))
        edits = Edits([verdict for verdict in verdicts if verdict.anchors])
        for copy, earlier in _typed(saved.get("copies", {}), dict).items():
            edits.link(copy, _typed(earlier, str))
        edits.dismissed = [list(map(_anchor, _typed(each, list))) for each in _typed(saved.get("dismissed", []), list)]
        edits.last = _typed(saved.get("last") or "", str) or None
    return edits


@contextmanager
def reading(file: Path, advice: str) -> Iterator[Any]:
    """Yield a file's JSON. If the block cannot make sense of it, the user is told so in one line."""
    try:
        yield json.loads(file.read_bytes())
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise ShotseekError(f"{file} is damaged ({cause}): {advice}") from error


@contextmanager
def editing(store: Store) -> Iterator[Edits]:
    """Yield the edits, and save what the block makes of them."""
    with store.edits_lock:
        for draft in store.folder.glob(f".{store.edits.name}.*{DRAFT_SUFFIX}"):
            draft.unlink()  # of an edit that was killed
        edits = read_edits(store)
        yield edits
        people = [vars(verdict) for verdict in edits.verdicts if verdict.anchors]
        saved = {"people": people, "copies": edits.copies, "dismissed": edits.dismissed, "last": edits.last}
        with replacing(store.edits) as draft:
            draft.write_text(json.dumps(saved))


def parsed_verdict(person: Any) -> Verdict:
    name = _typed(person, dict)["name"]
    anchors = [_anchor(anchor) for anchor in _typed(person["anchors"], list)]
    former_names = [_typed(each, str) for each in _typed(person.get("former_names", []), list)]
    return Verdict(None if name is None else _typed(name, str), anchors, former_names, bool(person.get("hidden")))


def _anchor(saved: Any) -> Anchor:
    if len(_typed(saved, list)) != len(Anchor._fields):
        raise ValueError(f"{quoted(saved)} is not [footage, time, x, y, w, h]")
    footage, *numbers = saved
    if not all(type(number) in (int, float) and math.isfinite(number) for number in numbers):
        raise ValueError(f"the time and box in {quoted(saved)} are not all numbers")
    return Anchor(_typed(footage, str), *map(float, numbers))


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{quoted(value)} stands where {_JSON_NAMES[kind]} belongs")
    return value
