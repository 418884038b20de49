"""From a take's tracks to its stored faces: choose each track's frames, describe them, and mend tracks by identity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.face import align
from shotseek.features.faces.selection.poses import new_poses
from shotseek.features.faces.selection.quality import quality
from shotseek.features.faces.selection.registry import load_selector
from shotseek.features.faces.selection.selector import Candidate
from shotseek.features.pictures import encode_jpeg
from shotseek.indexer.evidence.queries import AlignedFace
from shotseek.indexer.extractors.faces.descriptors import EMBEDDING
from shotseek.indexer.extractors.faces.tracking import DETECTION_STEP, Track
from shotseek.indexer.storage.parts import Part
from shotseek.indexer.storage.tables import Table, blob
from shotseek.indexer.structure.takes import Take

DETECTIONS_A_FACE = 2
"""One face is described for so many detections. Neighbouring ones are too alike to be worth an embedding each."""
MOST_FACES = 5
"""Of a track, unless the settings give a number."""
MIN_LONE_QUALITY = 0.2
"""A face that is detected only once in a take, and is poorer than this, is an ear or a blur."""
CLEAR_QUALITY = 0.25
"""From this quality, a face's embedding can show that a track has jumped to someone else."""
STRANGER = 0.12
"""It has if its clear faces are less similar than this."""
SAME_PERSON = 0.35
"""Two of a take's tracks that are never on screen together are one from this similarity."""
SAME_PLACE_BONUS = 0.2
"""Added to that similarity where one track begins exactly where the other was last seen."""
CROP_QUALITY = 60
"""Of the JPEG of each track's best face."""


class Description(NamedTuple):
    tables: dict[str, Table]
    clarity: float
    """How clearly the face model has seen a face, from 0 to 1. It is a factor of the face's quality."""


@dataclass(frozen=True)
class DescribedFace:
    candidate: Candidate
    quality: float
    tables: dict[str, Table]


@dataclass(frozen=True, eq=False)
class DescribedTrack:
    boxes: dict[int, Box]
    """By the number of the take's sample."""
    faces: list[DescribedFace]

    def embeddings(self) -> Array:
        return np.concatenate([face.tables[EMBEDDING]["vector"] for face in self.faces], dtype=np.float32)


def choose_faces(track: Track, take: Take, selector: str, count: int | None) -> list[Candidate]:
    """The frames of a track that are to be described, in order. Without a `count`, the track's length decides."""
    # A picture that stands still repeats one detection, which counts once, at its first time.
    distinct = {id(detection.face): detection for detection in reversed(track.detections)}
    candidates = [
        Candidate(
            take.samples[detection.at].time, detection.face, align(take.samples[detection.at].picture, detection.face)
        )
        for detection in reversed(distinct.values())
    ]
    wanted = count or min(ceil(len(candidates) / DETECTIONS_A_FACE), MOST_FACES)
    chosen = [candidates[at] for at in sorted(load_selector(selector).select(candidates, wanted))]
    if not count:
        chosen = new_poses(chosen)
    is_lone = len(track.detections) == 1 and take.end - take.start > 2 * DETECTION_STEP
    return [] if is_lone and quality(chosen[0]) < MIN_LONE_QUALITY else chosen


def describe_track(
    track: Track, chosen: list[Candidate], take: Take, describe: Callable[[AlignedFace], Description]
) -> DescribedTrack:
    pictures = {sample.time: sample.picture for sample in take.samples}
    faces = []
    for candidate in chosen:
        tables, clarity = describe(AlignedFace(candidate.crop, pictures[candidate.time], candidate.face.box))
        faces.append(DescribedFace(candidate, quality(candidate) * clarity, tables))
    return DescribedTrack(track.boxes(), faces)


def mend_by_identity(tracks: list[DescribedTrack], take: Take) -> list[DescribedTrack]:
    """Tracking goes by place alone. The embeddings show where it has jumped, and where it has lost someone."""
    return join_pieces([piece for track in tracks for piece in split_at_jumps(track, take)])


def split_at_jumps(track: DescribedTrack, take: Take) -> Iterator[DescribedTrack]:
    """Cut the track wherever no clear face after is like any clear face before."""
    is_clear = np.array([face.quality >= CLEAR_QUALITY for face in track.faces])
    vectors = track.embeddings()[is_clear]
    times = np.array([face.candidate.time for face in track.faces])[is_clear]
    gaps = [gap for gap in range(1, len(times)) if (vectors[:gap] @ vectors[gap:].T).max() < STRANGER]
    jumps = [times[gap - 1 : gap + 1].mean() for gap in gaps]
    for start, end in pairwise([-np.inf, *jumps, np.inf]):
        boxes = {at: box for at, box in track.boxes.items() if start <= take.samples[at].time < end}
        yield DescribedTrack(boxes, [face for face in track.faces if start <= face.candidate.time < end])


def join_pieces(tracks: list[DescribedTrack]) -> list[DescribedTrack]:
    """Join the pieces of one person, the most similar pair first. A turn of the head or a passer-by has parted them."""
    similarities = {pair: _similarity(*pair) for pair in combinations(tracks, 2)}
    while similarities:
        pair = max(similarities, key=similarities.__getitem__)
        if similarities[pair] < SAME_PERSON:
            break
        first, second = pair
        faces = sorted(first.faces + second.faces, key=lambda face: face.candidate.time)
        whole = DescribedTrack(dict(sorted((first.boxes | second.boxes).items())), faces)
        tracks = [track for track in tracks if track not in pair]
        similarities = {others: value for others, value in similarities.items() if set(pair).isdisjoint(others)}
        similarities |= {(track, whole): _similarity(track, whole) for track in tracks}
        tracks.append(whole)
    return tracks


def _similarity(first: DescribedTrack, second: DescribedTrack) -> float:
    if first.boxes.keys() & second.boxes.keys():
        return -np.inf
    earlier, later = sorted((first, second), key=lambda track: min(track.boxes))
    begins = min(later.boxes)
    last_seen = max(at for at in earlier.boxes if at < begins)
    overlap = overlaps(earlier.boxes[last_seen], later.boxes[begins]).item()
    return float((first.embeddings() @ second.embeddings().T).max() + SAME_PLACE_BONUS * overlap)


def add_track(part: Part, track: DescribedTrack, take: Take) -> None:
    """Boxes are stored as shares of the picture's longer side."""
    side = np.float32(max(take.samples[0].picture.shape))
    seen = np.array(list(track.boxes))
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
