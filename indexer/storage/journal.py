"""What each of the user's edits to people replaced, so that all can be undone, the last first.

Each edit has a file that names the edit before it. `people.json` names the last, so replacing that file is the one step
that makes an edit, or undoes it.
"""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.indexer.storage.edits import Anchor, Edits, Verdict, editing, parsed_verdict, reading
from shotseek.indexer.storage.store import Store


@dataclass
class Edit:
    id: str
    what: str = ""
    """In words, as in "named a_1.1 Ada"."""


@dataclass(frozen=True)
class _Entry:
    what: str
    previous: str | None
    replaced: list[Verdict]
    made: dict[Anchor, int]
    """For each verdict that the edit made, its first anchor and how many it had."""
    dismissed: int
    """How many suggestions had been dismissed before."""


@contextmanager
def journalled(store: Store) -> Iterator[tuple[Edits, Edit]]:
    """As `editing`. The block says `what` it did, and replaces verdicts without changing them."""
    with editing(store) as edits:
        before = {id(verdict): verdict for verdict in edits.verdicts}
        dismissed = len(edits.dismissed)
        edit = Edit(secrets.token_hex(8))
        yield edits, edit
        after = {id(verdict): verdict for verdict in edits.verdicts if verdict.anchors}
        entry = {
            "what": edit.what,
            "previous": edits.last,
            "replaced": [vars(verdict) for key, verdict in before.items() if key not in after],
            "made": [(verdict.anchors[0], len(verdict.anchors)) for key, verdict in after.items() if key not in before],
            "dismissed": dismissed,
        }
        with replacing(_file(store, edit.id)) as draft:
            draft.write_text(json.dumps(entry))
        edits.last = edit.id


def last_edit(store: Store, edits: Edits) -> Edit | None:
    """None if there is none to undo. The journal does not come along when `people.json` alone is copied."""
    if edits.last is None or not _file(store, edits.last).exists():
        return None
    return Edit(edits.last, _read(store, edits.last).what)


def undo(store: Store, expected: str | None = None) -> Edit:
    """Undo the last edit, which must be the `expected` one if that is given."""
    with editing(store) as edits:
        if (edit := last_edit(store, edits)) is None:
            raise ShotseekError("there is no edit of people to undo")
        if expected not in (None, edit.id):
            raise ShotseekError(f"that is no longer the last edit of people, which is now: {edit.what}")
        entry = _read(store, edit.id)
        made = [verdict for verdict in edits.verdicts if verdict.anchors[0] in entry.made]
        if len(made) == len(entry.replaced) == 1:  # as after a new name; the faces that it has gained since stay theirs
            entry.replaced[0].anchors.extend(made[0].anchors[entry.made[made[0].anchors[0]] :])
        edits.verdicts = [verdict for verdict in edits.verdicts if verdict not in made] + entry.replaced
        del edits.dismissed[entry.dismissed :]
        edits.last = entry.previous
    _file(store, edit.id).unlink(missing_ok=True)
    return edit


def _file(store: Store, edit: str) -> Path:
    return store.journal / f"{Path(edit).name}.json"


def _read(store: Store, edit: str) -> _Entry:
    with reading(_file(store, edit), "move it away; the edits up to this one then stay as they are") as saved:
        replaced = [parsed_verdict(verdict) for verdict in saved["replaced"]]
        made = {Anchor(*anchor): int(count) for anchor, count in saved["made"]}
        return _Entry(str(saved["what"]), saved["previous"], replaced, made, int(saved["dismissed"]))
