"""Writing sheets of pictures."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
from PIL import Image, PngImagePlugin

from shotseek.common.arrays import Picture
from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.drawing.contact_sheets import cast_sheet, hit_sheet
from shotseek.drawing.timelines import cast_timeline
from shotseek.index import Index
from shotseek.outputs import check_output
from shotseek.paths import AnyPath
from shotseek.people import People
from shotseek.records import Person
from shotseek.search.results import Hit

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
    output = sheet_output(index.folder, out, overwrite)
    _save(hit_sheet(index.snapshot(), hits), output)


def write_cast_sheet(people: People, cast: Sequence[Person], out: AnyPath, *, overwrite: bool = False) -> None:
    """A row for each person in `cast`: their best face, then others from across the collection.

    `out` and `overwrite` are as for `write_hit_sheet`.
    """
    output = sheet_output(people.index_folder, out, overwrite)
    _save(cast_sheet(people, cast), output)


def write_cast_timeline(
    index: Index,
    cast: Sequence[Person],
    out: AnyPath,
    *,
    within: AnyPath | Iterable[AnyPath] = (),
    overwrite: bool = False,
) -> None:
    """When each person in `cast` is on screen in the videos `within` some files or folders, or in all."""
    output = sheet_output(index.folder, out, overwrite)
    _save(cast_timeline(index.people, cast, index.people.appearances(within), index.files(within)), output)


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
