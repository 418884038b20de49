"""The cast, and corrections to it. Each correction answers with its `id` and `what` it did."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from shotseek.web.context import Here, as_json
from shotseek.web.specs import Strict, Text

router = APIRouter(prefix="/api/people")


class Naming(Strict):
    person: Text
    name: Text
    """An empty one clears the name."""
    merge: bool = False


class Hiding(Strict):
    person: Text
    hidden: bool = True


class Several(Strict):
    people: list[Text] = Field(min_length=2)


class Tracks(Strict):
    tracks: list[Text] = Field(min_length=1)


class Undoing(Strict):
    edit: Text | None = None


@router.get("")
def cast(here: Here, top: Annotated[int | None, Query(ge=1)] = None, hidden: bool = False) -> Response:
    return as_json(here.library.index.people.ranked(top, hidden=hidden))


@router.get("/person")
def one(here: Here, person: str) -> Response:
    return as_json(here.library.index.people.person(person))


@router.get("/tracks")
def tracks(here: Here, person: str) -> Response:
    return as_json(here.library.index.people.tracks(person))


@router.get("/suggestions")
def suggestions(here: Here) -> Response:
    return as_json(here.library.index.people.suggestions())


@router.get("/last-edit")
def last_edit(here: Here) -> Response:
    return as_json(here.library.index.people.last_edit())


@router.post("/compare")
def compare(here: Here, several: Several) -> Response:
    """What the user should see before a merge."""
    people = here.library.index.people
    return as_json({"people": list(map(people.person, several.people)), "together": people.together(*several.people)})


@router.post("/name")
def name(here: Here, naming: Naming) -> Response:
    people = here.library.index.people
    if not naming.name.strip():
        return as_json(people.unname(naming.person))
    return as_json(people.name(naming.person, naming.name, merge=naming.merge))


@router.post("/hide")
def hide(here: Here, hiding: Hiding) -> Response:
    return as_json(here.library.index.people.hide(hiding.person, hidden=hiding.hidden))


@router.post("/merge")
def merge(here: Here, several: Several) -> Response:
    return as_json(here.library.index.people.merge(*several.people))


@router.post("/split")
def split(here: Here, leaving: Tracks) -> Response:
    return as_json(here.library.index.people.split(*leaving.tracks))


@router.post("/dismiss")
def dismiss(here: Here, suggested: Tracks) -> Response:
    return as_json(here.library.index.people.dismiss(*suggested.tracks))


@router.post("/undo")
def undo(here: Here, undoing: Undoing) -> Response:
    return as_json(here.library.index.people.undo(undoing.edit))
