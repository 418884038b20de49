"""The bin: the selects that the user has collected, in their order."""

from pydantic import BaseModel

from shotseek import ShotseekError
from shotseek.web.specs import Number, Strict, Text
from shotseek.web.work.documents import Documents

MOST_SELECTS = 999
"""As many as an EDL holds."""


class Item(Strict):
    id: Text
    """Chosen by the page, so that a request that is sent twice adds one select."""
    shot: Text
    start: Number
    end: Number


class _Items(BaseModel):
    items: list[Item] = []


class Bin:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def items(self) -> list[Item]:
        return self._documents.read("bin", _Items).items

    def put(self, item: Item, place: int | None) -> None:
        """Add or change a select. Without a `place`, it keeps its own, or goes last."""
        with self._documents.editing("bin", _Items) as held:
            others = [each for each in held.items if each.id != item.id]
            if len(others) >= MOST_SELECTS:
                raise ShotseekError(f"the bin holds {MOST_SELECTS} selects: export them, and take some out")
            own_place = next((at for at, each in enumerate(held.items) if each.id == item.id), len(others))
            others.insert(own_place if place is None else place, item)
            held.items = others

    def remove(self, item: str) -> None:
        with self._documents.editing("bin", _Items) as held:
            held.items = [each for each in held.items if each.id != item]
