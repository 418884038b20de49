import os
import random
from fractions import Fraction

import av
import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.text.subtitles import Cue, embedded_cues, read_cues, sidecars, speech_by_shot

SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Good</i>\nmorning\n\n2\n00:00:03,000 --> 00:00:04,000\n{\\an8}1 < 2 & 3\n"
VTT = """WEBVTT

intro
00:01.000 --> 00:02.500 align:left
<v Ann>Good <00:01.500>morn<00:02.000>ing

NOTE not spoken

second cue
00:00:03.000 --> 00:00:04.000
1 &lt; 2 &amp; 3
"""
CUES = [Cue(1, 2.5, "Good morning"), Cue(3, 4, "1 < 2 & 3")]


@pytest.mark.parametrize("content", [SRT, VTT, SRT.replace(",", ".")], ids=["srt", "vtt", "dotted"])
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r")])
def test_only_speech_is_read(tmp_path, content, encoding, end):
    (tmp_path / "a.srt").write_bytes(content.replace("\n", end).encode(encoding))
    assert read_cues(tmp_path / "a.srt") == CUES


def test_a_legacy_encoding(tmp_path):
    said = "Доброе утро, сегодня мы поговорим о погоде и о том, что происходит в нашем городе."
    (tmp_path / "a.srt").write_bytes(f"1\n00:00:01,000 --> 00:00:02,000\n{said}\n".encode("cp1251"))
    assert read_cues(tmp_path / "a.srt") == [Cue(1, 2, said)]


def test_empty_files_are_silent_and_other_files_are_errors(tmp_path):
    for content in ["", "WEBVTT\n\n"]:
        (tmp_path / "a.vtt").write_text(content)
        assert read_cues(tmp_path / "a.vtt") == []
    (tmp_path / "a.vtt").write_text("shopping list")
    with pytest.raises(ShotseekError, match="no subtitles"):
        read_cues(tmp_path / "a.vtt")
    (tmp_path / "a.vtt").write_text("WEBVTT\n\n:00:01.000 --> 00:02.000\nHello")
    with pytest.raises(ShotseekError, match="malformed time"):
        read_cues(tmp_path / "a.vtt")


def test_sidecars_go_to_their_own_video(tmp_path):
    ours = ["A.SRT", "a.en.forced.vtt", "a.mp4.srt", "a.pt-BR.srt"]
    for name in ["a.mp4", "a.intro.mp4", "a.intro.srt", "a.2.srt", "ab.srt", "._a.srt", *ours]:
        (tmp_path / name).touch()
    os.utime(tmp_path, (0, 0))
    assert [path.name for path in sidecars(tmp_path / "a.mp4")] == ours
    (tmp_path / "a.intro.de.srt").touch()
    assert [path.name for path in sidecars(tmp_path / "a.intro.mp4")] == ["a.intro.de.srt", "a.intro.srt"]


@pytest.mark.parametrize("content", [SRT, VTT], ids=["srt", "vtt"])
def test_embedded_cues_count_from_the_first_frame(tmp_path, content):
    (tmp_path / "cues").write_text(content.replace("{\\an8}", ""))
    with av.open(str(tmp_path / "cues")) as source, av.open(str(tmp_path / "a.mkv"), "w") as output:
        pictures = output.add_stream("mpeg4", 10, width=32, height=32)
        subtitles = output.add_stream_from_template(source.streams.subtitles[0])
        for number in range(5, 50):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            frame.pts, frame.time_base = number, Fraction(1, 10)
            output.mux(pictures.encode(frame))
        output.mux(pictures.encode())
        for packet in source.demux():
            if packet.size:
                packet.stream = subtitles
                output.mux(packet)
    assert embedded_cues(tmp_path / "a.mkv") == [Cue(cue.start - 0.5, cue.end - 0.5, cue.text) for cue in CUES]


@pytest.mark.parametrize("seed", range(10))
def test_a_cue_goes_to_every_shot_that_it_overlaps(seed):
    chance = random.Random(seed)
    spans = [(start, start + chance.randint(1, 4)) for start in range(0, 40, 4)]
    cues = [Cue(start, start + chance.randint(1, 9), f"w{start}") for start in chance.sample(range(-5, 45), 15)]
    expected = [" ".join(cue.text for cue in cues if cue.start < end and cue.end > start) for start, end in spans]
    assert speech_by_shot(cues + cues, spans) == expected
