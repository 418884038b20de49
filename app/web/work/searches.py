"""Searches and their marks.

A search's id is made from its query, so the same query is always the same search. Marks belong to what is searched
for, so they hold whatever its type, its words and its place, and never for another target.
"""

import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from shotseek import ShotseekError
from shotseek.indexer.storage.names import digest
from shotseek.web.specs import Number, Query, Strict, TargetSpec
from shotseek.web.work.documents import Documents


class Mark(Strict):
    grade: Literal[0, 1]
    time: Number = 0
    """Of the hit that was marked."""


class _Marks(BaseModel):
    by_shot: dict[str, Mark] = {}


class _Search(BaseModel):
    query: Query = Query()
    is_listed: bool = True


class Searches:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def open(self, query: Query, earlier: str | None = None) -> str:
        """The query's id. If it only adds examples to the `earlier` search's targets, it takes over their marks."""
        search = digest(_subject(query), [target.type for target in query.targets], query.text, query.within)
        if earlier is not None and _adds_examples(query, self.query(earlier)):
            inherited = self.marks(earlier)
            with self._documents.editing(_marks_name(query), _Marks) as marks:
                marks.by_shot = inherited | marks.by_shot
        with self._documents.editing(f"search-{search}", _Search) as document:
            document.query = query
            document.is_listed = True
        return search

    def query(self, search: str) -> Query:
        return self._documents.read(self._name(search), _Search).query

    def latest(self, top: int) -> dict[str, float]:
        """The time at which each was last asked, by id, the latest first."""
        times = {file.stem: file.stat().st_mtime for file in self._documents.folder.glob("search-*.json")}
        listed: dict[str, float] = {}
        for name in sorted(times, key=lambda name: -times[name]):
            if len(listed) < top and self._documents.read(name, _Search).is_listed:
                listed[name.removeprefix("search-")] = times[name]
        return listed

    def set_listed(self, search: str, is_listed: bool) -> None:
        with self._documents.editing(self._name(search), _Search) as document:
            document.is_listed = is_listed

    def marks(self, search: str) -> dict[str, Mark]:
        return self._documents.read(_marks_name(self.query(search)), _Marks).by_shot

    def mark(self, search: str, changes: Mapping[str, Mark | None]) -> None:
        """None takes a shot's mark away."""
        with self._documents.editing(_marks_name(self.query(search)), _Marks) as marks:
            marks.by_shot = {shot: mark for shot, mark in {**marks.by_shot, **changes}.items() if mark}

    def _name(self, search: str) -> str:
        if not re.fullmatch("[0-9a-f]{20}", search) or not self._documents.file(f"search-{search}").exists():
            raise ShotseekError("this index has no such search: it may have been made on another")
        return f"search-{search}"


def _marks_name(query: Query) -> str:
    return f"marks-{digest(_subject(query))}"


def _subject(query: Query) -> object:
    return sorted(sorted(_shown_by(target)) for target in query.targets) or query.text


def _shown_by(target: TargetSpec) -> set[str]:
    if target.examples:
        return {example.model_dump_json() for example in target.examples}
    return {ascii(target.describe or target.tracks)}


def _adds_examples(query: Query, earlier: Query) -> bool:
    if len(query.targets) != len(earlier.targets) or _subject(query) == _subject(earlier) or not query.targets:
        return False
    return all(_shown_by(new) >= _shown_by(old) for new, old in zip(query.targets, earlier.targets, strict=True))
