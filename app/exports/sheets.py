"""Hits and people as sheets of pictures."""

import io
from collections.abc import Iterable, Sequence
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

TILE, GAP, LINE, COLUMNS = (320, 200), 8, 20, 5
FACE, FACES_A_ROW, NAME_WIDTH = 112, 10, 220
MOST_ON_A_SHEET = 500
PAPER, INK, FAINT, SURE, UNSURE = (28, 24, 22), (240, 240, 240), (170, 170, 170), (110, 220, 80), (40, 180, 255)


SIGNATURE = "Shotseek contact sheet"
"""Written into each sheet as a comment, which tells it from a photograph when it is to be replaced."""
SHEET = OutputKind("a sheet", lambda path: SIGNATURE.encode() in opening_of(path, 256))


def sheet_output(index_folder: Path, out: AnyPath, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Output:
    """Where a sheet is to go. What may not be replaced, such as one of the `inputs`, is refused here."""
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
    width, height = TILE
    across, down = width + GAP, height + 2 * LINE + 2 * GAP
    sheet = _paper(min(len(hits), COLUMNS) * across, -(-len(hits) // COLUMNS) * down)
    for place, hit in enumerate(hits):
        file, thumbnail = index.file_of(hit.shot), decode_jpeg(index.thumbnail(hit.shot, hit.time))
        scale = min(width / file.width, height / file.height)
        size = max(1, round(file.width * scale)), max(1, round(file.height * scale))
        tile = cv2.resize(thumbnail, size, interpolation=cv2.INTER_AREA)
        if hit.box:
            cv2.rectangle(tile, [round(side) for side in hit.box.scaled(scale)], SURE if hit.confident else UNSURE, 2)
        left, top = GAP + place % COLUMNS * across, GAP + place // COLUMNS * down
        _paste(sheet, tile, left + (width - size[0]) // 2, top + (height - size[1]) // 2)
        where = hit.path.name if file.still else f"{hit.timecode or clock(hit.time)}  {hit.path.name}"
        _caption(sheet[top + height :, left : left + width], f"{hit.rank}.  {hit.score:.3f}  {hit.shot}", where)
    _save(sheet, output)


def write_cast_sheet(people: People, cast: Sequence[Person], out: AnyPath, *, overwrite: bool = False) -> None:
    """A row for each person: their best face, then others from across the collection. `out` is as for hits."""
    _check_count(len(cast))
    output = sheet_output(people.index_folder, out, overwrite)
    sheet = _paper(NAME_WIDTH + FACES_A_ROW * (FACE + GAP), len(cast) * (FACE + GAP))
    for row, person in enumerate(cast):
        others = [track.track for track in people.tracks(person.person) if track.track != person.portrait]
        top, spread = GAP + row * (FACE + GAP), others[:: -(-len(others) // (FACES_A_ROW - 1)) or 1]
        _caption(sheet[top + LINE :, GAP:NAME_WIDTH], person.person, f"{clock(person.seconds)}, shots: {person.shots}")
        for column, track in enumerate([person.portrait, *spread]):
            _paste(sheet, decode_jpeg(people.face(track)), GAP + NAME_WIDTH + column * (FACE + GAP), top)
    _save(sheet, output)


def _check_count(count: int) -> None:
    if count > MOST_ON_A_SHEET:
        raise ShotseekError(f"a sheet holds {MOST_ON_A_SHEET} at most: ask for fewer with --top")


def _paper(width: int, height: int) -> Picture:
    return np.full((height + GAP, width + GAP, 3), PAPER, np.uint8)


def _paste(sheet: Picture, picture: Picture, left: int, top: int) -> None:
    sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture


def _caption(area: Picture, first: str, second: str) -> None:
    for line, (text, colour) in enumerate([(first, INK), (second, FAINT)], 1):
        cv2.putText(area, text.encode(errors="replace").decode(), (0, line * LINE), colour, cv2.FontFace("sans"), 15)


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
