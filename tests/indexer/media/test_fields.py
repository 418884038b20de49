"""Field-coded H.264 has the frames and times of any other video."""

from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from shotseek.indexer.media.clips import write_clip
from shotseek.indexer.media.h264 import HeaderReader
from shotseek.indexer.media.probing import probe_quickly
from shotseek.indexer.media.video import decode, frames_on_screen, probe
from tests.clips import TONE_RATE, beep, cut_short, numbered, write_video
from tests.fields import Coding, number_in, write_fields

CODINGS = {
    "fields": Coding(),
    "mixed": Coding("FfffF", bottom_first=True, scaling_lists=True),
    "reordered": Coding("fffF", reordered=True),
}


def seen(frames):
    return [(round(frame.time, 6), number_in(frame)) for frame in frames]


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize(
    ("suffix", "stamp_fields"),
    [*((suffix, each) for suffix in ("ts", "mp4", "mkv") for each in (True, False)), ("mov", True), ("h264", True)],
)
def test_two_fields_are_one_frame(tmp_path, coding, suffix, stamp_fields):
    path = write_fields(tmp_path / f"a.{suffix}", CODINGS[coding], 50, stamp_fields=stamp_fields)
    video = probe(path)
    damage = []
    assert video.frame_times == pytest.approx(np.arange(51) / 25)
    assert video.frame_rate == probe_quickly(path).frame_rate == 25
    for edges in [0, 2], [0, 0.4, 0.42, 0.83, 1.22, 2]:
        frames = [frame for start, end in pairwise(edges) for frame in decode(video, start, end, damage)]
        assert seen(frames) == [(number / 25, number) for number in range(50)]
    assert damage == []
    for time, number in {0.03: 0, 0.83: 20, 1.2: 30, 1.99: 49}.items():
        assert seen([next(frames_on_screen(probe_quickly(path), time))]) == [(number / 25, number)]


@pytest.mark.parametrize("suffix", ["ts", "mp4", "mkv", "h264"])
def test_a_fractional_rate(tmp_path, suffix):
    video = probe(write_fields(tmp_path / f"a.{suffix}", Coding(rate=Fraction(30000, 1001)), 60))
    assert video.frame_rate == pytest.approx(29.97, abs=0.001)
    assert video.duration == pytest.approx(2.002, abs=0.002)


@pytest.mark.parametrize("name", ["a.ts", "a.mp4", "joined.ts"])
def test_a_clip_has_its_frames_with_the_sound_in_step(tmp_path, name):
    path = write_fields(tmp_path / name, Coding(), 50, sound=beep(2, at=1))
    start = 0.4
    if name == "joined.ts":
        path.write_bytes(path.read_bytes() * 2)
        start += 2
    write_clip(path, start, start + 1.2, clip := tmp_path / "clip.mp4")
    numbers = [number_in(frame) for frame in decode(probe(clip))]
    assert numbers == pytest.approx(range(10, 40), abs=1)
    with av.open(str(clip)) as container:
        samples = np.concatenate([block.to_ndarray()[0] for block in container.decode(audio=0)])
    assert np.argmax(np.abs(samples) > 0.1) / TONE_RATE == pytest.approx(0.6, abs=0.045)


def test_fields_hidden_by_an_edit_list_are_left_out(tmp_path):
    video = probe(write_fields(tmp_path / "a.mp4", Coding(), 30, first_shown=4))
    assert seen(decode(video)) == [(step / 25, step + 4) for step in range(26)]
    assert len(video.frame_times) == 27


def test_a_recording_may_start_and_end_anywhere(tmp_path):
    path = cut_short(write_fields(tmp_path / "a.ts", Coding(), 50), 0.9)
    data = path.read_bytes()
    path.write_bytes(data[len(data) // 188 // 10 * 188 :])
    frames = seen(decode(probe(path)))[:30]
    assert frames == [(step / 25, frames[0][1] + step) for step in range(30)]


@pytest.mark.parametrize(("rate", "settings"), [(50, "tff=0"), (25, "tff=1")], ids=["50p", "MBAFF"])
def test_frame_pictures_are_not_joined(tmp_path, rate, settings):
    video = probe(write_video(tmp_path / "a.ts", numbered(20), rate=rate, options={"x264-params": settings}))
    assert video.frame_times == pytest.approx(np.arange(21) / rate)
    assert video.frame_rate == rate


def random_coding(random):
    return Coding(
        pattern="".join(random.choice(["f", "F"], 7)),
        bottom_first=bool(random.integers(2)),
        reordered=bool(random.integers(2)),
        scaling_lists=bool(random.integers(2)),
        frame_num_bits=int(random.integers(4, 17)),
        sps_id=int(random.integers(32)),
        pps_id=int(random.integers(256)),
    )


@pytest.mark.parametrize("seed", range(10))
def test_only_the_fields_of_one_frame_pair_up(seed):
    reader = HeaderReader(b"")
    previous = None
    for _, pictures in random_coding(np.random.default_rng(seed)).frames(20):
        assert reader.lone_field(memoryview(b"".join(pictures))) is None
        first, *others = (reader.lone_field(memoryview(picture)) for picture in pictures)
        assert (first is not None) == bool(others)
        assert all(second.completes(first) for second in others)
        assert previous is None or first is None or not first.completes(previous)
        previous = first


@pytest.mark.parametrize("seed", range(10))
def test_damaged_headers_raise_nothing(seed):
    random = np.random.default_rng(seed)
    _, pictures = next(random_coding(random).frames(10))
    for _ in range(100):
        data = np.frombuffer(pictures[0], np.uint8)[: random.integers(1, 120)].copy()
        data[random.integers(len(data), size=3)] = random.integers(256, size=3)
        for extradata in data.tobytes(), b"\1" + data.tobytes():
            HeaderReader(extradata).lone_field(memoryview(data.tobytes()))
