"""Face tracks within a take: sparse detection, forward and backward tracking, and dynamic programming."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.face import Face, FaceDetector
from shotseek.features.faces.turned import turned_detector
from shotseek.indexer.structure.takes import TICK, Sample

DETECTION_STEP = 0.4
"""Seconds between the samples that the detector sees."""
LONGEST_GAP = 1.3
"""The seconds for which a face is followed without a detection, as when it turns away."""
TEMPLATE_SIDE = 20
"""Pixels across a face while it is followed."""
SEARCH_MARGIN = 14
"""It is looked for within so many of those pixels around its last place."""
LEAST_CORRELATION = 0.45
"""With the template. Below it, the face is lost."""
SAME_PLACE = 0.3
"""The overlap from which a followed box has met a detection."""
AMBIGUITY_MARGIN = 0.15
"""A link must be this much cheaper than any other for either of its ends. Otherwise it could swap two people."""
SMALLEST_FACE = 14
"""Pixels high. Anything smaller carries no identity."""


@dataclass(eq=False)
class Detection:
    at: int
    """The number of its sample."""
    face: Face
    followed: dict[int, Box] = field(default_factory=dict)
    """Where tracking puts it in the samples before and after."""


@dataclass(frozen=True)
class Track:
    detections: Sequence[Detection]

    def boxes(self) -> dict[int, Box]:
        """Its box in each sample in which it was detected, or followed between two detections."""
        boxes = {detection.at: detection.face.box for detection in self.detections}
        for before, after in pairwise(self.detections):
            for at in range(before.at + 1, after.at):
                if box := before.followed.get(at) or after.followed.get(at):
                    boxes[at] = box
        return dict(sorted(boxes.items()))


def track_faces(samples: Sequence[Sample], detector: FaceDetector) -> list[Track]:
    """The tracks in one take's samples. Each has at least one detection that the detector is confident of."""
    found = _detect(samples, detector)
    if samples[0].picture is samples[-1].picture:  # nothing moves, so there is nothing to follow
        faces = [each.face for each in found[0] if each.face.score >= detector.confident]
        return [Track([Detection(at, face) for at in range(len(samples))]) for face in faces]
    detections = [detection for at in found for detection in found[at]]
    for detection in detections:
        for step in (1, -1):
            _follow(detection, step, samples, found)
    tracks = _best_paths(detections, _links(detections, found))
    return [track for track in tracks if any(each.face.score >= detector.confident for each in track.detections)]


def _detect(samples: Sequence[Sample], detector: FaceDetector) -> dict[int, list[Detection]]:
    found: dict[int, list[Detection]] = {}
    last: Sample | None = None
    faces: list[Face] = []
    for at, sample in enumerate(samples):
        if last is None or sample.time - last.time >= DETECTION_STEP - TICK:
            if last is None or sample.picture is not last.picture:
                faces = detector.detect(sample.picture)
            # The first sample decides which way up the whole take is.
            if last is None and (turned := turned_detector(detector, sample.picture, faces)):
                detector = turned
                faces = detector.detect(sample.picture)
            found[at] = [Detection(at, face) for face in faces if face.box.h >= SMALLEST_FACE]
            last = sample
    return found


def _follow(detection: Detection, step: int, samples: Sequence[Sample], found: dict[int, list[Detection]]) -> None:
    """Track by correlation, forwards or backwards by `step`, until the face is lost or meets a detection."""
    box = detection.face.box
    origin = samples[detection.at]
    for at in range(detection.at + step, len(samples) if step > 0 else -1, step):
        if abs(samples[at].time - origin.time) > LONGEST_GAP:
            return
        template = _patch(samples[at - step].grey, box, 0)
        likeness = cv2.matchTemplate(_patch(samples[at].grey, box, SEARCH_MARGIN), template, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(likeness)
        if best < LEAST_CORRELATION:
            return
        shift_x = (x - SEARCH_MARGIN) / TEMPLATE_SIDE
        shift_y = (y - SEARCH_MARGIN) / TEMPLATE_SIDE
        box = box._replace(x=box.x + shift_x * box.w, y=box.y + shift_y * box.h)
        detection.followed[at] = box
        if found.get(at) and overlaps(box, [other.face.box for other in found[at]]).max() > SAME_PLACE:
            return


def _patch(grey: Array, box: Box, margin: int) -> Array:
    """The box at the template's scale, with a margin."""
    across = box.w / TEMPLATE_SIDE
    down = box.h / TEMPLATE_SIDE
    back = np.array([[across, 0, box.x - margin * across], [0, down, box.y - margin * down]])
    size = (TEMPLATE_SIDE + 2 * margin,) * 2
    return cv2.warpAffine(grey, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _links(
    detections: list[Detection], found: dict[int, list[Detection]]
) -> dict[Detection, list[tuple[Detection, float]]]:
    """For each detection, the earlier ones that it may continue, with the cost of doing so (0 to 1).

    The cost is the change in position and size: 1 less the overlap of one face, tracked, with the other.
    """
    costs: dict[tuple[Detection, Detection], float] = {}
    for detection in detections:
        for at, box in detection.followed.items():
            others = found.get(at, [])
            for other, overlap in zip(others, overlaps(box, [each.face.box for each in others])[0], strict=True):
                pair = (detection, other) if at > detection.at else (other, detection)
                if overlap > SAME_PLACE:
                    costs[pair] = min(costs.get(pair, 1), 1 - overlap)
    # The costs of all of a detection's links into one other sample.
    offers: dict[tuple[Detection, int], list[float]] = {}
    for (earlier, later), cost in costs.items():
        offers.setdefault((earlier, later.at), []).append(cost)
        offers.setdefault((later, earlier.at), []).append(cost)
    links: dict[Detection, list[tuple[Detection, float]]] = {detection: [] for detection in detections}
    for (earlier, later), cost in costs.items():
        close = sum(other < cost + AMBIGUITY_MARGIN for other in offers[earlier, later.at] + offers[later, earlier.at])
        if close == 2:  # the link itself, seen from each of its ends
            links[later].append((earlier, cost))
    return links


def _best_paths(detections: list[Detection], links: dict[Detection, list[tuple[Detection, float]]]) -> Iterator[Track]:
    """Take out the path of least cost (its links' costs less its detections' confidence), again and again."""
    while detections:
        totals: dict[Detection, float] = {}
        before: dict[Detection, Detection | None] = {}
        for detection in detections:
            # A link costs at most 0.7 and earns 1, so a path never does better by stopping short.
            ways = [(totals[earlier] + cost - 1, earlier) for earlier, cost in links[detection] if earlier in totals]
            total, best_earlier = min([(0.0, None), *ways], key=lambda way: way[0])
            before[detection] = best_earlier
            totals[detection] = total - detection.face.score
        path = [min(totals, key=totals.__getitem__)]
        while earlier := before[path[-1]]:
            path.append(earlier)
        yield Track(path[::-1])
        taken = set(path)
        detections = [detection for detection in detections if detection not in taken]
