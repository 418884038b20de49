"""What every route works with, and the form of their answers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from shotseek.judging import Judging
from shotseek.library import Library
from shotseek.records import File
from shotseek.web.indexing import Indexing
from shotseek.web.scratch import Scratch
from shotseek.web.work.bin import Bin
from shotseek.web.work.documents import Documents
from shotseek.web.work.pictures import Pictures
from shotseek.web.work.searches import Searches


@dataclass(frozen=True)
class Context:
    """The state that all requests to one server share."""

    library: Library
    judging: Judging
    indexing: Indexing
    documents: Documents
    pictures: Pictures
    clips: Scratch
    exports: Scratch
    """Apart from the clips, so that a long export does not hold up the player."""
    models: Lock = field(default_factory=Lock)
    """Held while a model runs: one query already uses every core."""

    @property
    def searches(self) -> Searches:
        return Searches(self.documents)

    @property
    def bin(self) -> Bin:
        return Bin(self.documents)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Here = Annotated[Context, Depends(_context)]
"""A route's parameter of this type receives the server's `Context`."""


def as_json(content: object) -> Response:
    """A JSON response, with each record as an object. Escaping to ASCII lets undecodable file names through."""
    text = json.dumps(content, default=lambda value: str(value) if isinstance(value, Path) else vars(value))
    return Response(text, media_type="application/json")


def as_csv(text: str) -> Response:
    # Without a byte-order mark, Excel takes UTF-8 for a legacy encoding.
    return Response(text.encode("utf-8-sig"), media_type="text/csv")


def described(file: File) -> dict[str, Any]:
    """The file's fields and its base name, as the page expects them."""
    return {**vars(file), "name": file.path.name}
