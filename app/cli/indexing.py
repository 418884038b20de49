"""`shotseek index`, `remove`, `check` and `models`."""

from pathlib import Path
from typing import Annotated

import typer

from shotseek.cli.options import DEFAULT_INDEX, AsJson, Device, DeviceName, IndexFolder, ModelFolder
from shotseek.cli.output import counted, print_json, print_table, tell
from shotseek.cli.progress import progress_bar
from shotseek.common.text import tally

SpeechModel = Annotated[str | None, typer.Option(metavar="SIZE", help="Whisper's size: tiny, base (default) or small.")]


def index(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Videos, stills and folders. With none, those indexed.")
    ] = None,
    index: IndexFolder = DEFAULT_INDEX,
    add: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Add descriptions, speech or a plug-in.")
    ] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="Delete these extractors' data.")] = None,
    shots: Annotated[Path | None, typer.Option(metavar="FILE|DIR", help="Take the shots from this table.")] = None,
    collection: Annotated[Path | None, typer.Option(metavar="FILE", help="The XML that maps its ids to files.")] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="default, no-face-model, plain (no model) or classic (NII).")
    ] = None,
    resolution: Annotated[
        int | None, typer.Option(metavar="PIXELS", help="Describe video at this longer side (640).")
    ] = None,
    detector: Annotated[
        str | None, typer.Option(metavar="NAME", help="yunet, haar, haar-skin or a trained file.")
    ] = None,
    face_model: Annotated[
        Path | None, typer.Option(metavar="FILE|DIR", help="Your own 112×112 ONNX face model.")
    ] = None,
    selector: Annotated[
        str | None, typer.Option(metavar="NAME", help="How a track's frames are chosen (quality).")
    ] = None,
    faces_per_track: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many are chosen.")] = None,
    speech_model: SpeechModel = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Workers (one a core, if memory allows).")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    device: Device = DeviceName.cpu,
    models: ModelFolder = None,
) -> None:
    """Index new and changed files. Run it again to resume, or to add more."""
    from shotseek import Index, build_index

    with progress_bar("Indexing", "Stopped. Finished work is kept: run the same command to resume.") as advance:
        summary = build_index(
            paths or (),
            index,
            add=add or (),
            drop=drop or (),
            shots=shots,
            collection=collection,
            profile=profile,
            resolution=resolution,
            detector=detector,
            face_model=face_model,
            selector=selector,
            faces_per_track=faces_per_track,
            speech_model=speech_model,
            models=models,
            jobs=jobs,
            scheduler=scheduler,
            device=device,
            progress=advance,
        )
    for path, damage in summary.damaged.items():
        tell(f"Partial: {path} is {damage}. What decodes is indexed.")
    for notice in summary.subtitle_notices:
        tell(f"Subtitles: {notice}")
    out_of_date = set(summary.out_of_date)
    for path, reason in summary.skipped.items():
        tell(f"Out of date, and kept as it was: {reason}" if path in out_of_date else f"Skipped: {reason}")
    info = Index(index).info()
    tell(
        f"Indexed {counted(summary.indexed, 'file')} in {summary.seconds:.1f} s ({summary.unchanged:,} unchanged, "
        f"{len(summary.skipped):,} skipped). {index} holds {counted(info.shots, 'shot')} and "
        f"{counted(info.tracks, 'face track')} in {info.bytes / 1e6:,.1f} MB."
    )
    for name, extractor in info.extractors.items():
        if extractor.files < extractor.of_files:
            tell(f"{name} covers {extractor.files:,} of {extractor.of_files:,} files. Run again with the others there.")
    if summary.left_out:
        tell(f"Left out, as not read: {tally(summary.left_out)}.")
    raise typer.Exit(1 if summary.skipped else 0)


def remove(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Indexed files, or folders of them.")],
    offline: Annotated[bool, typer.Option("--offline", help="Only those that are gone or were displaced.")] = False,
    index: IndexFolder = DEFAULT_INDEX,
    models: ModelFolder = None,
) -> None:
    """Take files' shots, faces and thumbnails out of the index for good."""
    from shotseek import remove_files

    tell(f"Removed {counted(len(remove_files(paths, index, offline=offline)), 'file')} from {index}.")


def check(index: IndexFolder = DEFAULT_INDEX, as_json: AsJson = False, models: ModelFolder = None) -> None:
    """Verify the index's parts, and repair what is derived from them."""
    from shotseek import check_index

    checkup = check_index(index)
    if as_json:
        print_json([checkup])
    for path in checkup.lost:
        tell(f"Damaged: descriptors of {path}. They are out of the search until `shotseek index` makes them again.")
    if checkup.absent:
        tell(f"Not found, but still searchable: {counted(len(checkup.absent), 'file')}, such as {checkup.absent[0]}")
    if checkup.unfinished:
        tell(
            f"Unfinished work is kept for {counted(len(checkup.unfinished), 'file')}, such as {checkup.unfinished[0]}. "
            "`shotseek index` resumes it, and `shotseek remove` deletes it."
        )
    state = "were damaged and have been rebuilt" if checkup.rebuilt else "are sound"
    tell(f"Checked {counted(checkup.parts, 'part')}. The search files {state}.")
    raise typer.Exit(1 if checkup.lost else 0)


def list_models(
    download: Annotated[bool, typer.Option("--download", help="Fetch those that are missing.")] = False,
    add: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="Also these extractors' models.")] = None,
    speech_model: SpeechModel = None,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Show the learned models, their licences and where they are."""
    from shotseek import list_models

    found = list_models(models, download=download, add=add or (), speech_model=speech_model)
    if as_json:
        print_json(vars(each.model) | {"path": each.path} for each in found)
    else:
        rows = ((each.model.name, each.model.use, each.model.licence, each.path or "missing") for each in found)
        print_table(("model", "use", "licence", "file"), rows)
    missing = [each.model for each in found if each.path is None]
    for model in missing:
        tell(f"For {model.name}, {'' if download else 'give --download, or '}{model.advice}.")
    raise typer.Exit(1 if download and missing else 0)
