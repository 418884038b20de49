"""`shotseek shots`, `transcript` and `info`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, AsJson, IndexFolder, ModelFolder, Overwrite
from shotseek.cli.output import counted, print_json, print_table, tell
from shotseek.common.clock import clock
from shotseek.common.text import tally

if TYPE_CHECKING:
    from shotseek.records import ExtractorInfo


def shots(index: IndexFolder = DEFAULT_INDEX, as_json: AsJson = False, models: ModelFolder = None) -> None:
    """List the shots."""
    from shotseek import Index

    found = Index(index).shots()
    if as_json:
        print_json(map(vars, found))
    else:
        rows = ((shot.shot, clock(shot.start), clock(shot.end), shot.path) for shot in found)
        print_table(("shot", "start", "end", "file"), rows)


def transcript(
    video: Annotated[Path, typer.Argument(metavar="PATH", help="An indexed video.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as .srt or .vtt.")] = None,
    overwrite: Overwrite = False,
    index: IndexFolder = DEFAULT_INDEX,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Show what is said in a video, or write it as subtitles."""
    from shotseek import Index

    said = Index(index).transcript(video, out, overwrite=overwrite)
    if as_json:
        print_json(vars(line) | {"machine_made": said.machine_made} for line in said.lines)
    elif out is None:
        print_table((), ((clock(line.start), line.text) for line in said.lines))
    tell(f"{f'Wrote {out}: ' if out else ''}{counted(len(said.lines), 'line')}, {said.origin}.")


def info(index: IndexFolder = DEFAULT_INDEX, as_json: AsJson = False, models: ModelFolder = None) -> None:
    """Show what the index holds, how it was made and what was left out."""
    from shotseek import Index

    facts = Index(index).info()
    if as_json:
        print_json([facts])
        return
    out_of_date = set(facts.out_of_date)
    rows = [
        ("index", f"{index} (format {facts.format}, {facts.bytes / 1e6:,.1f} MB)"),
        ("videos", f"{facts.videos:,} ({clock(facts.seconds)})"),
        *((name, f"{getattr(facts, name):,}") for name in ("stills", "shots", "keyframes", "tracks")),
        ("settings", ", ".join(f"{name}={value}" for name, value in facts.settings.items() if value is not None)),
        *(("extractor", _described(name, extractor)) for name, extractor in facts.extractors.items()),
        ("channels", ", ".join(facts.channels)),
        ("models", ", ".join(facts.models) or "none"),
        *([("notice", facts.notice)] if facts.notice else []),
        *(("partial", f"{path} is {damage}") for path, damage in facts.damaged.items()),
        *(("out of date" if path in out_of_date else "skipped", reason) for path, reason in facts.skipped.items()),
        *(("offline", f"{name}, since other footage is at {path}") for name, path in facts.displaced.items()),
        *(("subtitles", notice) for notice in facts.subtitle_notices),
        *([("left out", tally(facts.left_out))] if facts.left_out else []),
    ]
    print_table((), rows)


def _described(name: str, extractor: "ExtractorInfo") -> str:
    facts = f"{name}: {extractor.files:,} of {extractor.of_files:,} files, {extractor.bytes / 1e6:,.1f} MB"
    return f"{facts}; not used, since {extractor.problem}" if extractor.problem else facts
