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
from shotseek.web.scratch import Scratch


@dataclass(frozen=True)
class Context:
    library: Library
    judging: Judging
    uploads: Scratch
    clips: Scratch
    models: Lock = field(default_factory=Lock)
    """Held while a model runs: one query already uses every core."""


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Here = Annotated[Context, Depends(_context)]


def as_json(content: object) -> Response:
    """Records go as their fields. Escaping to ASCII lets a file name with undecodable bytes through."""
    text = json.dumps(content, default=lambda value: str(value) if isinstance(value, Path) else vars(value))
    return Response(text, media_type="application/json")


def described(file: File) -> dict[str, Any]:
    return {**vars(file), "name": file.path.name}
