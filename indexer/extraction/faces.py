"""A take's tracks to its stored faces: choose each track's frames, describe them, and mend tracks by identity."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.face import align
from shotseek.features.faces.selection.poses import new_poses
from shotseek.features.faces.selection.quality import quality
from shotseek.features.faces.selection.selector import Candidate
from shotseek.features.faces.selection.table import load_selector
from shotseek.features.pictures import encode_jpeg
from shotseek.indexer.channels.channel import Subject, Unit
from shotseek.indexer.channels.stored.faces import EMBEDDING
from shotseek.indexer.channels.table import describe
from shotseek.indexer.extraction.takes import Take
from shotseek.indexer.extraction.tracking import DETECTION_STEP, Track, track_faces
from shotseek.indexer.storage.parts import Part, Table, blob
from shotseek.indexer.toolkit import Toolkit

DETECTIONS_A_FACE = 2  # neighbouring detections are too alike to be worth an embedding each
MOST_FACES = 5  # of a track, unless the settings give a number
GLIMPSE = 0.2  # quality below which a face that is detected only once in a take is an ear or a blur
CLEAR = 0.25  # quality from which a face's embedding can show that a track has jumped to someone else
STRANGER = 0.12  # similarity of clear faces below which it has
SAME_PERSON = 0.35  # similarity from which two of a take's tracks, never on screen together, are one
SAME_PLACE_SAY = 0.2  # added to it where one track begins exactly where the other was last seen
CROP_QUALITY = 60


@dataclass(frozen=True)
class _Face:
    candidate: Candidate
    quality: float
    tables: dict[str, Table]


@dataclass(frozen=True, eq=False)
class _Described:
    boxes: dict[int, Box]
    """By sample."""
    faces: list[_Face]

    def embeddings(self) -> Array:
        return np.concatenate([face.tables[EMBEDDING.table]["vector"] for face in self.faces], dtype=np.float32)


def add_faces(part: Part, take: Take, toolkit: Toolkit) -> None:
    tracks = [_described(track, take, toolkit) for track in track_faces(take.samples, toolkit.detector)]
    tracks = [track for track in tracks if track.faces]
    if toolkit.settings.face_model:
        tracks = _joined([piece for track in tracks for piece in _split(track, take)])
    for track in sorted(tracks, key=lambda track: min(track.boxes.items())):
        _store(part, track, take)


def _described(track: Track, take: Take, toolkit: Toolkit) -> _Described:
    distinct = {id(each.face): each for each in reversed(track.detections)}  # a picture that stands still counts once
    candidates = [
        Candidate(take.samples[each.at].time, each.face, align(take.samples[each.at].picture, each.face))
        for each in reversed(distinct.values())
    ]
    count = toolkit.settings.faces_per_track or min(-(-len(candidates) // DETECTIONS_A_FACE), MOST_FACES)
    chosen = [candidates[at] for at in sorted(load_selector(toolkit.settings.selector).select(candidates, count))]
    if not toolkit.settings.faces_per_track:
        chosen = new_poses(chosen)
    if len(track.detections) == 1 and take.end - take.start > 2 * DETECTION_STEP and quality(chosen[0]) < GLIMPSE:
        chosen = []
    pictures, faces = {sample.time: sample.picture for sample in take.samples}, []
    for each in chosen:
        subject = Subject(each.crop, setting=(pictures[each.time], each.face.box))
        faces.append(_Face(each, quality(each), describe(subject, {Unit.FACE}, toolkit)))
    return _Described(track.boxes(), faces)


def _split(track: _Described, take: Take) -> Iterator[_Described]:
    """Cut the track wherever no clear face after is like any clear face before."""
    clear = np.array([face.quality >= CLEAR for face in track.faces])
    vectors, times = track.embeddings()[clear], np.array([face.candidate.time for face in track.faces])[clear]
    jumps = [gap for gap in range(1, len(times)) if (vectors[:gap] @ vectors[gap:].T).max() < STRANGER]
    for start, end in pairwise([-np.inf, *(times[gap - 1 : gap + 1].mean() for gap in jumps), np.inf]):
        boxes = {at: box for at, box in track.boxes.items() if start <= take.samples[at].time < end}
        yield _Described(boxes, [face for face in track.faces if start <= face.candidate.time < end])


def _joined(tracks: list[_Described]) -> list[_Described]:
    """Join the pieces of one person, the surest pair first. A turn of the head or a passer-by has parted them."""
    kinship = {pair: _kinship(*pair) for pair in combinations(tracks, 2)}
    while kinship and kinship[pair := max(kinship, key=kinship.__getitem__)] >= SAME_PERSON:
        faces = sorted(pair[0].faces + pair[1].faces, key=lambda face: face.candidate.time)
        whole = _Described(dict(sorted((pair[0].boxes | pair[1].boxes).items())), faces)
        tracks = [track for track in tracks if track not in pair]
        kinship = {others: value for others, value in kinship.items() if set(pair).isdisjoint(others)}
        kinship |= {(track, whole): _kinship(track, whole) for track in tracks}
        tracks.append(whole)
    return tracks


def _kinship(first: _Described, second: _Described) -> float:
    if first.boxes.keys() & second.boxes.keys():
        return -np.inf
    earlier, later = sorted((first, second), key=lambda track: min(track.boxes))
    begins = min(later.boxes)
    overlap = overlaps(earlier.boxes[max(at for at in earlier.boxes if at < begins)], later.boxes[begins]).item()
    return float((first.embeddings() @ second.embeddings().T).max() + SAME_PLACE_SAY * overlap)


def _store(part: Part, track: _Described, take: Take) -> None:
    """Boxes are stored as shares of the picture's longer side."""
    side, seen = np.float32(max(take.samples[0].picture.shape)), np.array(list(track.boxes))
    times = np.array([*(sample.time for sample in take.samples), take.end])
    part.add_row("tracks", "takes", start=times[seen[0]], end=times[seen[-1] + 1])
    part.add("sightings", {"time": times[seen], "box": np.array([*track.boxes.values()], np.float32) / side}, "tracks")
    for face in track.faces:
        box = np.array(face.candidate.face.box, np.float32) / side
        part.add_row("faces", "tracks", time=face.candidate.time, box=box, quality=np.float32(face.quality))
        for name, rows in face.tables.items():
            part.add(name, rows, "faces")
    best = max(track.faces, key=lambda face: face.quality)
    part.add("crops", {"jpeg": blob(encode_jpeg(best.candidate.crop, CROP_QUALITY))}, "tracks")
