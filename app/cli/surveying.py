"""`shotseek tag` and `reuse`, which go through a whole index and need no query."""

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
    Within,
    check_one_format,
)
from shotseek.cli.output import counted, near_path, print_csv, print_json, print_table, span, tell
from shotseek.cli.progress import progress_bar
from shotseek.common.clock import clock

if TYPE_CHECKING:
    from shotseek.search.reuse.stretches import Reuse
    from shotseek.search.tagging.tags import Tag


def tag(
    catalogue: Annotated[Path, typer.Argument(metavar="CATALOGUE", help="A picture or sub-folder for each thing.")],
    within: Within = None,
    confident: Annotated[bool, typer.Option("--confident", help="Keep only the confident instances.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Give only each entry's counts and screen time.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    index: IndexFolder = DEFAULT_INDEX,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """List every instance of some known products, logos or people."""
    check_one_format(as_json, as_csv)
    from shotseek import Index, exports

    opened = Index(index, models=models, device=device)
    with progress_bar("Tagging") as advance:
        found = opened.tag(catalogue, within=within or (), confident=confident, progress=advance)
    if as_json:
        print_json(map(vars, found.totals if summary else found.tags))
    elif as_csv:
        print_csv(exports.totals_csv(found.totals) if summary else exports.tags_csv(found.tags))
    else:
        if found.tags and not summary:
            print_table(("shot", "name", "time", "box", "probability", "file"), map(_tag_row, found.tags))
            typer.echo()
        totals = ((each.name, each.instances, each.shots, clock(each.seconds)) for each in found.totals)
        print_table(("name", "instances", "shots", "screen time"), totals)
    for name, reason in found.skipped.items():
        tell(f"The entry {name} was skipped: {reason}")
    raise typer.Exit(1 if found.skipped else 0)


def reuse(
    within: Within = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """List the stretches of footage that occur more than once."""
    check_one_format(as_json, as_csv)
    from shotseek import Index, exports

    found = Index(index).reuse(within or ())
    if as_json:
        print_json(map(vars, found))
    elif as_csv:
        print_csv(exports.reuse_csv(found))
    else:
        print_table(("file", "stretch", "also in", "at"), map(_reuse_row, found))
    tell(f"Found {counted(len(found), 'pair')} of stretches." if found else "No footage occurs more than once.")


def _tag_row(tag: "Tag") -> tuple[object, ...]:
    box = ",".join(map(str, tag.box))
    return tag.shot, tag.name, clock(tag.time), box, f"{tag.probability:.2f}", near_path(tag.path)


def _reuse_row(each: "Reuse") -> tuple[object, ...]:
    other = near_path(each.other_path), span(each.other_start, each.other_end)
    return near_path(each.path), span(each.start, each.end), *other
