"""Clips as examples."""

import cv2
import pytest

from shotseek import Box, Example, Index, ShotseekError
from shotseek.common.boxes import overlaps
from shotseek.search.examples.clips import action_frames, later_views
from tests.clips import number_of, numbered, pan, scene, write_video
from tests.search.test_finding import ASTRONAUT, LOGO, shots


def place_at(frame):
    return Box(20 + 3 * frame, 60, 64, 64)


@pytest.fixture(scope="module")
def turning(tmp_path_factory):
    """Two seconds in which a thing crosses the picture and turns, and after a cut, something else."""
    frames = [scene(1, (320, 180)) // 3 for _ in range(50)]
    for number, frame in enumerate(frames):
        x, y, w, h = place_at(number)
        turn = cv2.getRotationMatrix2D((32, 32), number, 1)
        frame[y : y + h, x : x + w] = cv2.warpAffine(scene(2, (w, h)), turn, (w, h), borderMode=cv2.BORDER_REFLECT)
    return write_video(tmp_path_factory.mktemp("clips") / "turning.mp4", frames + pan(3, 50, (320, 180)))


def test_a_box_is_followed_to_differing_frames_and_not_past_a_cut(turning):
    views = later_views(Example(turning, 0, end=4), place_at(0))
    assert 2 <= len(views) <= 3
    for view in views:
        assert 0 < view.time < 2
        assert overlaps(view.box, place_at(round(25 * view.time))) > 0.5


def test_a_clip_in_which_nothing_changes_is_one_example(tmp_path):
    assert later_views(Example(write_video(tmp_path / "a.mp4", [scene(1)] * 50), 0, end=2), Box(9, 9, 60, 60)) == []


def test_an_actions_frames_are_spread_over_its_clip(tmp_path):
    video = write_video(tmp_path / "a.mp4", numbered(200))
    assert [number_of(frame) for frame in action_frames(Example(video, 2, end=4.5))] == pytest.approx(
        [60, 80, 100], abs=6
    )
    assert len(action_frames(Example(video))) == 8
    assert [number_of(frame) for frame in action_frames(Example(video, 7.9, end=30))] == [197]


@pytest.mark.parametrize(("start", "end", "cause"), [(0, 61, "up to 60 s"), (9, 12, "no frame at 9"), (2, 1, "-1 s")])
def test_clips_that_are_refused(turning, start, end, cause):
    with pytest.raises(ShotseekError, match=cause):
        action_frames(Example(turning, start, end=end))


def test_a_clip_finds_its_object_and_its_person(demo, models):
    index, video = Index(demo.index), demo.folder / "media/launch-day.mp4"
    assert set(shots(index.find(Example(video, 8.1, box=Box(420, 60, 130, 130), end=9.9), top=3))) == LOGO
    assert set(shots(index.find(f"{video}@2.1-3.9", type="person", top=4))) == ASTRONAUT
