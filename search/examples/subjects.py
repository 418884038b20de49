"""From a target's examples to what the channels compare: regions, faces, and the target's type."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2

from shotseek.common.arrays import Picture
from shotseek.common.boxes import Box
from shotseek.features.faces.face import Face, align
from shotseek.features.region import Region
from shotseek.indexer.channels.channel import Subject
from shotseek.indexer.toolkit import Toolkit
from shotseek.search.examples.loading import load_example, read_example
from shotseek.search.topics.topic import Example, TopicType

DETECTION_SIDE = 640
SURROUNDINGS = 0.5  # of a marked region's size: a detector needs to see the head around a tightly marked face
SMALL_REGION = 200  # pixels; smaller surroundings are enlarged to this, so that a tiny face is found
MOSTLY_MARKED = 0.3  # of a face's box, for it to be the target's; a whole person's outline may miss hair and ears
PORTRAIT_SHARE = 0.03  # of the region, covered by a face, from which the example is taken for a person
WIDE_SHARE = 0.5  # of the picture: a marked region this large, with small faces in it, is a place
BODY = Box(-1.2, -0.4, 3.4, 9.0)  # in face sizes, from the face's corner
LEAST_SCENE = 0.1  # of the marked region must be left when the people are taken out


@dataclass(frozen=True, eq=False)
class Shown:
    """One example. Its faces are looked for only if a channel needs them."""

    region: Region
    toolkit: Toolkit

    @cached_property
    def faces(self) -> list[Face]:
        """Those in the marked region, weak ones too."""
        x, y, w, h = map(int, self.region.box)
        margin = int(max(w, h) * SURROUNDINGS)
        left, top = max(0, x - margin), max(0, y - margin)
        found = _detect(self.region.picture[top : y + h + margin, left : x + w + margin], self.toolkit)
        moved = [face.moved(1, left, top) for face in found]
        return [face for face in moved if self._marked(face.box) >= MOSTLY_MARKED * min(face.box.w * face.box.h, w * h)]

    @cached_property
    def face(self) -> Face | None:
        """The target's: the largest, surest and most central."""
        box = self.region.box

        def prominence(face: Face) -> float:
            off_centre = abs(face.box.x + face.box.w / 2 - box.x - box.w / 2) / box.w
            return float(self._marked(face.box) ** 0.5 * face.score**2 * (1 - off_centre))

        return max(self.faces, key=prominence, default=None)

    def face_subject(self) -> Subject | None:
        picture, face = self.region.picture, self.face
        return Subject(align(picture, face), setting=(picture, face.box)) if face else None

    def scene(self) -> Subject:
        """The marked region, less the people in it."""
        scene = self.region.mask.copy()
        for x, y, w, h in (face.box for face in self.faces if face.score >= self.toolkit.detector.confident):
            scene[_window(Box(x + BODY.x * w, y + BODY.y * h, BODY.w * w, BODY.h * h))] = False
        enough = scene.sum() >= LEAST_SCENE * self.region.mask.sum()
        return Subject(self.region.picture, scene if enough else self.region.mask, scene=True)

    def _marked(self, box: Box) -> int:
        return int(self.region.mask[_window(box)].sum())


def show(examples: Sequence[Example], toolkit: Toolkit) -> list[Shown]:
    return [Shown(load_example(example), toolkit) for example in examples]


def guess_type(shown: Sequence[Shown]) -> TopicType:
    """What most of the examples look like."""
    guesses = [_guess(each) for each in shown]
    return max((TopicType.PERSON, TopicType.OBJECT, TopicType.LOCATION), key=guesses.count)


def _guess(shown: Shown) -> TopicType:
    face, mask = shown.face, shown.region.mask
    if face is None or face.score < shown.toolkit.detector.confident:
        return TopicType.OBJECT
    upright = shown.region.box.h > 1.5 * shown.region.box.w and face.box.y < shown.region.box.y + 2 * face.box.h
    if face.box.w * face.box.h >= PORTRAIT_SHARE * mask.sum() or upright:
        return TopicType.PERSON
    return TopicType.LOCATION if mask.mean() >= WIDE_SHARE else TopicType.OBJECT


def faces_in(example: Example, toolkit: Toolkit) -> list[Box]:
    """The sure faces of the example's whole picture, in its own pixels."""
    picture, (width, _) = read_example(example, 2 * DETECTION_SIDE)
    faces = [face for face in _detect(picture, toolkit) if face.score >= toolkit.detector.confident]
    return [Box(*map(round, face.box.scaled(width / picture.shape[1]))) for face in faces]


def _detect(picture: Picture, toolkit: Toolkit) -> list[Face]:
    """At a size that suits the detector, and if that finds nothing sure in a large picture, at twice that."""
    longer, faces = max(picture.shape), []
    for side in dict.fromkeys(max(min(longer, each), SMALL_REGION) for each in (DETECTION_SIDE, 2 * DETECTION_SIDE)):
        scale = side / longer
        size = [max(1, round(each * scale)) for each in picture.shape[1::-1]]
        view = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        faces = [face.moved(1 / scale) for face in toolkit.detector.detect(view)]
        if any(face.score >= toolkit.detector.confident for face in faces):
            break
    return faces


def _window(box: Box) -> tuple[slice, slice]:
    top, bottom, left, right = (max(0, round(edge)) for edge in (box.y, box.y + box.h, box.x, box.x + box.w))
    return slice(top, bottom), slice(left, right)
