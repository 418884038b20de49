"""A folder of small JSON files that several tabs, or several servers, change without losing each other's changes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import BaseModel

from shotseek.common.files import replacing
from shotseek.indexer.storage.edits import reading

Document = TypeVar("Document", bound=BaseModel)


@dataclass(frozen=True)
class Documents:
    folder: Path

    def file(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def read(self, name: str, kind: type[Document]) -> Document:
        """One that has not been written has its kind's defaults."""
        if not self.file(name).exists():
            return kind()
        with reading(self.file(name), "restore it, or move it away to go on without it") as saved:
            return kind.model_validate(saved)

    @contextmanager
    def editing(self, name: str, kind: type[Document]) -> Iterator[Document]:
        """Yield a document, and save what the block makes of it."""
        with FileLock(self.folder / ".lock"):
            document = self.read(name, kind)
            yield document
            with replacing(self.file(name)) as draft:
                draft.write_text(json.dumps(document.model_dump()))

    @property
    def revision(self) -> str:
        """Changes whenever any of them does."""
        return f"{self.folder.stat().st_mtime_ns:x}"
