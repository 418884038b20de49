"""Frames look as they do in a player."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import difference, pan, scene, set_display_matrix, write_video

SCENE = cv2.GaussianBlur(scene(1), (0, 0), 2)
SAME = 4
"""Levels by which encoding changes a smooth picture."""


def first_frame(path):
    return next(decode(probe(path)))


@pytest.mark.parametrize(
    ("matrix", "upright"),
    [
        ((0, 1, -1, 0), np.rot90(SCENE, -1)),
        ((0, -1, 1, 0), np.rot90(SCENE)),
        ((-1, 0, 0, -1), np.rot90(SCENE, 2)),
        ((-1, 0, 0, 1), SCENE[:, ::-1]),
        ((1, 0, 0, -1), SCENE[::-1]),
        ((0, 1, 1, 0), SCENE.transpose(1, 0, 2)),
    ],
)
def test_the_display_matrix_is_obeyed(tmp_path, matrix, upright):
    path = set_display_matrix(write_video(tmp_path / "turned.mp4", [SCENE] * 3), *matrix)
    video, plain = probe(path), write_video(tmp_path / "plain.mp4", [upright])
    assert (video.height, video.width) == upright.shape[:2]
    assert difference(frame_at(path, 0), upright) < SAME
    assert difference(first_frame(path).glimpse, first_frame(plain).glimpse) < SAME
    write_clip(path, 0, 0.1, tmp_path / "clip.mp4")
    assert difference(frame_at(tmp_path / "clip.mp4", 0), upright) < 1.5 * SAME


@pytest.mark.parametrize(("name", "codec"), [("in-codec.ts", "libx264"), ("in-container.mov", "prores")])
def test_pixels_come_out_square(tmp_path, name, codec):
    pixels = "yuv422p10le" if codec == "prores" else "yuv420p"
    path = write_video(tmp_path / name, [SCENE] * 9, codec=codec, pixels=pixels, sample_aspect_ratio=Fraction(3, 2))
    assert difference(frame_at(path, 0), cv2.resize(SCENE, (240, 120))) < SAME


@pytest.mark.parametrize(
    "recipe",
    [
        {"pixels": "yuv420p10le"},
        {"pixels": "yuv444p"},
        {"pixels": "yuvj420p", "color_range": 2},
        {"colorspace": 1},
        {"codec": "libvpx-vp9", "color_range": 2},
        {"codec": "ffv1", "pixels": "bgr0", "options": {}},
    ],
    ids=str,
)
def test_depth_matrix_and_range_make_no_difference(tmp_path, recipe):
    frame = first_frame(write_video(tmp_path / "kind.mkv", [SCENE], **({"options": {"crf": "8"}} | recipe)))
    plain = first_frame(write_video(tmp_path / "plain.mkv", [SCENE]))
    assert difference(frame.picture(), SCENE) < SAME
    assert (frame.glimpse.shape, frame.glimpse.dtype) == ((36, 64, 3), np.uint8)
    assert difference(frame.glimpse, plain.glimpse) < SAME


def test_grey_video(tmp_path):
    grey = cv2.cvtColor(cv2.cvtColor(SCENE, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    frame = first_frame(write_video(tmp_path / "grey.mkv", [grey], codec="ffv1", pixels="gray", color_range=2))
    assert difference(frame.picture(), grey) < 1
    assert (frame.glimpse[..., 1:] == 128).all()


def test_pictures_are_reduced_but_never_enlarged(tmp_path):
    large = cv2.resize(SCENE, (3840, 2160))
    frame = first_frame(write_video(tmp_path / "4k.mp4", [large], options={"preset": "ultrafast"}, colorspace=1))
    assert difference(frame.picture(640), cv2.resize(SCENE, (640, 360))) < SAME
    assert frame.picture(5000).shape == large.shape


def test_odd_sizes(tmp_path):
    path = write_video(tmp_path / "odd.mkv", [SCENE[:75, :101]] * 2, codec="ffv1")
    assert difference(frame_at(path, 0), SCENE[:75, :101]) < SAME
    write_clip(path, 0, 1, tmp_path / "clip.mp4")
    assert frame_at(tmp_path / "clip.mp4", 0).shape == (74, 100, 3)


@pytest.mark.parametrize("max_side", [None, 120, 60])
def test_interlaced_frames_show_no_combing(tmp_path, max_side):
    moments = pan(2, 2, speed=8)
    woven = moments[0].copy()
    woven[1::2] = moments[1][1::2]
    path = write_video(
        tmp_path / "woven.mp4", [woven] * 2, pixels="yuv422p", options={"x264-params": "tff=1", "crf": "10"}
    )
    picture = first_frame(path).picture(max_side)
    top, bottom = (cv2.resize(m, picture.shape[1::-1], interpolation=cv2.INTER_AREA) for m in moments)
    assert difference(picture, top) < difference(picture, bottom) / 2


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_looks_like_the_ordinary_picture(tmp_path, transfer):
    to_bt2020 = [[0.8956, 0.0880, 0.0164], [0.0114, 0.9195, 0.0691], [0.0433, 0.3293, 0.6274]]
    nits = 203 * (SCENE / 255) ** 2.4 @ np.transpose(to_bt2020)
    if transfer == 16:
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    else:
        light = (nits / 1000) ** (1 / 1.2)
        signal = np.where(light < 1 / 12, (3 * light) ** 0.5, 0.1788 * np.log(np.abs(12 * light - 0.2847)) + 0.5599)
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    frames = [(signal * 65535).astype(np.uint16)]
    path = write_video(tmp_path / "hdr.mp4", frames, pixels="yuv420p10le", options={"crf": "5"}, **tags)
    assert difference(frame_at(path, 0), SCENE) < SAME
    assert not plays_in_browser(path)
