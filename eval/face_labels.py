"""Labels that say who is in a collection, and the person that they give each face track.

A file has one of two forms: `file time x y w h person`, a box at a moment of a video; or `shot person`, which names
the face at the centre of a portrait.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps
from shotseek.common.errors import ShotseekError
from shotseek.common.tables import Columns, line_error, number, read_rows, text, word
from shotseek.common.text import file_key

PERSON: Columns = {"person|name|identity": text}
BOX: Columns = {"x|left": number, "y|top": number, "w|width": number, "h|height": number}
BOX_ROW: Columns = {"file|video": text, "time|seconds": number, **BOX, **PERSON}
PORTRAIT_ROW: Columns = {"shot|shot id|id|image|photo": word, **PERSON}

LEAST_OVERLAP = 0.3  # IoU: two detectors draw one face differently, and a track's box is interpolated
OVERHANG = 0.25  # seconds that a face may be seen beyond a track's end: half the widest gap between its boxes
CENTRAL = 1.0  # box sides from the picture's centre; a face farther out is a bystander, and the subject was missed


@dataclass(frozen=True)
class SeenTrack:
    file_name: str
    shot: str
    times: Array
    """(k,) seconds, rising."""
    boxes: Array
    """(k, 4) x, y, w, h in pixels."""
    frame_size: tuple[int, int]
    """Width and height."""


@dataclass(frozen=True)
class BoxLabel:
    file_name: str
    time: float
    box: Box
    person: str


@dataclass(frozen=True)
class PortraitLabel:
    shot: str
    person: str


def label_tracks(labels_file: Path, tracks: Sequence[SeenTrack]) -> list[str | None]:
    """Each track's person: the commonest among the labels that fall on it, or None if none does."""
    by_file, by_shot = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for index, track in enumerate(tracks):
        by_file[file_key(track.file_name)].append(index)
        by_shot[track.shot].append(index)
    spans = np.array([(track.times[0], track.times[-1]) for track in tracks]).reshape(-1, 2)
    votes = [Counter[str]() for _ in tracks]
    for label in read_labels(labels_file):
        if isinstance(label, BoxLabel):
            same_file = np.array(by_file[file_key(label.file_name)], np.int64)
            starts, ends = spans[same_file].T
            present = same_file[(starts - OVERHANG <= label.time) & (label.time <= ends + OVERHANG)].tolist()
            fits = {index: box_fit(label, tracks[index]) for index in present}
        else:
            fits = {index: centrality(tracks[index]) for index in by_shot[label.shot]}
        if fits and fits[best := max(fits, key=fits.__getitem__)] > 0:
            votes[best][label.person] += 1
    return [max(sorted(people), key=people.__getitem__, default=None) for people in votes]


def read_labels(path: Path) -> list[BoxLabel | PortraitLabel]:
    labels = list[BoxLabel | PortraitLabel]()
    spellings, subjects = dict[str, str](), dict[str, str]()
    for line, (*where, name) in read_rows(path, BOX_ROW, PORTRAIT_ROW):
        spelling = " ".join(name.split())
        person = spellings.setdefault(spelling.casefold(), spelling)
        if len(where) == 1:
            if subjects.setdefault(where[0], person) != person:
                raise line_error(path, line, f"{where[0]} is also labelled {subjects[where[0]]}; keep one of the two")
            labels.append(PortraitLabel(where[0], person))
        else:
            file_name, time, *box = where
            if min(box[2:]) <= 0:
                raise line_error(path, line, "the box has no area; give it as x, y, width and height")
            labels.append(BoxLabel(file_name, time, Box(*box), person))
    if not labels:
        raise ShotseekError(f"{path} holds no labels. Each row is: file time x y w h person, or: shot person.")
    return labels


def box_fit(label: BoxLabel, track: SeenTrack) -> float:
    """0 if the track is elsewhere at the label's time. One that is under way beats one that only nearly is."""
    box = [np.interp(label.time, track.times, side) for side in np.transpose(track.boxes)]
    overlap = float(overlaps(box, label.box).item())
    return overlap + bool(track.times[0] <= label.time <= track.times[-1]) if overlap >= LEAST_OVERLAP else 0.0


def centrality(track: SeenTrack) -> float:
    """Greatest for a face at the picture's centre, and 0 or less for a bystander."""
    x, y, w, h = np.mean(track.boxes, axis=0)
    width, height = track.frame_size
    return float(CENTRAL - np.hypot(x + (w - width) / 2, y + (h - height) / 2) / max(w, h, 1))
