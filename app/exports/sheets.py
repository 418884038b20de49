"""Hits and people as sheets of pictures."""

import io
from collections.abc import Iterable, Sequence
from math import ceil
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from shotseek.common.arrays import Picture
from shotseek.common.clock import clock
from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.features.pictures import decode_jpeg
from shotseek.index import Index
from shotseek.outputs import check_output
from shotseek.paths import AnyPath
from shotseek.people import People
from shotseek.records import Person
from shotseek.search.results import Hit

TILE_WIDTH = 320
"""The width of the space for one hit's thumbnail. All sizes here are in pixels."""
TILE_HEIGHT = 200
"""The height of that space, without the caption."""
GAP = 8
"""The space between pictures, and around the sheet."""
LINE_HEIGHT = 20
"""The height of each of a caption's two lines."""
HITS_PER_ROW = 5
"""The number of columns on a sheet of hits."""
FACE_SIDE = 112
"""The side of the face crops that the index stores."""
FACES_PER_ROW = 10
"""The most faces shown of one person, the portrait included."""
NAME_WIDTH = 220
"""The width of the caption to the left of a person's faces."""
MAX_ENTRIES = 500
"""The most hits or people on one sheet, which bounds the picture's size."""

BACKGROUND_COLOUR = (28, 24, 22)
"""Near black. All colours here are BGR."""
TITLE_COLOUR = (240, 240, 240)
"""White, for a caption's first line."""
DETAIL_COLOUR = (170, 170, 170)
"""Grey, for its second line."""
CONFIDENT_COLOUR = (110, 220, 80)
"""Green, for the box of a confident match."""
UNCERTAIN_COLOUR = (40, 180, 255)
"""Amber, for the box of any other match."""

SIGNATURE = "Shotseek contact sheet"
"""Written into each sheet as a comment, which tells it from a photograph when it is to be replaced."""
SHEET = OutputKind("a sheet", lambda path: SIGNATURE.encode() in opening_of(path, 256))


def sheet_output(index_folder: Path, out: AnyPath, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Output:
    """Check that a sheet may be written to `out`. The index's own files and the `inputs` are never replaced."""
    output = Output(Path(out), SHEET, overwrite)
    check_output(output, index_folder, inputs)
    if not output.is_stream and output.path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise ShotseekError(f"{out} cannot be a sheet: end its name in .jpg or .png")
    return output


def write_hit_sheet(index: Index, hits: Sequence[Hit], out: AnyPath, *, overwrite: bool = False) -> None:
    """A contact sheet, with each match outlined: green if it is confident, else amber.

    `out` may be an earlier sheet. Any other file is replaced only with `overwrite`, and indexed media never.
    """
    _check_count(len(hits))
    output = sheet_output(index.folder, out, overwrite)
    cell_width = TILE_WIDTH + GAP
    cell_height = TILE_HEIGHT + 2 * LINE_HEIGHT + 2 * GAP
    columns = min(len(hits), HITS_PER_ROW)
    rows = ceil(len(hits) / HITS_PER_ROW)
    sheet = _blank_sheet(columns * cell_width, rows * cell_height)
    for position, hit in enumerate(hits):
        file = index.file_of(hit.shot)
        thumbnail = decode_jpeg(index.thumbnail(hit.shot, hit.time))
        scale = min(TILE_WIDTH / file.width, TILE_HEIGHT / file.height)
        width = max(1, round(file.width * scale))
        height = max(1, round(file.height * scale))
        tile = cv2.resize(thumbnail, (width, height), interpolation=cv2.INTER_AREA)
        colour = CONFIDENT_COLOUR if hit.confident else UNCERTAIN_COLOUR
        for box in hit.boxes or filter(None, [hit.box]):
            cv2.rectangle(tile, [round(side) for side in box.scaled(scale)], colour, 2)

        row, column = divmod(position, HITS_PER_ROW)
        left = GAP + column * cell_width
        top = GAP + row * cell_height
        _paste(sheet, tile, left + (TILE_WIDTH - width) // 2, top + (TILE_HEIGHT - height) // 2)
        title = f"{hit.rank}.  {hit.score:.3f}  {hit.shot}"
        where = hit.path.name if file.still else f"{hit.timecode or clock(hit.time)}  {hit.path.name}"
        _caption(sheet[top + TILE_HEIGHT :, left : left + TILE_WIDTH], title, where)
    _save(sheet, output)


def write_cast_sheet(people: People, cast: Sequence[Person], out: AnyPath, *, overwrite: bool = False) -> None:
    """A row for each person in `cast`: their best face, then others from across the collection.

    `out` and `overwrite` are as for `write_hit_sheet`.
    """
    _check_count(len(cast))
    output = sheet_output(people.index_folder, out, overwrite)
    cell_side = FACE_SIDE + GAP
    sheet = _blank_sheet(NAME_WIDTH + FACES_PER_ROW * cell_side, len(cast) * cell_side)
    for row, person in enumerate(cast):
        others = [track.track for track in people.tracks(person.person) if track.track != person.portrait]
        stride = max(1, ceil(len(others) / (FACES_PER_ROW - 1)))
        top = GAP + row * cell_side
        screen_time = f"{clock(person.seconds)}, shots: {person.shots}"
        _caption(sheet[top + LINE_HEIGHT :, GAP:NAME_WIDTH], person.person, screen_time)
        for column, track in enumerate([person.portrait, *others[::stride]]):
            _paste(sheet, decode_jpeg(people.face(track)), GAP + NAME_WIDTH + column * cell_side, top)
    _save(sheet, output)


def _check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise ShotseekError(f"a sheet holds {MAX_ENTRIES} at most: ask for fewer with --top")


def _blank_sheet(width: int, height: int) -> Picture:
    return np.full((height + GAP, width + GAP, 3), BACKGROUND_COLOUR, np.uint8)


def _paste(sheet: Picture, picture: Picture, left: int, top: int) -> None:
    sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture


def _caption(area: Picture, title: str, detail: str) -> None:
    for line, (text, colour) in enumerate([(title, TITLE_COLOUR), (detail, DETAIL_COLOUR)], 1):
        # A file name may hold bytes that are not Unicode, which OpenCV cannot take.
        drawable = text.encode(errors="replace").decode()
        cv2.putText(area, drawable, (0, line * LINE_HEIGHT), colour, cv2.FontFace("sans"), 15)


def _save(sheet: Picture, output: Output) -> None:
    image = Image.fromarray(cv2.cvtColor(sheet, cv2.COLOR_BGR2RGB))
    content = io.BytesIO()
    if output.path.suffix.lower() == ".png":
        comment = PngImagePlugin.PngInfo()
        comment.add_text("Comment", SIGNATURE)
        image.save(content, "PNG", pnginfo=comment, compress_level=1)
    else:
        image.save(content, "JPEG", comment=SIGNATURE, quality=95)
    output.write(content.getvalue())
