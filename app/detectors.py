"""Training, running and scoring face detectors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.common.plots import PLOT_TITLE, precision_recall_svg
from shotseek.common.text import file_key
from shotseek.eval.box_files import detection_line, read_true_boxes
from shotseek.eval.detection import Detection, DetectionScore, score_detections
from shotseek.features.faces.detectors import load_detector
from shotseek.features.faces.face import FaceDetector
from shotseek.features.faces.reference.hog import HogModel, HogSettings
from shotseek.features.faces.reference.hog_features import WINDOW
from shotseek.features.pictures import FORMAT_NAMES, is_picture, read_reduced
from shotseek.paths import model_folder

__all__ = ["HogSettings", "detect_faces", "detection_line", "plot_detectors", "score_detector", "train_detector"]

MAX_SIDE = 2048
"""Pictures with a longer side, in pixels, are reduced before detection, which bounds time and memory."""
SCENE_SIDE = 1024
"""The same limit for the pictures without faces, from which training takes its negative examples."""
MAX_FACES = 20_000
"""The most crops to train on. With their mirror images and 3 px cells, their features take 1 GB."""


def _is_detector(path: Path) -> bool:
    try:
        HogModel.load(path)
    except ShotseekError:
        return False
    return True


DETECTOR = OutputKind("a detector", _is_detector)
PLOT = OutputKind("a plot", lambda path: PLOT_TITLE.encode() in opening_of(path))


def train_detector(
    faces: Path, scenes: Path, out: Path, settings: HogSettings | None = None, *, overwrite: bool = False
) -> None:
    """Write a HOG detector learned from a folder of face crops and a folder of pictures without faces.

    `out` may be an earlier detector. Any other file is replaced only with `overwrite`, and an input never.
    """
    from shotseek.features.faces.reference.hog_training import train_hog

    output = Output(out, DETECTOR, overwrite)
    output.check()
    face_files = _picture_files([faces])
    scene_files = _picture_files([scenes])
    output.check([*face_files, *scene_files])
    if len(face_files) > MAX_FACES:
        raise ShotseekError(f"{faces} has {len(face_files):,} pictures: train on at most {MAX_FACES:,}")
    grey_faces = (_read_grey(file, 4 * WINDOW) for file in face_files)
    crops = [cv2.resize(face, (WINDOW, WINDOW), interpolation=cv2.INTER_AREA) for face in grey_faces]

    def read_scenes() -> Iterator[Array]:
        return (_read_grey(file, SCENE_SIDE) for file in scene_files)

    model = train_hog(np.array(crops), read_scenes, len(scene_files), settings or HogSettings())
    output.write(model.to_bytes())


def detect_faces(
    paths: Sequence[Path], detector: str = "yunet", models: Path | None = None, weak: bool = False
) -> Iterator[Detection]:
    """The faces in `paths`, which are pictures or folders of pictures.

    `detector` is a built-in detector's name or a trained detector's file, and `models` is a folder to look for model
    files in first. `weak` adds the detections that score below the detector's confidence threshold.
    """
    files = _picture_files(paths)
    face_detector = load_detector(detector, model_folder(models))
    return (found for found in _detections(face_detector, files) if weak or found.score >= face_detector.confident)


def score_detector(pictures: Path, boxes: Path, detector: str = "yunet", models: Path | None = None) -> DetectionScore:
    """Score all detections in the folder `pictures`, weak ones too, against the true boxes in the file `boxes`.

    A picture that the box file does not name has no faces. `detector` and `models` are as for `detect_faces`.
    """
    truth = read_true_boxes(boxes)
    files = _picture_files([pictures])
    names = Counter(file_key(file.name) for file in files)
    if missing := [name for name in truth if name not in names]:
        raise ShotseekError(f"{boxes} names {missing[0]!r}, which is not a picture in {pictures}: check both paths")
    if repeated := [name for name in truth if names[name] > 1]:
        raise ShotseekError(f"{pictures} has several pictures named {repeated[0]!r}: give each its own name")
    found = _detections(load_detector(detector, model_folder(models)), files)
    return score_detections([each._replace(file=file_key(each.file)) for each in found], truth)


def plot_detectors(scores: Mapping[str, DetectionScore], out: Path, *, overwrite: bool = False) -> None:
    """Write the detectors' precision-recall curves as SVG. Only an earlier plot is replaced without `overwrite`."""
    curves = {f"{name} (AP {score.ap:.3f})": (score.recall, score.precision) for name, score in scores.items()}
    Output(out, PLOT, overwrite).write(precision_recall_svg(curves).encode())


def _detections(detector: FaceDetector, files: Iterable[Path]) -> Iterator[Detection]:
    for file in files:
        picture, (full_width, _) = read_reduced(file, MAX_SIDE)
        for face in detector.detect(picture):
            yield Detection(str(file), face.box.scaled(full_width / picture.shape[1]), face.score)


def _picture_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.exists():
            raise ShotseekError(f"{path}: no such file or folder. Check the path.")
        inside = [file for file in sorted(path.rglob("[!.]*")) if is_picture(file)] if path.is_dir() else [path]
        if not inside:
            raise ShotseekError(f"{path} has no pictures: give a folder of {FORMAT_NAMES} files")
        files += inside
    return files


def _read_grey(file: Path, max_side: int) -> Array:
    return cv2.cvtColor(read_reduced(file, max_side)[0], cv2.COLOR_BGR2GRAY)
