import cv2
import numpy as np
import pytest

from shotseek.indexer.media.video import decode, probe
from shotseek.indexer.shots.cuts import CONTEXT, LATENCY, CutDetector, find_cuts
from tests.clips import dissolve, pan, scene, write_video

BLACK, WHITE = np.zeros_like(scene(0)), np.full_like(scene(0), 255)


@pytest.fixture
def glimpses(tmp_path):
    def through_a_file(frames, rate=25):
        video = probe(write_video(tmp_path / "shots.mp4", frames, rate=rate))
        return [(frame.time, frame.glimpse) for frame in decode(video)]

    return through_a_file


def letterboxed(frame):
    return cv2.copyMakeBorder(frame, 40, 40, 20, 20, cv2.BORDER_CONSTANT)


@pytest.mark.parametrize("look", [np.copy, letterboxed, lambda frame: frame // 8], ids=["plain", "letterboxed", "dark"])
def test_cuts_are_found_to_the_frame(glimpses, look):
    frames = pan(1, 30) + pan(2, 4) + pan(3, 41) + pan(4, 5)
    assert find_cuts(glimpses(list(map(look, frames)))) == [1.2, 1.36, 3]


@pytest.mark.parametrize("rate", [1, 2, 5, 60])
def test_any_frame_rate(glimpses, rate):
    assert find_cuts(glimpses(pan(1, 30) + pan(2, 30), rate)) == [30 / rate]


@pytest.mark.parametrize("length", [1, 3])
@pytest.mark.parametrize("flash", [lambda _: WHITE, lambda _: BLACK, lambda frame: cv2.add(frame, WHITE // 3)])
def test_a_flash_is_no_cut(glimpses, flash, length):
    frames = pan(1, 60)
    frames[30 : 30 + length] = map(flash, frames[30 : 30 + length])
    assert find_cuts(glimpses(frames)) == []


@pytest.mark.parametrize("speed", [1, 2, 4, 8, 16, 32])
def test_a_pan_that_starts_and_stops_dead_is_no_cut(glimpses, speed):
    moving = pan(1, 40, speed=speed)
    assert find_cuts(glimpses([moving[0]] * 25 + moving + [moving[-1]] * 25)) == []


def test_animation_that_holds_its_drawings_has_no_cuts(glimpses):
    assert find_cuts(glimpses([frame for frame in pan(1, 25, speed=6) for _ in range(3)][2:-2])) == []


def test_a_change_of_light_is_no_dissolve(glimpses):
    assert find_cuts(glimpses(dissolve([scene(1)] * 50, [scene(1) // 3] * 50, 25))) == []


@pytest.mark.parametrize("overlap", [5, 12, 25, 50])
@pytest.mark.parametrize("second", [scene(2), BLACK], ids=["dissolve", "fade"])
def test_a_dissolve_gives_one_boundary_in_its_middle(glimpses, second, overlap):
    frames = dissolve([scene(1)] * (40 + overlap), [second] * (40 + overlap), overlap)
    assert find_cuts(glimpses(frames)) == pytest.approx([(40 + overlap / 2) / 25], abs=0.1 + overlap / 200)


@pytest.mark.parametrize(("seed", "rate"), [(0, 25), (1, 10), (2, 3)])
def test_segments_agree_with_a_full_pass_and_reports_come_in_time(glimpses, seed, rate):
    random, frames = np.random.default_rng(seed), pan(0, 40)
    for shot in range(1, 10):
        following = pan(shot, random.integers(12, 50), speed=int(random.choice([0, 0, 1, 5])))
        frames = dissolve(frames, following, random.integers(3, 12)) if random.random() < 0.4 else frames + following
    stream = glimpses(frames, rate)
    whole, detector, reported = find_cuts(stream), CutDetector(), []
    assert len(whole) >= 4
    for time, glimpse in stream:
        reported += detector.push(time, glimpse)
        assert reported == [cut for cut in whole if cut <= time - LATENCY]
    for start in np.arange(0, stream[-1][0], 1.3):
        part = find_cuts(entry for entry in stream if start - CONTEXT <= entry[0] <= start + 1.3 + CONTEXT)
        assert [cut for cut in part if start <= cut < start + 1.3] == [
            cut for cut in whole if start <= cut < start + 1.3
        ]
