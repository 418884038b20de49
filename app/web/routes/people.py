"""The cast, and corrections to it."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from shotseek.web.context import Here, as_json
from shotseek.web.queries import Strict, Text

router = APIRouter(prefix="/api/people")


class Naming(Strict):
    person: Text
    name: Text


class Merging(Strict):
    people: list[Text] = Field(min_length=2)


class Splitting(Strict):
    tracks: list[Text] = Field(min_length=1)


@router.get("")
def cast(here: Here, top: Annotated[int | None, Query(ge=1)] = None) -> Response:
    return as_json(here.library.index.people.ranked(top))


@router.get("/tracks")
def tracks(here: Here, person: str) -> Response:
    return as_json(here.library.index.people.tracks(person))


@router.post("/name", status_code=204)
def name(here: Here, naming: Naming) -> None:
    here.library.index.people.name(naming.person, naming.name)


@router.post("/merge", status_code=204)
def merge(here: Here, merging: Merging) -> None:
    here.library.index.people.merge(*merging.people)


@router.post("/split", status_code=204)
def split(here: Here, splitting: Splitting) -> None:
    here.library.index.people.split(*splitting.tracks)
