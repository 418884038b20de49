"""`shotseek detector`: train, run and score face detectors."""

import json
from pathlib import Path
from typing import Annotated

import typer

from shotseek.cli.options import AsJson, ModelFolder, Overwrite

app = typer.Typer(help="Train, run and score face detectors.", no_args_is_help=True, rich_markup_mode=None)

DETECTOR_HELP = "yunet, haar, haar-skin, or a file made by `detector train`."
"""The help text that lists what --detector accepts."""


@app.command()
def train(
    faces: Annotated[Path, typer.Argument(help="A folder of square crops, each of one whole head.")],
    scenes: Annotated[Path, typer.Argument(help="A folder of pictures without any face.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write (.npz).")],
    cell: Annotated[int | None, typer.Option(help="Cell size in pixels: 3 (default), 4, 6, 9 or 12.")] = None,
    regularisation: Annotated[float | None, typer.Option(help="The SVM's lambda (default 0.001).")] = None,
    threshold: Annotated[float | None, typer.Option(help="The lowest SVM score to report (default -0.5).")] = None,
    overwrite: Overwrite = False,
    models: ModelFolder = None,
) -> None:
    """Train a HOG and linear SVM detector."""
    from shotseek.detectors import HogSettings, train_detector

    given = {"cell": cell, "regularisation": regularisation, "threshold": threshold}
    settings = HogSettings(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    train_detector(faces, scenes, out, settings, overwrite=overwrite)
    typer.echo(f"Wrote {out}. Use it with --detector {out}", err=True)


@app.command()
def run(
    images: Annotated[list[Path], typer.Argument(help="Pictures, or folders of them.")],
    detector: Annotated[str, typer.Option(metavar="NAME", help=DETECTOR_HELP)] = "yunet",
    weak: Annotated[bool, typer.Option("--weak", help="Also print faces that the detector is unsure of.")] = False,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Print each face as: file x1 y1 x2 y2 score."""
    from shotseek.detectors import detect_faces, detection_line

    for found in detect_faces(images, detector, models, weak):
        if as_json:
            box = [round(side) for side in found.box]
            typer.echo(json.dumps({"file": found.file, "box": box, "score": round(found.score, 4)}))
        else:
            typer.echo(detection_line(found))


@app.command()
def score(
    pictures: Annotated[Path, typer.Argument(help="A folder of test pictures.")],
    boxes: Annotated[Path, typer.Argument(help="The true faces, one per line: file x1 y1 x2 y2.")],
    detector: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{DETECTOR_HELP} Repeat it to compare. Default: yunet.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Draw the precision-recall curves.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    models: ModelFolder = None,
) -> None:
    """Print average precision, faces found and false positives. A detection is correct if its IoU reaches 0.3."""
    from shotseek.common.outputs import Output
    from shotseek.detectors import PLOT, plot_detectors, score_detector

    if plot:
        output = Output(plot, PLOT, overwrite)
        if not output.is_stream and plot.suffix.lower() != ".svg":
            raise typer.BadParameter("the plot is an SVG file: end its name with .svg", param_hint="--plot")
        output.check([boxes, *map(Path, detector or ()), *pictures.rglob("*")])
    scores = {}
    for name in detector or ["yunet"]:
        result = score_detector(pictures, boxes, name, models)
        scores[name] = result
        if as_json:
            counts = {"faces": result.faces, "found": result.found, "false_positives": result.false_positives}
            typer.echo(json.dumps({"detector": name, "ap": round(result.ap, 4), **counts}))
        else:
            found = f"{result.found} of {result.faces} faces"
            typer.echo(f"{name}\tAP {result.ap:.3f}\t{found}\t{result.false_positives} false")
    if plot:
        plot_detectors(scores, plot, overwrite=overwrite)
