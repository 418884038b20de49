"""Choosing the faces that stand for each track, and storing them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.faces.face import align
from shotseek.features.faces.selection.quality import quality
from shotseek.features.faces.selection.selector import Candidate
from shotseek.features.faces.selection.table import load_selector
from shotseek.features.pictures import encode_jpeg
from shotseek.indexer.channels.channel import Subject, Unit
from shotseek.indexer.channels.table import describe
from shotseek.indexer.extraction.takes import Take
from shotseek.indexer.extraction.tracking import Track, track_faces
from shotseek.indexer.storage.parts import Part, Table, blob
from shotseek.indexer.toolkit import Toolkit

DETECTIONS_A_FACE = 2  # neighbouring detections are too alike to be worth an embedding each
MOST_FACES = 5
STRANGER = 0.12  # similarity of two clear faces, below which the track has jumped to someone else
CLEAR = 0.25  # quality from which a face's embedding can be trusted that far
CROP_QUALITY = 70


def add_faces(part: Part, take: Take, toolkit: Toolkit) -> None:
    """Add the take's tracks. Boxes are stored as shares of the picture's longer side."""
    shrink = 1 / max(take.samples[0].picture.shape)
    for track in track_faces(take.samples, toolkit.detector):
        faces = _chosen_faces(track, take, toolkit)
        descriptions = [describe(Subject(face.crop), {Unit.FACE}, toolkit) for face in faces]
        boxes = track.boxes()
        times = np.array([take.samples[at].time for at in boxes])
        places = np.array(list(boxes.values()), np.float32) * shrink
        ends = [*(sample.time for sample in take.samples[1:]), take.end]
        for start, end in pairwise([-np.inf, *_changes_of_person(faces, descriptions), np.inf]):
            inside = (start <= times) & (times < end)
            part.add_row("tracks", "takes", start=times[inside][0], end=ends[np.array(list(boxes))[inside][-1]])
            part.add("sightings", {"time": times[inside], "box": places[inside]}, "tracks")
            for face, description in zip(faces, descriptions, strict=True):
                if start <= face.time < end:
                    box = np.array(face.face.box, np.float32) * shrink
                    part.add_row("faces", "tracks", time=face.time, box=box, quality=np.float32(quality(face)))
                    part.add("crops", {"jpeg": blob(encode_jpeg(face.crop, CROP_QUALITY))}, "faces")
                    for name, rows in description.items():
                        part.add(name, rows, "faces")


def _chosen_faces(track: Track, take: Take, toolkit: Toolkit) -> list[Candidate]:
    """In order of time. A picture that stands still is a candidate once."""
    distinct = {id(each.face): each for each in reversed(track.detections)}.values()
    candidates = [
        Candidate(take.samples[each.at].time, each.face, align(take.samples[each.at].picture, each.face))
        for each in reversed(distinct)
    ]
    count = toolkit.settings.faces_per_track or min(-(-len(candidates) // DETECTIONS_A_FACE), MOST_FACES)
    chosen = load_selector(toolkit.settings.selector).select(candidates, count)
    return [candidates[at] for at in sorted(chosen)]


def _changes_of_person(faces: Sequence[Candidate], descriptions: Sequence[dict[str, Table]]) -> list[float]:
    """The times at which the track must be split, because no clear face after is like any clear face before."""
    clear = [at for at, face in enumerate(faces) if "embedding" in descriptions[at] and quality(face) >= CLEAR]
    vectors: Array = np.array([descriptions[at]["embedding"]["vector"][0] for at in clear], np.float32)
    return [
        (faces[clear[gap - 1]].time + faces[clear[gap]].time) / 2
        for gap in range(1, len(clear))
        if (vectors[:gap] @ vectors[gap:].T).max() < STRANGER
    ]
