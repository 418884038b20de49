"""`shotseek people`: the cast of an index."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, AsJson, IndexFolder, ModelFolder, Overwrite
from shotseek.cli.output import print_json, print_table, tell
from shotseek.common.clock import clock

if TYPE_CHECKING:
    from shotseek.people import People

app = typer.Typer(
    help="List, name and correct people. PERSON is a name, or the id of any of their tracks.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
SHEET_PEOPLE = 30
"""How many people a sheet shows when --top is not given."""


def _people(index: Path) -> "People":
    from shotseek import Index

    return Index(index).people


@app.command("list")
def ranked(
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N (30 on a sheet).")] = None,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw their faces as a JPEG or PNG.")] = None,
    overwrite: Overwrite = False,
    index: IndexFolder = DEFAULT_INDEX,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """List people by screen time. Those seen once and briefly, or never clearly, come last."""
    from shotseek.exports import sheet_output, write_cast_sheet

    people = _people(index)
    if sheet:
        sheet_output(index, sheet, overwrite)
    cast = people.ranked(top)
    if as_json:
        print_json(cast)
    else:
        rows = ((each.person, clock(each.seconds), each.shots, each.tracks, "minor" * each.minor) for each in cast)
        print_table(("person", "screen time", "shots", "tracks", ""), rows)
    if not cast:
        tell("The index holds no faces.")
    elif sheet:
        write_cast_sheet(people, cast[: top or SHEET_PEOPLE], sheet, overwrite=overwrite)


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
    person: Annotated[str, typer.Argument(metavar="PERSON")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Name a person. If someone else already has that name, the two are merged."""
    people = _people(index)
    people.name(person, name)
    tell(f"{name} has {len(people.tracks(name))} tracks.")


@app.command()
def merge(
    people: Annotated[list[str], typer.Argument(metavar="PERSON")],
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Merge several people into one. The first name among them is kept."""
    if len(people) < 2:
        raise typer.BadParameter("give two people or more")
    _people(index).merge(*people)
    tell("Merged.")


@app.command()
def split(
    tracks: Annotated[list[str], typer.Argument(metavar="TRACK")],
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Move tracks out of their person and into one new person."""
    _people(index).split(*tracks)
    tell(f"Split off as {tracks[0]}.")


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
