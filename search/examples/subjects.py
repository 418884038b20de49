"""From a target's examples to what the channels compare: regions, faces, and the target's type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2

from shotseek.common.arrays import Picture
from shotseek.common.boxes import Box
from shotseek.features.faces.face import Face, FaceDetector, align
from shotseek.features.faces.turned import turned_detector
from shotseek.features.region import Region
from shotseek.indexer.evidence.queries import AlignedFace, ExamplePicture
from shotseek.indexer.extractors.faces.descriptors import load_face_detector
from shotseek.search.examples.clips import later_views
from shotseek.search.examples.loading import load_example, marked_box, read_example
from shotseek.search.session import State
from shotseek.search.topics.topic import Example, TopicType

DETECTION_SIDE = 640
"""The longer side, in pixels, at which faces are first looked for."""
SURROUNDINGS = 0.5
"""The share of a marked region's size that is searched around it. A detector needs to see the whole head."""
SMALL_REGION = 200
"""Pixels. Smaller surroundings are enlarged to this, so that a tiny face is found."""
MOSTLY_MARKED = 0.3
"""The share of a face's box that must be marked for it to be the target's. An outline may miss hair and ears."""
CLEARLY_HUMAN = 0.88
"""A detector's score that animals, toys and faces in deep shadow seldom reach."""
PORTRAIT_SHARE = 0.03
"""An example is taken for a person if a face covers this share of its region."""
STANDING_SHAPE = 1.5
"""So is a region that is this many times as high as wide, with a face at its top."""
WIDE_SHARE = 0.9
"""A region that covers this share of its picture, and has only small faces in it, is a place."""
WHOLE_FACE = 0.45
"""With a smaller share of a face marked, something on it is meant, such as glasses."""
HEAD_SHARE = 0.25
"""A face that covers this share of a marked region is surely what the mark is about."""
BODY = Box(-1.2, -0.4, 3.4, 9.0)
"""Where a person's body is, in face sizes from the face's corner."""
LEAST_SCENE = 0.1
"""People are taken out of a place's example only if this share of the marked region is left."""


@dataclass(frozen=True, eq=False)
class LoadedExample:
    """Its faces are looked for, and the detector is loaded, only if they are needed."""

    region: Region
    detector: Callable[[], FaceDetector]

    @cached_property
    def faces(self) -> list[Face]:
        """Those in the marked region, weak ones too."""
        x, y, w, h = map(int, self.region.box)
        margin = int(max(w, h) * SURROUNDINGS)
        left = max(0, x - margin)
        top = max(0, y - margin)
        found = _detect(self.region.picture[top : y + h + margin, left : x + w + margin], self.detector())
        moved = [face.moved(1, left, top) for face in found]
        return [face for face in moved if self.marked(face.box) >= MOSTLY_MARKED * min(face.box.w * face.box.h, w * h)]

    @cached_property
    def face(self) -> Face | None:
        """The target's: the largest, most confident and most central."""
        box = self.region.box

        def prominence(face: Face) -> float:
            off_centre = abs(face.box.x + face.box.w / 2 - box.x - box.w / 2) / box.w
            return float(self.marked(face.box) ** 0.5 * face.score**2 * (1 - off_centre))

        return max(self.faces, key=prominence, default=None)

    @property
    def has_clear_face(self) -> bool:
        return self.face is not None and self.face.score >= CLEARLY_HUMAN

    @property
    def may_be_a_picture(self) -> bool:
        """Whether the face is so small a part of what is marked that this may be a cover or a poster."""
        mask = self.region.mask
        return self.face is not None and not mask.all() and self.face.box.w * self.face.box.h < HEAD_SHARE * mask.sum()

    def aligned_face(self) -> AlignedFace | None:
        picture = self.region.picture
        return AlignedFace(align(picture, self.face), picture, self.face.box) if self.face else None

    def scene(self) -> ExamplePicture:
        """The marked region, less the people in it."""
        scene = self.region.mask.copy()
        for x, y, w, h in (face.box for face in self.faces if face.score >= self.detector().confident):
            scene[_window(Box(x + BODY.x * w, y + BODY.y * h, BODY.w * w, BODY.h * h))] = False
        is_enough = scene.sum() >= LEAST_SCENE * self.region.mask.sum()
        return ExamplePicture(self.region.picture, scene if is_enough else self.region.mask, is_scene=True)

    def marked(self, box: Box) -> int:
        """The number of marked pixels in a box."""
        return int(self.region.mask[_window(box)].sum())


