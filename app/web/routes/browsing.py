"""What the index holds."""

import os

from fastapi import APIRouter, Response

from shotseek.web.context import Here, as_json, described
from shotseek.web.guard import UPLOAD_MEGABYTES
from shotseek.web.queries import MOST_EXAMPLES, MOST_HITS

router = APIRouter(prefix="/api")


@router.get("/state")
def state(here: Here) -> Response:
    """Cheap enough for the page to ask every few seconds."""
    limits = {"megabytes": UPLOAD_MEGABYTES, "examples": MOST_EXAMPLES, "hits": MOST_HITS}
    saving = {"topics": here.judging.topics, "qrels": here.judging.qrels}
    return as_json({"revision": here.library.index.revision(), "limits": limits, **saving})


@router.get("/library")
def library(here: Here) -> Response:
    # Unlike pathlib, os.path does not raise on a folder that is forbidden.
    files = [{**described(file), "offline": not os.path.isfile(file.path)} for file in here.library.files()]  # noqa: PTH113
    return as_json({"info": here.library.index.info(), "files": files})


@router.get("/shots")
def shots(here: Here, file: str) -> Response:
    spans = [{"shot": shot.shot, "start": shot.start, "end": shot.end} for shot in here.library.shots(file)]
    return as_json({"file": described(here.library.file(file)), "shots": spans})
