"""Video in the colour matrices that FFmpeg's scaler refuses has its true colours."""

import av
import cv2
import numpy as np
import pytest

from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import difference, scene, write_video

SCENE = cv2.GaussianBlur(scene(1), (0, 0), 2)
BLUE, GREEN, RED = cv2.split(SCENE / 255)


def ycgco():
    return GREEN / 2 + (RED + BLUE) / 4, GREEN / 2 - (RED + BLUE) / 4, (RED - BLUE) / 2


def ycbcr(red_weight, blue_weight):
    luma = red_weight * RED + (1 - red_weight - blue_weight) * GREEN + blue_weight * BLUE
    return luma, (BLUE - luma) / (2 - 2 * blue_weight), (RED - luma) / (2 - 2 * red_weight)


def constant_luminance():
    """With the divisors that BT.2020 prints. The scene has nothing in the linear foot of the curve."""
    red, green, blue = (((signal + 0.099) / 1.099) ** (1 / 0.45) for signal in (RED, GREEN, BLUE))
    luma = 1.099 * (0.2627 * red + 0.6780 * green + 0.0593 * blue) ** 0.45 - 0.099
    return (
        luma,
        (BLUE - luma) / np.where(luma >= BLUE, 1.9404, 1.5816),
        (RED - luma) / np.where(luma >= RED, 1.7184, 0.9936),
    )


def video_range(luma, first, second, chroma_span=224):
    return 16 + 219 * luma, 128 + chroma_span * first, 128 + chroma_span * second


def write_planes(path, planes, pixels="yuv444p", codec="ffv1", **tags):
    """Store (h, w) Y, Cb and Cr on the scale of 8 bits, without any conversion of colour."""
    deep = av.VideoFrame.from_ndarray((np.dstack(planes) * 256).round().astype(np.uint16), "yuv444p16le")
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, 25, {"crf": "5"}, width=deep.width, height=deep.height, pix_fmt=pixels)
        frame = deep.reformat(format=pixels)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        output.mux(stream.encode(frame) + stream.encode())
    return path


Y, CG, CO = ycgco()
KINDS = {
    "YCgCo": (video_range(Y, CG, CO, 219), {"colorspace": 8}),
    "YCgCo, full range": ((255 * Y, 128 + 255 * CG, 128 + 255 * CO), {"colorspace": 8, "color_range": 2}),
    "constant luminance": (video_range(*constant_luminance()), {"colorspace": 10}),
    "YDzDx": (video_range(GREEN, (0.986566 * BLUE - GREEN) / 2, (RED - 0.991902 * GREEN) / 2), {"colorspace": 11}),
    "derived": (video_range(*ycbcr(0.2627, 0.0593)), {"colorspace": 12, "color_primaries": 9}),
    "derived, constant": (video_range(*constant_luminance()), {"colorspace": 13, "color_primaries": 9}),
    "reserved": (video_range(*ycbcr(0.299, 0.114)), {"colorspace": 3}),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "codec", "pixels"), [("a.mp4", "libx264", "yuv420p"), ("a.mkv", "ffv1", "yuv444p10le")]
)
def test_pictures_glimpses_and_clips_have_the_true_colours(tmp_path, kind, name, codec, pixels):
    planes, tags = KINDS[kind]
    path = write_planes(tmp_path / name, planes, pixels, codec, **tags)
    frame = next(decode(probe(path)))
    plain = next(decode(probe(write_video(tmp_path / "plain.mkv", [SCENE], codec="ffv1"))))
    assert difference(frame.glimpse, plain.glimpse) < 2
    assert difference(frame.picture(), SCENE) < 4
    assert pixels == "yuv420p" or difference(frame.picture(), SCENE) < 1
    assert difference(frame.picture(80), cv2.resize(SCENE, (80, 60), interpolation=cv2.INTER_AREA)) < 4
    write_clip(path, 0, 1, tmp_path / "clip.mp4")
    assert difference(frame_at(tmp_path / "clip.mp4", 0), SCENE) < 6
    assert kind == "reserved" or not plays_in_browser(path)


def test_reversible_ycgco(tmp_path):
    planes = 255 * Y / 4, 128 + 255 * CG / 2, 128 + 255 * CO / 2
    path = write_planes(tmp_path / "a.mkv", planes, "yuv444p10le", colorspace=16, color_range=2)
    assert difference(frame_at(path, 0), SCENE) < 1


@pytest.mark.parametrize("pixels", ["gray", "yuva444p16le"])
@pytest.mark.parametrize("matrix", range(18))
def test_no_tag_is_refused_and_grey_stays_grey(tmp_path, matrix, pixels):
    flat = np.full((16, 16), 128.0)
    frame = next(decode(probe(write_planes(tmp_path / "a.mkv", [flat / 4, flat, flat], pixels, colorspace=matrix))))
    assert np.ptp(frame.picture()) <= 2
    assert np.allclose(frame.glimpse[..., 1:], 128, atol=2)
