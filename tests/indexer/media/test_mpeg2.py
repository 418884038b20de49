"""MPEG-2's own time codes."""

from fractions import Fraction

import numpy as np
import pytest

from shotseek.indexer.media.mpeg2 import GOP_START_CODE, Gop, read_gop
from shotseek.indexer.media.timecode import is_timecode, source_timecode
from shotseek.indexer.media.video import frame_at, probe
from tests.clips import number_of, numbered, write_video

SEQUENCE_START_CODE = b"\0\0\1\xb3"


def write_mpeg2(path, start, rate=25, tags=None, **options):
    options = {"gop_timecode": start, "bf": "2", "g": "12", "sc_threshold": "1000000000"} | options
    return write_video(path, numbered(40), codec="mpeg2video", rate=rate, tags=tags, options=options)


@pytest.mark.parametrize("name", ["a.mpg", "a.ts", "a.m2v", "a.mkv"])
@pytest.mark.parametrize(("start", "rate"), [("10:20:30:04", 25), ("01:00:59;28", Fraction(30000, 1001))])
def test_the_time_code_is_kept(tmp_path, name, start, rate):
    assert probe(write_mpeg2(tmp_path / name, start, rate)).timecode == start


def test_video_of_keyframes_alone(tmp_path):
    assert probe(write_mpeg2(tmp_path / "a.ts", "10:00:00:00", g="1", bf="0")).timecode == "10:00:00:00"


@pytest.mark.parametrize("flags", ["+cgop", "-cgop"])
@pytest.mark.parametrize("name", ["a.ts", "a.m2v"])
def test_a_recording_that_starts_late_has_the_code_of_its_first_frame_shown(tmp_path, name, flags):
    path = write_mpeg2(tmp_path / name, "10:00:00:20", flags=flags)
    data = path.read_bytes()
    second_group = data.index(SEQUENCE_START_CODE, data.index(GOP_START_CODE))
    path.write_bytes(data[(second_group // 188 - 8) * 188 :] if name == "a.ts" else data[second_group:])
    first_shown = number_of(frame_at(path, 0))
    assert first_shown > 0
    assert probe(path).timecode == source_timecode("10:00:00:20", 25, first_shown / 25)


def test_the_containers_time_code_comes_first(tmp_path):
    assert probe(write_mpeg2(tmp_path / "a.mov", "01:00:00:00", tags={"timecode": "02:00:00:00"})).timecode[:2] == "02"


def test_any_header_is_read_back_and_noise_gives_a_time_code_or_none():
    random = np.random.default_rng(0)
    for drop, hours, minutes, seconds, frames, place in random.integers([2, 24, 60, 60, 60, 1024], size=(300, 6)):
        code = int(f"{drop}{hours:05b}{minutes:06b}1{seconds:06b}{frames:06b}0000000", 2).to_bytes(4)
        picture = b"\0\0\1\0" + int(place << 6 | 8).to_bytes(2)
        label = f"{hours:02}:{minutes:02}:{seconds:02}{':;'[drop]}{frames:02}"
        assert read_gop(GOP_START_CODE + code + picture) == Gop(label, place)
        noise = read_gop(GOP_START_CODE + random.bytes(random.integers(6)) + picture)
        assert noise is None or is_timecode(noise.timecode)
