"""Subtitle streams and closed captions inside videos."""

import random
from fractions import Fraction

import av
import numpy as np
import pytest

from shotseek.indexer.media.video import probe
from shotseek.indexer.subtitles.captions import track_of
from shotseek.indexer.subtitles.cea608 import Pair, decode_captions
from shotseek.indexer.subtitles.cues import Cue
from shotseek.indexer.subtitles.streams import embedded_subtitles
from tests.clips import pan, write_video
from tests.indexer.text.test_subtitles import CUES, SRT, VTT

LOAD, ROLL_UP, PAINT, ERASE, RETURN, SHOW, ROW = (bytes([0x14, code]) * 2 for code in b"\x20\x25\x29\x2c\x2d\x2f\x70")
STYLED = """[Script Info]
[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.50,A,,0,0,0,,{\\i1}Good\\Nmorning
Dialogue: 0,0:00:03.00,0:00:04.00,A,,0,0,0,,1 < 2 & 3
"""


def with_stream(folder, content):
    """A video whose first frame is at 0.5 s."""
    (folder / "cues").write_bytes(content)
    with av.open(str(folder / "cues")) as source, av.open(str(folder / "a.mkv"), "w") as output:
        pictures = output.add_stream("mpeg4", 10, width=32, height=32)
        subtitles = output.add_stream_from_template(source.streams.subtitles[0], opaque=True)
        for number in range(5, 50):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            frame.pts, frame.time_base = number, Fraction(1, 10)
            output.mux(pictures.encode(frame))
        output.mux(pictures.encode())
        for packet in source.demux():
            if packet.size:
                packet.stream = subtitles
                output.mux(packet)
    return embedded_subtitles(probe(folder / "a.mkv"))


@pytest.mark.parametrize("content", [SRT, VTT, STYLED], ids=["srt", "vtt", "ass"])
def test_embedded_cues_count_from_the_first_frame(tmp_path, content):
    assert with_stream(tmp_path, content.encode()).tracks == [[Cue(a.start - 0.5, a.end - 0.5, a.text) for a in CUES]]


def test_a_stream_in_a_legacy_encoding(tmp_path):
    said = "Доброе утро, сегодня мы поговорим о погоде"
    assert with_stream(tmp_path, SRT.replace("morning", said).encode("cp1251")).tracks[0][0].text == f"Good {said}"


def test_a_stream_of_pictures_gets_a_notice(tmp_path):
    segment = b"PG" + (90_000).to_bytes(4) * 2 + b"\x80\0\0"
    (notice,) = with_stream(tmp_path, segment * 8).notices
    assert "holds pictures of subtitles (hdmv_pgs_subtitle)" in notice


def typed(text):
    return text.encode() + b"\0" * (len(text) % 2)


def pairs_by_frame(script):
    """One pair a frame with odd parity, from the bytes that are sent from each frame on."""
    pairs = {}
    for first, data in script.items():
        coded = bytes(byte | (byte.bit_count() + 1) % 2 << 7 for byte in data)
        pairs |= {first + at // 2: coded[at : at + 2] for at in range(0, len(coded), 2)}
    return pairs


def decoded(script, field=0):
    pairs = (Pair(frame, field, *pair) for frame, pair in sorted(pairs_by_frame(script).items()))
    return list(map(track_of, decode_captions(pairs)))


def captioned(path, codec, script, carrier="atsc"):
    """Six seconds at 25 frames a second, stored out of order, with captions among each picture's headers."""
    options = {"bf": "2", "x265-params": "log-level=none"} if codec == "libx265" else {"bf": "2"}
    plain, pairs = (
        write_video(path.with_name("plain.ts"), pan(1, 150), codec=codec, options=options),
        pairs_by_frame(script),
    )
    with av.open(plain) as source, av.open(path, "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux() if packet.size):
            frame, data = (packet.pts - source.streams.video[0].start_time) // 3600, bytes(packet)
            payload = b"GA94\3\x42\xff\xfc" + pairs.get(frame, b"\x80\x80") + b"\xfa\0\0\xff"
            if carrier == "dvd":
                group = (b"\xff" + pairs.get(frame + at, b"\x80\x80") + b"\xfe\x80\x80" for at in range(15))
                payload = b"CC\1\xf8\x9e" + b"".join(group) if frame % 15 == 0 else b"none"
            if codec == "mpeg2video":
                at, unit = data.index(b"\0\0\1\1"), b"\0\0\1\xb2" + payload
            else:
                header = b"\x06" if codec == "libx264" else b"\x4e\x01"
                at, unit = data.rindex(b"\0\0\1"), b"\0\0\1" + header + bytes([4, len(payload) + 3]) + b"\xb5\0\x31"
                unit += payload + b"\x80"
            copy = av.Packet(data[:at] + unit + data[at:])
            copy.pts, copy.dts, copy.time_base, copy.stream = packet.pts, packet.dts, packet.time_base, stream
            copy.is_keyframe = packet.is_keyframe
            output.mux(copy)
    return path


@pytest.mark.parametrize(
    ("name", "codec", "carrier"),
    [
        ("a.ts", "libx264", "atsc"),
        ("a.mp4", "libx264", "atsc"),
        ("a.mkv", "libx265", "atsc"),
        ("a.ts", "mpeg2video", "atsc"),
        ("a.mkv", "mpeg2video", "dvd"),
    ],
)
def test_closed_captions_in_the_video_stream(tmp_path, name, codec, carrier):
    script = {5: LOAD + ROW + typed("a ripe") + ROW + typed("tangerine"), 55: SHOW, 95: ERASE}
    ((cue,),) = embedded_subtitles(probe(captioned(tmp_path / name, codec, script, carrier))).tracks
    assert (cue.start, cue.end, cue.text) == (pytest.approx(2.2), pytest.approx(3.8), "a ripe tangerine")


@pytest.mark.parametrize("seed", range(20))
def test_every_mode_gives_each_word_once_and_in_time(seed):
    chance, script, expected = random.Random(seed), {}, []
    for start in range(0, 600, 100):
        words = [f"w{start:03}", *chance.choices(["the", "no!", "abc"], k=2)]
        text, mode = typed(" ".join(words)), chance.choice([LOAD, ROLL_UP, PAINT])
        if mode == LOAD:
            script |= {start: LOAD + ROW + text, start + 30: SHOW, start + 60: ERASE}
            expected.append(Cue(start + 30, start + 60, " ".join(words)))
        else:
            script |= {start: mode + RETURN + ROW, start + 10: text, start + 60: chance.choice([RETURN, ERASE])}
            expected += [Cue(start + at, start + at, word) for at, word in zip((10, 12, 14), words, strict=True)]
    assert decoded(script) == [expected]


def test_channels_accents_and_other_data_in_the_same_field():
    first = ROLL_UP + typed("caf\\ U") + b"\x12\x24" * 2 + typed("ber")
    programme_data = b"\x01\x03" + typed("The News") + b"\x0f\x1d"
    second = b"\x1c\x25" * 2 + typed("ma~ana")
    tracks = decoded({0: first + programme_data + second}, field=1)
    assert [[cue.text for cue in track] for track in tracks] == [["café", "Über"], ["mañana"]]
