"""`shotseek find` and `search`."""

import logging
import math
from collections.abc import Sequence
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotseek.cli.options import (
    DEFAULT_INDEX,
    AsCsv,
    AsJson,
    Device,
    DeviceName,
    IndexFolder,
    ModelFolder,
    Overwrite,
    Places,
    Within,
    check_one_format,
)
from shotseek.cli.output import counted, near_path, print_csv, print_json, print_table, span, tell
from shotseek.cli.progress import progress_bar
from shotseek.common.clock import clock
from shotseek.common.notices import LOGGER

if TYPE_CHECKING:
    from shotseek import Example, Hit


class TypeName(StrEnum):
    person = "person"
    character = "character"
    object = "object"
    location = "location"
    action = "action"


SystemName = Annotated[str, typer.Option("--system", metavar="NAME", help="default, nii1, nii1-l2 or nii2.")]
Channels = Annotated[
    str, typer.Option(metavar="A,B", show_default=False, help="Use only these channels; `info` lists them.")
]
NoExpand = Annotated[bool, typer.Option("--no-expand", help="Turn off query expansion from the top hits.")]
Repeated = list[str] | None
"""The values of an argument or option that may be given several times."""
NO_REGION = "-"
"""Stands in for the --box, --mask or --polygon of an image that has none."""


def find(
    images: Annotated[
        Repeated, typer.Argument(metavar="IMAGE", help="Pictures, VIDEO@SECONDS or VIDEO@START-END.")
    ] = None,
    box: Annotated[Repeated, typer.Option(metavar="X,Y,W,H", help="The target in each IMAGE; - for none.")] = None,
    mask: Annotated[Repeated, typer.Option(metavar="FILE", help="The target as a mask: white on black.")] = None,
    polygon: Annotated[Repeated, typer.Option(metavar="X,Y,X,Y...", help="The target as a polygon's vertices.")] = None,
    type: Annotated[
        TypeName | None,
        typer.Option(case_sensitive=False, help="The kind of target. Default: inferred from the examples."),
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Someone from `people list`.")] = None,
    describe: Annotated[
        str, typer.Option(metavar="WORDS", show_default=False, help="What the shot must look like, in English.")
    ] = "",
    at: Annotated[Repeated, typer.Option(metavar="IMAGE", help="A place that the shot must also show.")] = None,
    along: Annotated[
        Repeated, typer.Option("--with", metavar="IMAGE", help="An object that the shot must also show.")
    ] = None,
    text: Annotated[
        str, typer.Option(metavar="WORDS", show_default=False, help="Words that are said, or in the file's name.")
    ] = "",
    right: Annotated[Repeated, typer.Option(metavar="SHOT", help="A shot that shows the target.")] = None,
    wrong: Annotated[Repeated, typer.Option(metavar="SHOT", help="A shot that does not show the target.")] = None,
    within: Within = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many hits.")] = 20,
    confident: Annotated[bool, typer.Option("--confident", help="Keep only the confident hits.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show each channel's part of the score.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the hits as a JPEG or PNG.")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an edit list: .otio, .edl or .xml.")
    ] = None,
    clips: Annotated[Path | None, typer.Option(metavar="DIR", help="Cut each hit into a file there.")] = None,
    handles: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="Add so much at both ends of each.")] = 0,
    overwrite: Overwrite = False,
    system: SystemName = "default",
    channels: Channels = "",
    no_expand: NoExpand = False,
    index: IndexFolder = DEFAULT_INDEX,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """Find the shots that show a person, character, object, place or action, or that fit a description."""
    if not (images or person or at or along or describe.strip() or text.strip()):
        raise typer.BadParameter("give a picture, --person, --describe or --text")
    if handles and not (export or clips):
        raise typer.BadParameter("--handles goes with --export or --clips")
    check_one_format(as_json, as_csv)
    from shotseek import Index, Target, TopicType, exports

    LOGGER.setLevel(logging.INFO)
    main_examples = _examples(images or [], box, mask, polygon)
    others = {TopicType.LOCATION: _examples(at or []), TopicType.OBJECT: _examples(along or [])}
    opened = Index(index, models=models, device=device)
    inputs = [file for example in chain(main_examples, *others.values()) for file in example.files]
    if sheet:
        exports.sheet_output(opened.folder, sheet, overwrite, inputs)
    if export:
        exports.edit_list_output(opened.folder, export, overwrite, inputs)
    hits = opened.find(
        *main_examples,
        *(Target(tuple(examples), kind) for kind, examples in others.items() if examples),
        type=type,
        person=person,
        describe=describe,
        text=text,
        within=within or (),
        top=top,
        confident=confident,
        system=system,
        channels=_split_items([channels]),
        expand=not no_expand,
        right=_split_items(right or []),
        wrong=_split_items(wrong or []),
    )
    if as_json:
        print_json(hit.as_dict() for hit in hits)
    elif as_csv:
        print_csv(exports.hits_csv(hits))
    else:
        _print_hits(hits, explain)
    if hits.ruled_out and not any(hit.confident for hit in hits):
        tell(f"No hit is confident, but --text or --in rules out {counted(hits.ruled_out, 'shot')} that would be.")
    elif not hits and not confident:
        tell("Nothing matches.")
    elif not any(hit.confident for hit in hits) and (confident or system == "default"):
        tell("No hit is confident: the target may not be in this index.")
    if sheet and hits:
        exports.write_hit_sheet(opened, hits, sheet, overwrite=overwrite)
    if export and hits:
        exports.write_edit_list(opened, hits, export, handles=handles, overwrite=overwrite)
        tell(f"Wrote {export}.")
    if clips and hits:
        with progress_bar("Cutting") as advance:
            files = exports.write_clips(opened, hits, clips, handles=handles, overwrite=overwrite, progress=advance)
        tell(f"Wrote {counted(len(files), 'clip')} to {clips}.")


