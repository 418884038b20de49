"""The bin of selects, and what is exported from it."""

import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from pydantic import Field

from shotseek import ShotseekError
from shotseek.common.notices import collecting_notices
from shotseek.exports import Select, write_clips
from shotseek.exports.edit_lists import edit_list
from shotseek.web.context import Context, Here, as_json, described
from shotseek.web.specs import Number, Strict, Text
from shotseek.web.work.bin import Item

MOST_CLIP_MINUTES = 10
"""In one download. The user waits while they are encoded."""

router = APIRouter(prefix="/api/bin")


class Putting(Strict):
    item: Item
    place: Annotated[int, Field(ge=0, lt=10_000)] | None = None


class Removing(Strict):
    id: Text


class Cutting(Strict):
    handles: Number = 0


class Exporting(Cutting):
    suffix: Literal[".otio", ".edl", ".xml"]


@router.get("")
def items(here: Here) -> Response:
    """A select whose video has left the index has no `file`."""
    listed = [item.model_dump() for item in here.bin.items()]
    for item in listed:
        with suppress(ShotseekError):
            item["file"] = described(here.library.index.file_of(item["shot"]))
    return as_json(listed)


@router.post("/put")
def put(here: Here, putting: Putting) -> Response:
    item = putting.item
    file = here.library.index.file_of(item.shot)
    if not item.start < min(item.end, file.duration):
        raise ShotseekError("a select needs a video, and an out point after its in point")
    here.bin.put(item.model_copy(update={"end": min(item.end, file.duration)}), putting.place)
    return items(here)


@router.post("/remove")
def remove(here: Here, removing: Removing) -> Response:
    here.bin.remove(removing.id)
    return items(here)


@router.post("/export")
def export(here: Here, exporting: Exporting) -> Response:
    with collecting_notices() as notices:
        text = edit_list(here.library.index, _selects(here), exporting.suffix, exporting.handles)
    return as_json({"text": text, "notices": notices})


@router.post("/clips")
def clips(here: Here, cutting: Cutting) -> Response:
    """As a ZIP file."""
    selects = _selects(here)
    if sum(each.out - each.in_ + 2 * cutting.handles for each in selects) > 60 * MOST_CLIP_MINUTES:
        raise ShotseekError(f"the page cuts up to {MOST_CLIP_MINUTES} minutes of clips: export an edit list instead")

    def write(out: Path) -> None:
        with TemporaryDirectory(dir=out.parent) as folder, zipfile.ZipFile(out, "w") as archive:
            for clip in write_clips(here.library.index, selects, folder, handles=cutting.handles):
                archive.write(clip, clip.name)

    key = ascii((selects, cutting.handles, here.library.index.revision().media)).encode()
    return FileResponse(here.exports.keep(key, write), media_type="application/zip")


def _selects(here: Context) -> list[Select]:
    return [Select(item.shot, item.start, item.end) for item in here.bin.items()]
