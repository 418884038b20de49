"""`shotseek people`: the cast of an index."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotseek.cli.options import (
    DEFAULT_INDEX,
    AsCsv,
    AsJson,
    IndexFolder,
    ModelFolder,
    Overwrite,
    Within,
    check_one_format,
)
from shotseek.cli.output import print_csv, print_json, print_table, span, tell
from shotseek.common.clock import clock

if TYPE_CHECKING:
    from shotseek.indexer.storage.journal import Edit
    from shotseek.people import People
    from shotseek.records import Appearance, Person

app = typer.Typer(
    help="List, name and correct people. PERSON is a name, or the id of any of their tracks.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Someone = Annotated[str, typer.Argument(metavar="PERSON")]
SHEET_PEOPLE = 30
"""How many people a sheet shows when --top is not given."""
LISTED_APPEARANCES = 4
"""Of each person, in the table. CSV and JSON have them all."""


def _people(index: Path) -> "People":
    from shotseek import Index

    return Index(index).people


@app.command("list")
def ranked(
    within: Within = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N (30 in a picture).")] = None,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw their faces as a JPEG or PNG.")] = None,
    timeline: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw when each is on screen.")] = None,
    overwrite: Overwrite = False,
    index: IndexFolder = DEFAULT_INDEX,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    models: ModelFolder = None,
) -> None:
    """List people by screen time. Those seen once and briefly, or never clearly, come last."""
    check_one_format(as_json, as_csv)
    from shotseek import Index, exports

    opened = Index(index)
    for picture in filter(None, (sheet, timeline)):
        exports.sheet_output(index, picture, overwrite)
    cast = opened.people.ranked(top, within or ())
    appearances: dict[str, list[Appearance]] = defaultdict(list)
    for appearance in opened.people.appearances(within or ()) if within or as_csv else ():
        appearances[appearance.person].append(appearance)
    if as_json:
        print_json(
            vars(each) | ({"appearances": list(map(vars, appearances[each.person]))} if within else {}) for each in cast
        )
    elif as_csv:
        header = ("person", "name", "seconds", "shots", "minor", "appearances", "times")
        rows = (
            (
                *(getattr(each, name) for name in header[:5]),
                len(appearances[each.person]),
                _times(appearances[each.person]),
            )
            for each in cast
        )
        print_csv(exports.table_csv(header, rows))
    else:
        _print_cast(cast, appearances)
    if not cast:
        tell("No face was found there." if within else "The index holds no faces.")
        return
    if sheet:
        exports.write_cast_sheet(opened.people, cast[: top or SHEET_PEOPLE], sheet, overwrite=overwrite)
    if timeline:
        exports.write_cast_timeline(
            opened, cast[: top or SHEET_PEOPLE], timeline, within=within or (), overwrite=overwrite
        )


def _print_cast(cast: Sequence["Person"], appearances: Mapping[str, Sequence["Appearance"]]) -> None:
    header = ["person", "screen time", "shots", "tracks", ""]
    rows = [[each.person, clock(each.seconds), each.shots, each.tracks, "minor" * each.minor] for each in cast]
    if appearances:
        header += ["appearances", "times"]
        for row, person in zip(rows, cast, strict=True):
            own = appearances[person.person]
            row += [len(own), _times(own[:LISTED_APPEARANCES]) + " …" * (len(own) > LISTED_APPEARANCES)]
    print_table(header, rows)


def _times(appearances: Sequence["Appearance"]) -> str:
    """As in "a.mp4 0:01.0-0:04.2, 0:09.0-0:11.0; b.jpg"."""
    by_file = groupby(appearances, lambda each: each.path)
    return "; ".join(
        f"{path.name} {', '.join(span(each.start, each.end) for each in own)}".strip() for path, own in by_file
    )


@app.command()
def tracks(
    person: Annotated[str | None, typer.Argument(metavar="PERSON")] = None,
    index: IndexFolder = DEFAULT_INDEX,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """List everyone's face tracks, or one person's."""
    found = _people(index).tracks(person)
    if as_json:
        print_json(map(vars, found))
    else:
        rows = (
            (each.track, each.person, clock(each.start), clock(each.end), ",".join(map(str, each.box)), each.path)
            for each in found
        )
        print_table(("track", "person", "start", "end", "box", "file"), rows)


@app.command()
def name(
    person: Someone,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    merge: Annotated[bool, typer.Option("--merge", help="If someone has that name, make the two one person.")] = False,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Name a person."""
    _report(_people(index).name(person, name, merge=merge))


@app.command()
def unname(person: Someone, index: IndexFolder = DEFAULT_INDEX, models: ModelFolder = None) -> None:
    """Clear a person's name."""
    _report(_people(index).unname(person))


@app.command()
def hide(
    person: Someone,
    show: Annotated[bool, typer.Option("--show", help="Bring them back.")] = False,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Leave what is no face out of the cast and of searches for faces."""
    _report(_people(index).hide(person, hidden=not show))


@app.command()
def merge(
    people: Annotated[list[str], typer.Argument(metavar="PERSON")],
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Merge several people into one. The first name among them is kept."""
    if len(people) < 2:
        raise typer.BadParameter("give two people or more")
    cast = _people(index)
    if shots := cast.together(*people):
        tell(f"They are on screen together, as in {shots[0]}, so they may well be different people.")
    _report(cast.merge(*people))


@app.command()
def split(
    tracks: Annotated[list[str], typer.Argument(metavar="TRACK")],
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Move tracks out of their person and into one new person, for whom any of them then stands."""
    _report(_people(index).split(*tracks))


@app.command()
def undo(index: IndexFolder = DEFAULT_INDEX, models: ModelFolder = None) -> None:
    """Take back the last edit of people. Run it again for the one before."""
    tell(f"Undone: {_people(index).undo().what}.")


def _report(edit: "Edit") -> None:
    tell(f"{edit.what[0].upper()}{edit.what[1:]}. `shotseek people undo` takes that back.")


@app.command()
def cluster(
    method: Annotated[
        str, typer.Option(metavar="NAME", help="c1c, finch, threshold, mutual-information or sift.")
    ] = "c1c",
    people: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The number of people, for methods that need it.")
    ] = None,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Cluster all tracks again. Names and corrections are kept."""
    cast = _people(index)
    cast.cluster(method, people)
    tell(f"{method} found {len(cast.ranked()):,} people.")


@app.command()
def score(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="Labelled boxes, or a person for each still.")],
    index: IndexFolder = DEFAULT_INDEX,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Score the people found against labelled faces."""
    scores = _people(index).score(labels)
    if as_json:
        print_json([scores])
    else:
        print_table((), ((name, round(value, 4)) for name, value in vars(scores).items()))
