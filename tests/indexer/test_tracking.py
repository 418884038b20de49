from dataclasses import dataclass

import numpy as np
import pytest

from shotseek.common.boxes import Box, overlaps
from shotseek.features.faces.face import TEMPLATE, Face
from shotseek.indexer.extractors.faces.tracking import track_faces
from shotseek.indexer.structure.keyframes import KeyframeChooser, classic_keyframes
from shotseek.indexer.structure.takes import Sample, Take
from tests.clips import pan, scene

SIDE = 40


@dataclass
class Script:
    """A detector that reports the boxes it was given for each picture."""

    boxes: dict
    confident = 0.7
    clear = np.inf

    def detect(self, picture):
        return [Face(box, score, TEMPLATE) for box, score in self.boxes[id(picture)]]


def staged(*walks, hidden=(), score=0.9):
    """Each walk is a textured square's (x, y) in every sample. In the `hidden` samples nothing is detected."""
    samples, boxes = [], {}
    for at, places in enumerate(zip(*walks, strict=True)):
        picture = np.full((240, 320, 3), 110, np.uint8)
        for walker, (x, y) in enumerate(places):
            picture[y : y + SIDE, x : x + SIDE] = scene(walker, (160, 160))[::4, ::4]
        samples.append(Sample(at * 0.2, picture))
        boxes[id(picture)] = [] if at in hidden else [(Box(x, y, SIDE, SIDE), score) for x, y in places]
    return track_faces(samples, Script(boxes))


def follows(track, walk):
    return all(overlaps(box, (*walk[at], SIDE, SIDE)) > 0.6 for at, box in track.boxes().items())


def test_a_face_is_followed_between_detections_and_through_missed_ones():
    walk = [(10 + 14 * at, 50 + 3 * at) for at in range(17)]
    (track,) = staged(walk, hidden={6, 8})
    assert list(track.boxes()) == list(range(17))
    assert follows(track, walk)


def test_weak_detections_alone_make_no_track():
    assert staged([(50, 50)] * 9, score=0.5) == []


@pytest.mark.parametrize("seed", range(12))
def test_people_who_cross_are_never_swapped(seed):
    random = np.random.default_rng(seed)
    speed, apart, lead = random.integers(6, 13), random.integers(0, 25), random.integers(0, 20)
    walks = [(10 + lead + speed * at, 80) for at in range(21)], [(270 - speed * at, 80 + apart) for at in range(21)]
    tracks = staged(*walks)
    assert all(follows(track, walks[0]) or follows(track, walks[1]) for track in tracks)
    assert sum(len(track.detections) for track in tracks) == 22


def take_of(pictures, start=0.0, after_cut=True):
    samples = [Sample(start + at * 0.2, picture) for at, picture in enumerate(pictures)]
    return Take(start, start + len(samples) * 0.2, after_cut, samples=samples)


def test_a_static_camera_gives_one_keyframe_however_long_it_runs():
    chooser, still = KeyframeChooser(), [scene(1)] * 50
    takes = [take_of(still, start=10 * at, after_cut=at == 0) for at in range(3)]
    assert [keyframe.changed for take in takes for keyframe in chooser.choose(take)] == [None]


def test_a_pan_gives_a_keyframe_a_second_and_fewer_views():
    keyframes = list(KeyframeChooser().choose(take_of(pan(1, 50, speed=8))))
    assert len(keyframes) == 10
    assert 2 <= sum(keyframe.changed is None for keyframe in keyframes) <= 4


def test_only_the_region_that_changed_is_described_again():
    before, after = scene(1), scene(1).copy()
    after[20:60, 30:70] = 255 - after[20:60, 30:70]
    _, refresh = KeyframeChooser().choose(take_of([before] * 10 + [after] * 10))
    assert refresh.sample.picture is after
    assert refresh.changed[20:60, 30:70].mean() > 0.9
    assert not refresh.changed[:, 90:].any()


def test_classic_keyframes_come_at_the_published_rates():
    keyframes = list(classic_keyframes(take_of([scene(1)] * 50)))
    assert (len(keyframes), sum(keyframe.changed is None for keyframe in keyframes)) == (25, 4)
