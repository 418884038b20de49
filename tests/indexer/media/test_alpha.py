"""What is transparent in a video gives way to the grey backdrop."""

import av
import cv2
import numpy as np
import pytest

from shotseek.features.pictures import BACKDROP
from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import SIZE, difference, number_of, numbered, scene, write_video

SCENE = cv2.GaussianBlur(scene(1), (0, 0), 2)
OPACITY = np.tile(np.repeat(np.uint8([255, 128, 0, 0]), SIZE[0] // 4), (SIZE[1], 1))
KINDS = {
    "vp8.webm": ("libvpx", "yuva420p"),
    "vp9.webm": ("libvpx-vp9", "yuva420p"),
    "vp9.mkv": ("libvpx-vp9", "yuva420p"),
    "prores.mov": ("prores_ks", "yuva444p10le"),
    "qtrle.mov": ("qtrle", "argb"),
    "png.mov": ("png", "rgba"),
    "deep-png.mov": ("png", "rgba64be"),
    "utvideo.avi": ("utvideo", "gbrap"),
    "raw.avi": ("rawvideo", "bgra"),
}


def write_layers(path, pictures, opacity, codec, pixels):
    options = {"b": "2M", "auto-alt-ref": "0", "deadline": "realtime", "g": "10"}
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, 25, options, width=SIZE[0], height=SIZE[1], pix_fmt=pixels)
        for picture in pictures:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.dstack([picture, opacity]), "bgra")))
        output.mux(stream.encode())
    return path


def on_backdrop(picture, opacity):
    share = opacity[..., None] / 255
    return (picture * share + BACKDROP * (1 - share)).round().astype(np.uint8)


@pytest.mark.parametrize("name", KINDS)
def test_pictures_glimpses_and_clips_show_the_backdrop(tmp_path, name):
    path = write_layers(tmp_path / name, [SCENE] * 2, OPACITY, *KINDS[name])
    shown = on_backdrop(SCENE, OPACITY)
    plain = next(decode(probe(write_video(tmp_path / "plain.mkv", [shown], codec="ffv1"))))
    for frame in decode(probe(path)):
        assert difference(frame.picture(), shown) < 2
        assert np.allclose(frame.picture(80)[:, 44:], BACKDROP, atol=2)
        assert difference(frame.glimpse, plain.glimpse) < 2
    write_clip(path, 0, 1, tmp_path / "clip.mp4")
    assert difference(frame_at(tmp_path / "clip.mp4", 0), shown) < 4
    assert not plays_in_browser(path)


@pytest.mark.parametrize("name", ["vp8.webm", "vp9.webm"])
def test_alpha_survives_a_seek(tmp_path, name):
    opacity = np.full(SIZE[::-1], 255, np.uint8)
    opacity[60:] = 0
    picture = frame_at(write_layers(tmp_path / name, numbered(30), opacity, *KINDS[name]), 1)
    assert number_of(picture) == 25
    assert np.allclose(picture[70:], BACKDROP, atol=2)


def test_hidden_colours_do_not_leak_into_a_reduced_picture(tmp_path):
    opacity = np.tile(np.uint8([0, 255]), (SIZE[1], SIZE[0] // 2))
    picture = np.where(opacity[..., None], np.uint8(BACKDROP), SCENE)
    path = write_layers(tmp_path / "a.mov", [picture], opacity, "png", "rgba")
    assert (next(decode(probe(path))).picture(40) == BACKDROP).all()


def test_a_palette_may_hold_transparency(tmp_path):
    palette = np.zeros((256, 4), np.uint8)
    palette[1] = 255
    with av.open(str(tmp_path / "a.mov"), "w") as output:
        stream = output.add_stream("png", 25, width=SIZE[0], height=SIZE[1], pix_fmt="pal8")
        output.mux(stream.encode(av.VideoFrame.from_ndarray((OPACITY // 255, palette), "pal8")) + stream.encode())
    frame = next(decode(probe(tmp_path / "a.mov")))
    assert frame.picture()[0, [0, -1], 0].tolist() == [255, BACKDROP]
    assert np.allclose(frame.glimpse[0, [0, -1], 0], [235, 126], atol=1)


@pytest.mark.parametrize(("name", "visible"), [("raw.avi", True), ("png.mov", False)])
def test_alpha_of_zero_throughout_is_padding_only_where_recorders_leave_it_so(tmp_path, name, visible):
    path = write_layers(tmp_path / name, [SCENE], 0 * OPACITY, *KINDS[name])
    assert difference(frame_at(path, 0), SCENE if visible else np.full_like(SCENE, BACKDROP)) < 1