def load_examples(examples: Sequence[Example], state: State) -> list[LoadedExample]:
    return [LoadedExample(load_example(example), lambda: _detector(state)) for example in examples]


def with_later_views(
    examples: Sequence[Example], loaded: Sequence[LoadedExample], kind: TopicType, state: State
) -> list[LoadedExample]:
    """The `loaded` examples, and after them some more frames of each that is a clip."""
    views = []
    for example, first in zip(examples, loaded, strict=True):
        if example.end is None:
            continue
        box = marked_box(example)
        if box is None and kind is TopicType.PERSON and first.face:  # or a later frame might show someone else best
            full_width = read_example(example, max_side=1)[1][0]
            box = first.face.box.scaled(full_width / first.region.picture.shape[1])
        views += later_views(example, box)
    return [*loaded, *load_examples(views, state)]


def guess_type(examples: Sequence[LoadedExample]) -> TopicType:
    """What most of the examples look like."""
    guesses = [_guess(example) for example in examples]
    return max((TopicType.PERSON, TopicType.OBJECT, TopicType.LOCATION), key=guesses.count)


def faces_in(example: Example, state: State) -> list[Box]:
    """The confident faces in the example's whole picture, in its own pixels."""
    detector = _detector(state)
    picture, (width, _) = read_example(example, 2 * DETECTION_SIDE)
    faces = [face for face in _detect(picture, detector) if face.score >= detector.confident]
    return [Box(*map(round, face.box.scaled(width / picture.shape[1]))) for face in faces]


def _guess(example: LoadedExample) -> TopicType:
    face = example.face
    if face is None or face.score < example.detector().confident:
        return TopicType.OBJECT
    if example.marked(face.box) < WHOLE_FACE * face.box.w * face.box.h:
        return TopicType.OBJECT
    box = example.region.box
    mask = example.region.mask
    is_standing = box.h > STANDING_SHAPE * box.w and face.box.y < box.y + 2 * face.box.h
    if face.box.w * face.box.h >= PORTRAIT_SHARE * mask.sum() or is_standing:
        return TopicType.PERSON
    has_people = example.has_clear_face or len(example.faces) > 1  # one doubtful face may be a toy's
    return TopicType.LOCATION if has_people and mask.mean() >= WIDE_SHARE else TopicType.OBJECT


def _detector(state: State) -> FaceDetector:
    return state.models.get(load_face_detector, state.index.manifest.settings.detector)


def _detect(picture: Picture, detector: FaceDetector) -> list[Face]:
    """At a size that suits the detector, and if that finds nothing confident in a large picture, at twice that."""
    longer = max(picture.shape)
    sides = [max(min(longer, side), SMALL_REGION) for side in (DETECTION_SIDE, 2 * DETECTION_SIDE)]
    faces: list[Face] = []
    for side in dict.fromkeys(sides):
        scale = side / longer
        size = [max(1, round(each * scale)) for each in picture.shape[1::-1]]
        scaled = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        faces = detector.detect(scaled)
        if turned := turned_detector(detector, scaled, faces):
            faces = turned.detect(scaled)
        faces = [face.moved(1 / scale) for face in faces]
        if any(face.score >= detector.confident for face in faces):
            break
    return faces


def _window(box: Box) -> tuple[slice, slice]:
    rows = slice(max(0, round(box.y)), max(0, round(box.y + box.h)))
    columns = slice(max(0, round(box.x)), max(0, round(box.x + box.w)))
    return rows, columns
