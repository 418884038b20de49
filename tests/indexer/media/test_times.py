"""Every kind of file gives the right frame at the right time, from wherever decoding starts."""

import pickle
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import SIZE, TONE_RATE, beep, number_of, numbered, write_video

COUNT = 100
SOUND = beep(4, at=3)
MPEG2 = {"codec": "mpeg2video", "options": {"bf": "2", "g": "12"}}
KINDS = {
    "plain.mp4": {"sound": SOUND},
    "longer-sound.mkv": {"sound": beep(6, at=3)},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "prores.MOV": {"codec": "prores", "pixels": "yuv422p10le", "sound": SOUND, "sound_codec": "pcm_s16le"},
    "hevc.mp4": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}, "sound": SOUND, "sound_codec": "libopus"},
    "simple.avi": {"codec": "mpeg4", "sound": SOUND, "sound_codec": "pcm_s16le"},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "bframes.avi": {"sound": SOUND, "sound_codec": "pcm_s16le"},
    "dvd.mpg": {**MPEG2, "sound": SOUND, "sound_codec": "mp2"},
    "small-frames.mpg": {"codec": "mpeg1video", "options": {"bf": "2", "b": "50k"}},
    "h264.mpg": {},
    "broadcast.mxf": {**MPEG2, "sound": SOUND, "sound_codec": "pcm_s16le"},
    "offset.ts": {"times": 601 + np.arange(COUNT) / 25, "sound": SOUND},
    "wraps.ts": {"times": 95_442 + np.arange(COUNT) / 25},
    "opengop.ts": {"options": {"x264-params": "open-gop=1:b-adapt=0", "g": "22"}},
    "refresh.ts": {"options": {"x264-params": "intra-refresh=1"}},
    "raw.h264": {},
    "opengop.h264": {"options": {"x264-params": "open-gop=1:b-adapt=0", "g": "22"}},
    "raw.m2v": MPEG2,
    "flash.flv": {"sound": SOUND},
    "windows.wmv": {"codec": "wmv2"},
}
JOINED = ["joined.ts", "leap.ts", "joined.mpg"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each file shows frames 0 to 99 in 4 s."""
    folder = tmp_path_factory.mktemp("kinds")
    for name, recipe in KINDS.items():
        write_video(folder / name, numbered(COUNT), **recipe)
    for name in JOINED:
        recipe = {"sound_codec": "mp2"} | (MPEG2 if name.endswith("mpg") else {})
        first = write_video(folder / name, numbered(50), sound=SOUND[: 2 * TONE_RATE], **recipe).read_bytes()
        times = np.arange(50) / 25 + (500 if name == "leap.ts" else 0)
        size = (256, 192) if name == "joined.ts" else SIZE
        second = write_video(
            folder / name, numbered(50, size, first=50), times=times, sound=SOUND[2 * TONE_RATE :], **recipe
        )
        second.write_bytes(first + second.read_bytes())
    return folder


def seen(frames):
    return [(frame.time, number_of(frame.picture())) for frame in frames]


@pytest.mark.parametrize("name", [*KINDS, *JOINED])
def test_a_full_pass_gives_every_frame_at_its_time(made, name):
    video, damage = pickle.loads(pickle.dumps(probe(made / name))), []
    frames = list(decode(video, damage=damage))
    assert [number for _, number in seen(frames)] == list(range(COUNT))
    assert [frame.time for frame in frames] == video.frame_times[:-1].tolist()
    assert video.frame_times == pytest.approx(np.arange(COUNT + 1) / 25, abs=1e-6)
    assert {frame.picture().shape for frame in frames} == {(video.height, video.width, 3)} == {(120, 160, 3)}
    assert damage == []


@pytest.mark.parametrize("name", [*KINDS, *JOINED])
def test_segments_add_up_to_the_full_pass(made, name):
    video, damage = probe(made / name), []
    edges = [0, 0.84, 1, 2, *sorted(np.random.default_rng(0).uniform(2, 4, 3)), video.duration]
    parts = [seen(decode(video, start, end, damage)) for start, end in pairwise(edges)]
    assert [entry for part in parts for entry in part] == seen(decode(video))
    assert damage == []


@pytest.mark.parametrize("name", [*KINDS, *JOINED])
def test_frame_at_gives_the_frame_on_screen(made, name):
    asked = {0: 0, 0.99: 24, 1: 25, 1.72: 43, 2.1: 52, 3.99: 99}
    assert {time: number_of(frame_at(made / name, time)) for time in asked} == asked


@pytest.mark.parametrize("name", [*KINDS, *JOINED])
def test_a_clip_holds_exactly_its_stretch_with_the_sound_in_step(made, name, tmp_path):
    write_clip(made / name, 2.4, 3.6, clip := tmp_path / "clip.mp4")
    video, data = probe(clip), clip.read_bytes()
    assert [number for _, number in seen(decode(video))] == list(range(60, 90))
    assert video.duration == pytest.approx(1.2, abs=1e-3)
    assert plays_in_browser(clip)
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(str(clip)) as container:
        assert bool(container.streams.audio) == (name in JOINED or "sound" in KINDS[name])
        if container.streams.audio:
            samples = np.concatenate([block.to_ndarray()[0] for block in container.decode(audio=0)])
            assert len(samples) / TONE_RATE == pytest.approx(1.2, abs=0.03)
            assert np.argmax(np.abs(samples) > 0.1) / TONE_RATE == pytest.approx(0.6, abs=0.045)


def test_only_what_every_browser_plays_is_left_unconverted(made):
    assert {name for name in KINDS if plays_in_browser(made / name)} == {"plain.mp4", "vp9.webm"}


def test_files_with_sound_timestamps_are_seekable(made):
    counted = {"xvid.avi", "bframes.avi", "raw.h264", "opengop.h264", "h264.mpg", *JOINED}
    assert {name for name in [*KINDS, *JOINED] if not probe(made / name).seekable} == counted


@pytest.mark.parametrize("seconds", [-1, 4.2, 1e30, float("nan")])
@pytest.mark.parametrize("name", ["plain.mp4", "offset.ts", "raw.h264"])
def test_a_time_outside_the_video_is_refused(made, name, seconds):
    with pytest.raises(ShotseekError, match="has no frame at"):
        frame_at(made / name, seconds)


def test_a_clip_ends_with_its_video_and_an_empty_one_is_refused(made, tmp_path):
    write_clip(made / "plain.mp4", 3.5, 60, tmp_path / "end.mp4")
    assert probe(tmp_path / "end.mp4").duration == pytest.approx(0.5, abs=1e-3)
    for start, end in (2, 2), (9, 10):
        with pytest.raises(ShotseekError):
            write_clip(made / "plain.mp4", start, end, tmp_path / "empty.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["end.mp4"]


def test_times_come_from_timestamps_when_the_rate_varies(tmp_path):
    times = [*np.arange(10) / 5, *(2 + np.arange(100) / 50)]
    video = probe(write_video(tmp_path / "vfr.mp4", numbered(110), times=times, rate=50))
    assert [frame.time for frame in decode(video)] == pytest.approx(times)
    assert number_of(frame_at(video.path, 1.99)) == 9


def test_a_fractional_rate_does_not_drift(tmp_path):
    video = probe(write_video(tmp_path / "ntsc.mov", numbered(60), rate=Fraction(30000, 1001)))
    assert (video.frame_rate, video.duration) == pytest.approx((29.97003, 2.002))


def test_a_single_frame_is_a_video(tmp_path):
    video = probe(write_video(tmp_path / "one.mp4", numbered(1, first=7)))
    assert (seen(decode(video)), video.duration) == ([(0, 7)], 0.04)


def test_frames_hidden_by_an_edit_list_are_left_out(tmp_path):
    video = probe(write_video(tmp_path / "trimmed.mp4", numbered(50), times=(np.arange(50) - 10) / 25))
    assert seen(decode(video)) == [(step / 25, step + 10) for step in range(40)]
    assert not video.cut_short


@pytest.mark.parametrize("name", ["offset.ts", "joined.ts"])
def test_a_recording_that_starts_between_keyframes_counts_from_its_first_picture(made, name, tmp_path):
    data = (made / name).read_bytes()
    (late := tmp_path / name).write_bytes(data[len(data) // 188 // 12 * 188 :])
    damage = []
    assert seen(decode(probe(late), damage=damage)) == [(step / 25, step + 25) for step in range(75)]
    assert damage == []
