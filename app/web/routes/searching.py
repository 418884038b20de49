"""Examples, searches, and saving them as topics and qrels."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi import Query as InAddress

from shotseek import Example, ShotseekError
from shotseek.common.notices import collecting_notices
from shotseek.exports import hits_csv
from shotseek.features.pictures import decoding_bytes
from shotseek.media import example_size
from shotseek.web.context import Here, as_json, described
from shotseek.web.guard import UPLOAD_ROUTE
from shotseek.web.queries import Query, Search, Source, Strict

MAX_DECODING_BYTES = 800_000_000
"""Of an upload: 200 megapixels in most formats."""

router = APIRouter()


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

    return as_json({"upload": here.uploads.keep(picture, write).name})


@router.get("/api/example")
def inspect(here: Here, source: Annotated[Source, InAddress()]) -> Response:
    example = source.example(here)
    with here.models:
        width, height = example_size(example)
        return as_json({"width": width, "height": height, "faces": here.library.index.faces_in(example)})


@router.post("/api/search")
def search(here: Here, query: Search) -> Response:
    with collecting_notices() as notices:
        hits = query.hits(here)
    files = here.library.files_by_path()
    shown = [{**hit.as_dict(), "file": files[hit.path].id} for hit in hits if hit.path in files]
    used = {files[path].id: described(files[path]) for path in {hit.path for hit in hits} if path in files}
    return as_json({"hits": shown, "files": list(used.values()), "notices": notices})


@router.post("/api/search.csv")
def search_csv(here: Here, query: Search) -> Response:
    # Without a byte-order mark, Excel takes UTF-8 for a legacy encoding.
    return Response(hits_csv(query.hits(here)).encode("utf-8-sig"), media_type="text/csv")


@router.post("/api/topics")
def save_topic(here: Here, query: Query) -> Response:
    Search(targets=query.targets, text="" if query.targets else query.text, top=1).hits(here)  # only what runs is saved
    return as_json({"topic": here.judging.save_topic([wanted.target(here) for wanted in query.targets], query.text)})


@router.post("/api/marks")
def save_marks(here: Here, marks: Marks) -> Response:
    for shot in marks.grades:
        here.library.index.shot(shot)
    here.judging.save_grades(marks.topic, marks.grades)
    return as_json({"saved": len(marks.grades)})
