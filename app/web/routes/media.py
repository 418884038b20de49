"""Pictures and video. Only what the index holds is served, and only by its id."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from shotseek import Box, ShotseekError
from shotseek.media import clip_span, example_jpeg, plays_in_browser, target_jpeg, write_clip
from shotseek.records import File
from shotseek.web.context import Context, Here, as_json, described
from shotseek.web.queries import picture_of
from shotseek.web.specs import Number, Source

PICTURE_SIDE = 1600
"""The longer side, in pixels, at which the page shows an example."""
EXAMPLE_SIDE = 200
"""The same for its target alone."""
CACHE_HEADERS = {"Cache-Control": "private, max-age=3600"}
"""Browsers may cache pictures, because the page puts the index's revision in each URL."""

router = APIRouter()


class MarkedSource(Source):
    """Without a width and a height, the whole picture is meant."""

    x: Number = 0
    y: Number = 0
    w: Number = 0
    h: Number = 0


@router.get("/media/thumbnail")
def thumbnail(here: Here, shot: str, time: Number = 0) -> Response:
    return _jpeg(here.library.index.thumbnail(shot, time))


@router.get("/media/poster")
def poster(here: Here, file: str) -> Response:
    return _jpeg(here.library.poster(file))


@router.get("/media/face")
def face(here: Here, track: str) -> Response:
    return _jpeg(here.library.index.people.face(track))


@router.get("/media/picture")
def picture(here: Here, source: Annotated[Source, Query()]) -> Response:
    return _jpeg(example_jpeg(picture_of(source, here), PICTURE_SIDE))


@router.get("/media/example")
def example(here: Here, marked: Annotated[MarkedSource, Query()]) -> Response:
    box = Box(marked.x, marked.y, marked.w, marked.h) if marked.w else None
    return _jpeg(target_jpeg(replace(picture_of(marked, here), box=box), EXAMPLE_SIDE))


@router.get("/api/playback")
def playback(here: Here, shot: str = "", file: str = "", time: Number = 0) -> Response:
    """How to play this moment of a shot or a file: from the file if `direct`, or else from the clip of `span`."""
    found = here.library.index.shot(shot) if shot else here.library.shot_at(file, time)
    video = here.library.index.file_of(found.shot)
    is_direct = _plays_directly(video.path, _file_version(here, video))
    return as_json({"file": described(video), "direct": is_direct, "shot": found.shot, "span": clip_span(found, time)})


@router.get("/media/video")
def video(here: Here, file: str) -> Response:
    found = here.library.file(file)
    if not _plays_directly(found.path, _file_version(here, found)):
        raise ShotseekError(f"browsers cannot play {found.path.name} as it is: ask for a clip")
    media_type = "video/webm" if found.path.suffix.lower() == ".webm" else "video/mp4"
    return FileResponse(found.path, media_type=media_type)


@router.get("/media/clip")
def clip(here: Here, shot: str, time: Number = 0) -> Response:
    file = here.library.index.file_of(shot)
    if file.still:
        raise ShotseekError(f"{file.path.name} is a picture, and has no clip")
    span = clip_span(here.library.index.shot(shot), time)
    key = repr((file.id, _file_version(here, file), span)).encode()
    path = here.clips.keep(key, lambda out: write_clip(file.path, *span, out))
    return FileResponse(path, media_type="video/mp4")


def _jpeg(content: bytes) -> Response:
    return Response(content, headers=CACHE_HEADERS, media_type="image/jpeg")


def _file_version(here: Context, file: File) -> tuple[int, int]:
    """The file's modification time and size. Footage that is offline, or has been replaced, is refused."""
    status = here.library.index.media_of(file.id).stat()
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1024)
def _plays_directly(path: Path, version: tuple[int, int]) -> bool:
    """Cached, since a player sends many range requests. `version` is in the key so that a changed file is rechecked."""
    return plays_in_browser(path)
