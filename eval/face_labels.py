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

MIN_OVERLAP = 0.3
"""The IoU from which a label is on a track. It is low: detectors frame faces differently, and boxes are estimated."""
TIME_TOLERANCE = 0.25
"""Seconds that a label may lie beyond either end of a track: half the widest gap between a track's boxes."""
MAX_OFF_CENTRE = 1.0
"""A face more than this many box sides from a portrait's centre is a bystander, and the subject was missed."""


@dataclass(frozen=True)
class SeenTrack:
    """Where and when a face track appears, which is what labels are matched by."""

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
    by_file: dict[str, list[int]] = defaultdict(list)
    by_shot: dict[str, list[int]] = defaultdict(list)
    for index, track in enumerate(tracks):
        by_file[file_key(track.file_name)].append(index)
        by_shot[track.shot].append(index)
    spans = np.array([(track.times[0], track.times[-1]) for track in tracks]).reshape(-1, 2)
    votes = [Counter[str]() for _ in tracks]
    for label in read_labels(labels_file):
        if isinstance(label, BoxLabel):
            same_file = np.array(by_file[file_key(label.file_name)], np.int64)
            starts, ends = spans[same_file].T
            is_present = (starts - TIME_TOLERANCE <= label.time) & (label.time <= ends + TIME_TOLERANCE)
            present = same_file[is_present].tolist()
            fits = {index: box_fit(label, tracks[index]) for index in present}
        else:
            fits = {index: centrality(tracks[index]) for index in by_shot[label.shot]}
        best = max(fits, key=fits.__getitem__, default=None)
        if best is not None and fits[best] > 0:
            votes[best][label.person] += 1
    # Sorting gives a tie to the name that comes first, whatever the order of the labels.
    return [max(sorted(people), key=people.__getitem__, default=None) for people in votes]


def read_labels(path: Path) -> list[BoxLabel | PortraitLabel]:
    """The file's labels. Names that differ only in case or spacing are one person, spelt as on their first row."""
    labels: list[BoxLabel | PortraitLabel] = []
    spellings: dict[str, str] = {}
    person_of_shot: dict[str, str] = {}
    for line, (*where, name) in read_rows(path, BOX_ROW, PORTRAIT_ROW):
        spelling = " ".join(name.split())
        person = spellings.setdefault(spelling.casefold(), spelling)
        if len(where) == 1:
            shot = where[0]
            earlier_person = person_of_shot.setdefault(shot, person)
            if earlier_person != person:
                raise line_error(path, line, f"{shot} is also labelled {earlier_person}; keep one of the two")
            labels.append(PortraitLabel(shot, person))
        else:
            file_name, time, *box = where
            if min(box[2:]) <= 0:
                raise line_error(path, line, "the box has no area; give it as x, y, width and height")
            labels.append(BoxLabel(file_name, time, Box(*box), person))
    if not labels:
        raise ShotseekError(f"{path} holds no labels. Each row is: file time x y w h person, or: shot person.")
    return labels


def box_fit(label: BoxLabel, track: SeenTrack) -> float:
    """The IoU of the label with the track's box at that time, or 0 if it is too low.

    1 is added if the time is within the track, so that such a track beats one that is only within the tolerance.
    """
    box = [np.interp(label.time, track.times, side) for side in np.transpose(track.boxes)]
    overlap = float(overlaps(box, label.box).item())
    if overlap >= MIN_OVERLAP:
        is_within_track = bool(track.times[0] <= label.time <= track.times[-1])
        return overlap + is_within_track
    return 0.0


def centrality(track: SeenTrack) -> float:
    """Greatest for a face at the picture's centre, and 0 or less for a bystander."""
    x, y, w, h = np.mean(track.boxes, axis=0)
    width, height = track.frame_size
    distance = np.hypot(x + (w - width) / 2, y + (h - height) / 2)
    return float(MAX_OFF_CENTRE - distance / max(w, h, 1))
