"""Footage that occurs twice, among footage that only looks as if it did."""

import json
import shutil

import cv2
import numpy as np
import pytest

from shotseek import Index
from tests.archives import build, still
from tests.clips import scene, write_video

RATE = 10
SIZE = (320, 180)
BARS = [(191, 191, 191), (0, 191, 191), (191, 191, 0), (0, 191, 0), (191, 0, 191), (0, 0, 191), (191, 0, 0)]


def take(place, performance, seconds):
    """Three actors wander through a set."""
    random = np.random.default_rng(performance)
    paths = cv2.resize(random.random((3, seconds + 1, 2)), (seconds * RATE, 3)) * np.subtract(SIZE, 70)
    frames = []
    for step in range(seconds * RATE):
        frame = scene(place, SIZE)
        for actor, (x, y) in enumerate(paths[:, step].astype(int)):
            frame[y : y + 70, x : x + 50] = scene([place, actor], (50, 70))
        frames.append(frame)
    return frames


def boxed(picture, share=1.0):
    scale = share * min(SIZE[0] / picture.shape[1], SIZE[1] / picture.shape[0])
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    left, top = (np.subtract(SIZE, small.shape[1::-1]) // 2).tolist()
    frame = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    frame[top : top + small.shape[0], left : left + small.shape[1]] = small
    return frame


CHANGES = {
    "cropped": lambda picture: boxed(picture[10:154, 40:296]),
    "letterboxed": lambda picture: boxed(picture, 0.75),
    "captioned": lambda picture: cv2.rectangle(picture.copy(), (10, 145), (310, 170), (120, 40, 10), cv2.FILLED),
    "mirrored": lambda picture: picture[:, ::-1],
    "turned": lambda picture: boxed(np.rot90(picture)),
}
LEADER = [cv2.resize(np.array([BARS], np.uint8), SIZE, interpolation=cv2.INTER_NEAREST)] * 30
LEADER += [0 * LEADER[0]] * 30


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reuse")
    original = LEADER + take(1, 1, 8) + take(2, 2, 8)
    write_video(folder / "original.mp4", original, rate=RATE)
    write_video(folder / "retake.mp4", LEADER + take(1, 3, 8) + take(2, 4, 8), rate=RATE)
    for number, (name, change) in enumerate(CHANGES.items(), 10):
        copied = [change(frame) for frame in original[9 * RATE : 18 * RATE]]
        write_video(folder / f"{name}.mp4", take(number, number, 3) + copied + LEADER, rate=RATE, options={"crf": "30"})
    build(folder, folder / "index", drop="faces,sift,classical")
    return Index(folder / "index")


@pytest.mark.parametrize("name", CHANGES)
def test_an_altered_copy_is_found_across_a_cut(index, name):
    found = index.reuse(index.folder.with_name(f"{name}.mp4"))
    (copy,) = (each for each in found if each.other_path.stem == "original")
    assert (copy.start, copy.end, copy.other_start, copy.other_end) == pytest.approx((3, 12, 9, 18), abs=1)


def test_other_takes_black_frames_and_test_cards_are_not_reuse(index):
    assert index.reuse(index.folder.with_name("retake.mp4")) == []


def test_each_pair_is_listed_once_without_the_media(index, cli, tmp_path):
    for name in ("original.mp4", "mirrored.mp4"):
        shutil.copy(index.folder.with_name(name), tmp_path)
    build(tmp_path, tmp_path / "index", drop="faces,sift,classical")
    for video in tmp_path.glob("*.mp4"):
        video.unlink()
    (line,) = map(json.loads, cli("reuse", "--json", "--index", tmp_path / "index").stdout.splitlines())
    assert list(line) == ["path", "start", "end", "other_path", "other_start", "other_end"]


def test_a_camera_that_sees_nothing_move_is_not_reuse(tmp_path):
    for name in ("monday", "tuesday"):
        write_video(tmp_path / f"{name}.mp4", [scene(1, SIZE)] * 40 * RATE, rate=RATE, tags={"title": name})
    build(tmp_path, tmp_path / "index", drop="faces,sift,classical")
    assert len(Index(tmp_path / "index").files()) == 2
    assert Index(tmp_path / "index").reuse() == []


def test_an_index_of_stills_has_no_reuse(tmp_path):
    build(still(tmp_path / "a.png", 1), tmp_path / "index")
    assert Index(tmp_path / "index").reuse() == []
