"""The searches that last: making, listing, marking and running them, and saving them as topics."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response

from shotseek import ShotseekError
from shotseek.web.context import Context, Here, as_json
from shotseek.web.queries import answer_to, hits_of, person_of, topic_of
from shotseek.web.specs import KNOWN_BY, Query, Strict, TargetSpec, Text, Top
from shotseek.web.work.searches import Mark

WITHDRAWN = -1

router = APIRouter(prefix="/api/searches")


class Opening(Strict):
    query: Query
    earlier: str | None = None
    """The search that the user has changed into this one."""


class Marking(Strict):
    marks: dict[str, Mark | None]


class Listing(Strict):
    listed: bool


class Saving(Strict):
    title: Text = ""
    withdraw: bool = False
    """Whether the topic's saved verdicts on shots that have no mark now are taken back."""


@router.get("")
def latest(here: Here, top: Top = 200) -> Response:
    times = here.searches.latest(top)
    return as_json([_described(search, here) | {"asked": time} for search, time in times.items()])


@router.post("")
def open_search(here: Here, opening: Opening) -> Response:
    query = opening.query
    if not query.targets and not query.text.strip():
        raise ShotseekError("there is nothing to search for: give an example, a person, a description or words")
    for target in query.targets:
        if target.person and not target.tracks:
            target.tracks = [each.track for each in here.library.index.people.tracks(target.person, KNOWN_BY)]
        for upload in filter(None, (example.source.upload for example in target.examples)):
            here.pictures.keep(upload)
    return as_json({"id": here.searches.open(query, opening.earlier)})


@router.get("/{search}")
def describe(here: Here, search: str) -> Response:
    return as_json(_described(search, here))


@router.get("/{search}/hits")
def hits(here: Here, search: str, top: Top = 100) -> Response:
    """With what the marks teach. `feedback` makes the same request of `/api/search.csv`."""
    marks = _marks(search, here)
    right, wrong = ([shot for shot, mark in marks.items() if mark["grade"] == grade] for grade in (1, 0))
    answer = answer_to(here.searches.query(search), here, top, right, wrong)
    return as_json(answer | {"feedback": {"right": right, "wrong": wrong, "top": top}})


@router.post("/{search}/marks")
def mark(here: Here, search: str, marking: Marking) -> Response:
    for shot in marking.marks:
        here.library.index.shot(shot)
    here.searches.mark(search, marking.marks)
    return as_json(_marks(search, here))


@router.post("/{search}/listing", status_code=204)
def set_listed(here: Here, search: str, listing: Listing) -> None:
    here.searches.set_listed(search, listing.listed)


@router.get("/{search}/topic")
def saved_as(here: Here, search: str) -> Response:
    """The topic that asks the same, if there is one, and how many of its verdicts are on shots that have no mark."""
    topic = here.judging.find_topic(topic_of(here.searches.query(search), here), here.library.who)
    return as_json({"topic": topic, "unmarked": len(_unmarked(topic, search, here)) if topic else 0})


@router.post("/{search}/topic")
def save(here: Here, search: str, saving: Saving) -> Response:
    query = here.searches.query(search)
    grades: dict[str, int] = {shot: mark.grade for shot, mark in here.searches.marks(search).items()}
    hits_of(query, here, top=1)  # only what runs is saved
    topic = here.judging.save_topic(replace(topic_of(query, here), title=saving.title.strip()), here.library.who)
    withdrawn = dict.fromkeys(_unmarked(topic, search, here) if saving.withdraw else (), WITHDRAWN)
    here.judging.save_grades(topic, withdrawn | grades)
    return as_json({"topic": topic, "saved": len(grades), "withdrawn": len(withdrawn)})


def _described(search: str, here: Context) -> dict[str, Any]:
    query = here.searches.query(search)
    people = [_person_if_any(target, here) for target in query.targets]
    return {"id": search, "query": query.model_dump(), "people": people, "marks": _marks(search, here)}


def _person_if_any(target: TargetSpec, here: Context) -> object:
    with suppress(ShotseekError):  # the search itself says what is wrong
        return target.person and person_of(target, here)
    return None


def _marks(search: str, here: Context) -> dict[str, dict[str, Any]]:
    """Each with its shot's span. Those on shots that have left the index wait for them to come back."""
    described = {}
    for shot, mark in here.searches.marks(search).items():
        with suppress(ShotseekError):
            found = here.library.index.shot(shot)
            described[shot] = mark.model_dump() | {"start": found.start, "end": found.end}
    return described


def _unmarked(topic: str, search: str, here: Context) -> list[str]:
    marks = here.searches.marks(search)
    return [shot for shot in here.judging.judged_shots(topic) if shot not in marks]
