"""What the timed jobs work on: a copy of an index, and files whose size follows its own."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import cv2

from benchmarks import videos
from benchmarks.detectors import face_crops
from shotseek import Index, Target
from shotseek.search.topics.files import append_topic
from shotseek.search.topics.topic import Topic

JUDGED_TOPICS = 30
LABELLED_TRACKS = 2000
FILES = "index topics.toml qrels.txt run.txt labels.tsv clip.mp4 report scenes pictures faces boxes.txt catalogue"


class Input(SimpleNamespace):
    """Its `folder`, one `video`, its `targets` by type, and the path of each of `FILES` under its stem."""


def prepared(folder: Path, index: Path, targets: dict[str, Target]) -> Input:
    # No file of an index is ever edited, so a copy made of links is safe to change.
    opened = Index(shutil.copytree(index, folder / "index", copy_function=os.link))
    shots = [shot.shot for shot in opened.shots()]
    for number, target in enumerate(targets.values()):
        append_topic(folder / "topics.toml", Topic(str(number), (target,)))
    cells = [(topic, at, shot) for topic in range(JUDGED_TOPICS) for at, shot in enumerate(shots)]
    (folder / "qrels.txt").write_text("".join(f"{t} 0 {shot} {int((at + t) % 9 == 0)}\n" for t, at, shot in cells))
    (folder / "run.txt").write_text("".join(f"{t} Q0 {shot} {at} {-at} x\n" for t, at, shot in cells if at < 1000))
    tracks = opened.people.tracks()[:LABELLED_TRACKS]
    rows = ([each.path.name, each.time, *each.box, each.person] for each in tracks)
    (folder / "labels.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    video = next(file.path for file in opened.files() if not file.still and file.path.exists())
    videos.excerpt(video, folder / "clip.mp4", 10)
    (folder / "catalogue").mkdir()
    for file in (file for target in targets.values() for file in target.examples[0].files):
        shutil.copy(file, folder / "catalogue")
    return Input(
        folder=folder, video=video, targets=targets, **{Path(name).stem: folder / name for name in FILES.split()}
    )


def add_detection_data(folder: Path, data: Path, step: int) -> None:
    """Every `step`th of the face crops, scenes and test pictures in `data`."""
    for name, source in (("scenes", "non-faces"), ("pictures", "test")):
        (folder / name).mkdir()
        for file in sorted((data / source).iterdir())[::step]:
            shutil.copy(file, folder / name)
    (folder / "faces").mkdir()
    for number, face in enumerate(face_crops(data)[::step]):
        cv2.imwrite(folder / "faces" / f"{number}.png", face)
    lines = (data / "test-boxes.txt").read_text().splitlines(keepends=True)
    (folder / "boxes.txt").write_text(
        "".join(each for each in lines if (folder / "pictures" / each.split()[0]).exists())
    )