def search(
    topics: Annotated[Path, typer.Argument(metavar="TOPICS", help="TRECVID XML, or TOML.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run to write: TREC text, or NIST's XML if .xml.")],
    places: Places = None,
    feedback: Annotated[Path | None, typer.Option(metavar="QRELS", help="Shots judged so far, to learn from.")] = None,
    overwrite: Overwrite = False,
    within: Within = None,
    system: SystemName = "default",
    channels: Channels = "",
    no_expand: NoExpand = False,
    index: IndexFolder = DEFAULT_INDEX,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """Run a file of topics, and write the run."""
    from shotseek import Index

    run = Index(index, models=models, device=device).search(
        topics,
        out,
        places=places,
        within=within or (),
        system=system,
        channels=_split_items([channels]),
        expand=not no_expand,
        feedback=feedback,
        overwrite=overwrite,
    )
    for number, reason in run.refused.items():
        tell(f"Topic {number} was not run: {reason}")
    if run.hits:
        mean_seconds = sum(run.seconds.values()) / len(run.hits)
        tell(f"Wrote {out}: {counted(len(run.hits), 'topic')}, {mean_seconds:.3f} s each.")
    raise typer.Exit(1 if run.refused else 0)


def _examples(
    images: list[str], boxes: Repeated = None, masks: Repeated = None, polygons: Repeated = None
) -> list["Example"]:
    """Pair each image with the --box, --mask or --polygon at the same position."""
    columns = [given or [NO_REGION] * len(images) for given in (boxes, masks, polygons)]
    if any(len(column) != len(images) for column in columns):
        raise typer.BadParameter(
            f"give --box, --mask or --polygon once for each IMAGE, with {NO_REGION} for an image that has none"
        )
    return [_example(image, box, mask, polygon) for image, box, mask, polygon in zip(images, *columns, strict=True)]


def _example(image: str, box: str, mask: str, polygon: str) -> "Example":
    from shotseek import Example

    if sum(region != NO_REGION for region in (box, mask, polygon)) > 1:
        raise typer.BadParameter(f"give {image} only one of --box, --mask and --polygon")
    sides = _numbers(box)
    if box != NO_REGION and len(sides) != 4:
        raise typer.BadParameter(f"--box needs four numbers, X,Y,W,H, not {box!r}")
    coordinates = _numbers(polygon)
    if polygon != NO_REGION and (len(coordinates) < 6 or len(coordinates) % 2):
        raise typer.BadParameter(f"--polygon needs three or more X,Y pairs, not {polygon!r}")
    vertices = tuple(zip(coordinates[::2], coordinates[1::2], strict=True))
    return Example(image, mask=None if mask == NO_REGION else mask, box=sides or None, polygon=vertices or None)


def _numbers(text: str) -> list[float]:
    """The numbers in a list such as "1,2,3", or none if any item is not a finite number."""
    try:
        numbers = [float(number) for number in _split_items([text])]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _split_items(values: Sequence[str]) -> list[str]:
    """The items of all the values, which commas, semicolons or spaces separate."""
    return " ".join(values).replace(",", " ").replace(";", " ").split()


def _print_hits(hits: Sequence["Hit"], explain: bool) -> None:
    """Print a table without the columns that are empty."""
    columns = {
        "rank": [str(hit.rank) for hit in hits],
        "shot": [hit.shot for hit in hits],
        "score": [f"{hit.score:.3f}" for hit in hits],
        "probability": ["" if hit.probability is None else f"{hit.probability:.2f}" for hit in hits],
        "confident": ["yes" if hit.confident else "no" for hit in hits],
        "span": [span(hit.start, hit.end) for hit in hits],
        "on screen": [span(hit.in_, hit.out) for hit in hits],
        "match": [clock(hit.time) if hit.end else "" for hit in hits],
        "timecode": [hit.timecode or "" for hit in hits],
        "box": [",".join(map(str, hit.box or ())) for hit in hits],
        "channels": [_channel_shares(hit) if explain else "" for hit in hits],
        "file": [str(near_path(hit.path)) for hit in hits],
        "speech": [_speech(hit) for hit in hits],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    print_table(list(filled), zip(*filled.values(), strict=True))


def _speech(hit: "Hit") -> str:
    said = "".join(f"[{piece}]" if marked else piece for piece, marked in hit.speech)
    return f"{said} (machine-made)" if hit.transcribed else said


def _channel_shares(hit: "Hit") -> str:
    return " ".join(f"{name}={share:.3f}" for name, share in hit.channels.items())
