"""Examples, and single searches and topics for programs. Nothing here but an upload or a topic is remembered."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi import Query as InAddress

from shotseek import Example, ShotseekError
from shotseek.exports import hits_csv
from shotseek.features.pictures import decoding_bytes
from shotseek.media import example_size
from shotseek.web.context import Here, as_csv, as_json
from shotseek.web.guard import UPLOAD_ROUTE
from shotseek.web.queries import answer_to, hits_of, picture_of, topic_of
from shotseek.web.specs import Query, Source, Strict, Top

MAX_DECODING_BYTES = 800_000_000
"""Of an upload: 200 megapixels in most formats."""

router = APIRouter()


class Search(Query):
    """A query, with the shots judged `right` and `wrong` as feedback."""

    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    top: Top = 100


class Marks(Strict):
    topic: str
    grades: dict[str, Literal[-1, 0, 1]]


async def _body(request: Request) -> bytes:
    return await request.body()


@router.post(UPLOAD_ROUTE)
def upload(here: Here, picture: Annotated[bytes, Depends(_body)]) -> Response:
    def write(path: Path) -> None:
        path.write_bytes(picture)
        if decoding_bytes(path) > MAX_DECODING_BYTES:
            raise ShotseekError("this picture has too many pixels for its format: send a smaller copy, or a JPEG")
        example_size(Example(path))  # what cannot be read is not kept

    return as_json({"upload": here.pictures.uploads.keep(picture, write).name})


@router.get("/api/example")
def inspect(here: Here, source: Annotated[Source, InAddress()]) -> Response:
    example = picture_of(source, here)
    with here.models:
        width, height = example_size(example)
        return as_json({"width": width, "height": height, "faces": here.library.index.faces_in(example)})


@router.post("/api/search")
def search(here: Here, query: Search) -> Response:
    return as_json(answer_to(query, here, query.top, query.right, query.wrong))


@router.post("/api/search.csv")
def search_csv(here: Here, query: Search) -> Response:
    return as_csv(hits_csv(hits_of(query, here, query.top, query.right, query.wrong)))


@router.post("/api/topics")
def save_topic(here: Here, query: Query) -> Response:
    hits_of(query, here, top=1)  # only what runs is saved
    return as_json({"topic": here.judging.save_topic(topic_of(query, here), here.library.who)})


@router.post("/api/marks")
def save_marks(here: Here, marks: Marks) -> Response:
    for shot in marks.grades:
        here.library.index.shot(shot)
    here.judging.save_grades(marks.topic, marks.grades)
    return as_json({"saved": len(marks.grades)})
