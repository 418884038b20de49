"""What the index holds, and adding to it."""

import os
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from shotseek.web.context import Here, as_json, described
from shotseek.web.guard import UPLOAD_MEGABYTES
from shotseek.web.specs import MOST_EXAMPLES, MOST_HITS, Strict

TIMELINE_PEOPLE = 30

router = APIRouter(prefix="/api")


class Files(Strict):
    files: list[str] = Field(max_length=MOST_HITS)


class Starting(Strict):
    add: list[Literal["descriptions", "speech"]] = Field(default=[])


@router.get("/state")
def state(here: Here) -> Response:
    """Cheap enough for the page to ask every few seconds."""
    index = here.library.index
    return as_json(
        {
            "revision": vars(index.revision()) | {"work": here.documents.revision},
            "limits": {"megabytes": UPLOAD_MEGABYTES, "examples": MOST_EXAMPLES, "hits": MOST_HITS},
            "topics": here.judging.topics,
            "qrels": here.judging.qrels,
            "extractors": list(index.snapshot().manifest.extractors),
            "indexing": vars(here.indexing.status) | {"folders": here.indexing.folders},
        }
    )


@router.get("/library")
def library(here: Here) -> Response:
    files = [{**described(file), "offline": _is_offline(file.path)} for file in here.library.files()]
    folders = [{"id": key, "path": path, "name": path.name} for key, path in here.library.folders().items()]
    return as_json({"info": here.library.index.info(), "files": files, "folders": folders})


@router.post("/offline")
def offline(here: Here, shown: Files) -> Response:
    """Which of these files are not there now."""
    files = here.library.files_by_id()
    return as_json([file for file in shown.files if file in files and _is_offline(files[file].path)])


@router.get("/shots")
def shots(here: Here, file: str) -> Response:
    spans = [{"shot": shot.shot, "start": shot.start, "end": shot.end} for shot in here.library.shots(file)]
    return as_json({"file": described(here.library.file(file)), "shots": spans})


@router.get("/transcript")
def transcript(here: Here, file: str) -> Response:
    """Null if there is none."""
    found = here.library.file(file)
    if not (found.subtitles or found.transcribed):
        return as_json(None)
    said = here.library.index.transcript(found.path)
    lines = [{"start": line.start, "end": line.end, "text": line.text} for line in said.lines]
    return as_json({"lines": lines, "machine_made": said.machine_made})


@router.get("/cast")
def cast(here: Here, file: str) -> Response:
    path = here.library.file(file).path
    people = here.library.index.people
    seen: dict[str, dict[str, Any]] = {
        person.person: vars(person) | {"spans": []} for person in people.ranked(TIMELINE_PEOPLE, path)
    }
    for each in people.appearances(path):
        if each.person in seen:
            seen[each.person]["spans"].append([each.start, each.end])
    return as_json(list(seen.values()))


@router.get("/reuse")
def reuse(here: Here, file: str) -> Response:
    files = here.library.files_by_path()
    found = here.library.reuse(file)
    return as_json([vars(each) | {"other": described(files[each.other_path])} for each in found])


@router.post("/indexing/start", status_code=204)
def start(here: Here, starting: Starting) -> None:
    here.indexing.start(starting.add)


@router.post("/indexing/stop", status_code=204)
def stop(here: Here) -> None:
    here.indexing.stop()


def _is_offline(path: os.PathLike[str]) -> bool:
    # Unlike pathlib, os.path does not raise on a folder that is forbidden.
    return not os.path.isfile(path)  # noqa: PTH113
