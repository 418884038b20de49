"""Subtitle files: their formats, encodings and names."""

import os
import random
from html import escape

import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.subtitles.cues import Cue, cues_by_shot
from shotseek.indexer.subtitles.files import read_subtitles
from shotseek.indexer.subtitles.sidecars import sidecars

SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Good</i>\nmorning\n\n2\n00:00:03,000 --> 00:00:04,000\n{\\an8}1 < 2 & 3\n"
VTT = """WEBVTT

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.500 align:left
<v Ann>Good <c.yellow>morning</c>

NOTE not spoken

second cue
00:00:03.000 --> 00:00:04.000
1 &lt; 2 &amp; 3
"""
SBV = "0:00:01.000,0:00:02.500\nGood[br]morning\n\n0:00:03.000,0:00:04.000\n1 < 2 & 3\n"
ASS = r"""[Script Info]
[V4+ Styles]
Format: Name, Fontname
[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,A,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}1 < 2 & 3{a remark}
Comment: 0,0:00:01.00,0:00:02.50,A,,0,0,0,,not spoken
Dialogue: 0,0:00:01.00,0:00:02.50,A,Ann,0,0,0,,{\i1}Good\Nmorn{\k20}ing
Dialogue: 1,0:00:01.00,0:00:02.50,B,Ann,0,0,0,,{\bord4}Good\Nmorning
"""
SSA = """[Events]
Format: Marked, End, Start, Text
Dialogue: Marked=0,0:00:02.50,0:00:01.00,Good morning
Dialogue: Marked=0,0:00:04.00,0:00:03.00,1 < 2 & 3
"""
TTML = """<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="urn:p" p:frameRate="50" p:tickRate="1000" xml:lang="en">
<head><metadata>not spoken</metadata></head><body><div begin="500ms">
<p begin="00:00:00:25" dur="1.5s">Go<span>od</span><br/>morning</p>
<p begin="2500t" end="00:00:03.500">1 &lt; 2
&amp; 3</p></div></body></tt>"""
FORMATS = {"srt": SRT, "dotted": SRT.replace(",", "."), "vtt": VTT, "sbv": SBV, "ass": ASS, "ssa": SSA, "ttml": TTML}
CUES = [Cue(1, 2.5, "Good morning"), Cue(3, 4, "1 < 2 & 3")]


@pytest.fixture
def read(tmp_path):
    def tracks(content, encoding="utf-8"):
        (tmp_path / "a.srt").write_bytes(content.encode(encoding))
        return read_subtitles(tmp_path / "a.srt").tracks

    return tracks


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r"), ("utf-16-be", "\n")]
)
def test_only_speech_is_read_whatever_the_suffix(read, name, encoding, end):
    assert read(FORMATS[name].replace("\n", end), encoding) == [CUES]


@pytest.mark.parametrize(
    ("encoding", "said"),
    [
        ("cp1251", "Доброе утро, сегодня мы поговорим о погоде и о том, что было вчера."),
        ("cp1252", "Mon frère a été très étonné, mais où est-il allé après ça ?"),
        ("cp1252", "Não sei, a situação é difícil e você também não tem razão."),
        ("cp1254", "Dün akşam çok güzel bir yemek yedik, değil mi? Şimdi ışığı aç."),
        ("shift_jis", "明日は東京に行きます。天気はとても良いでしょう。"),
    ],
)
def test_legacy_encodings(read, encoding, said):
    assert read(f"1\n00:00:01,000 --> 00:00:02,000\n{said}\n", encoding) == [[Cue(1, 2, said)]]


def clock(seconds, sign):
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}".replace(".", sign)


@pytest.mark.parametrize("seed", range(60))
def test_no_cue_is_lost_however_a_file_is_laid_out(read, seed):
    chance, kind = random.Random(seed), ["srt", "vtt", "sbv", "ass", "ttml"][seed % 5]
    texts = ["It happened in", "1984", "a --> b", "Well, no: yes", "<laughs>", "é ü 東京", "10:30", "♪"]
    blank, is_numbered = chance.choice(["\n", " \n", "\n\n", ""]), chance.random() < 0.7
    expected, blocks = [], []
    for number in range(1, chance.randint(2, 12)):
        start, lines = 1234.25 * number, chance.choices(texts, k=chance.randint(1, 3))
        expected.append(Cue(start, start + 2, " ".join(lines)))
        times = [clock(time, "," if kind == "srt" else ".") for time in (start, start + 2)]
        if kind == "ass":
            blocks.append(f"Dialogue: 0,{times[0]},{times[1]},,,0,0,0,," + "\\N".join(lines) + "\n")
        elif kind == "ttml":
            blocks.append(f'<p begin="{times[0]}" end="{start + 2}s">{"<br/>".join(map(escape, lines))}</p>')
        else:
            name = f"{number}\n" if is_numbered and kind != "sbv" else ""
            opening = " \n" if chance.random() < 0.3 and (blank or name) else ""
            blocks.append(
                name + ("," if kind == "sbv" else " --> ").join(times) + f"\n{opening}" + "\n".join(lines) + "\n"
            )
    head, tail = {"vtt": ("WEBVTT\n\n", ""), "ass": ("[Events]\n", ""), "ttml": ("<tt><body>", "</body></tt>")}.get(
        kind, ("", "")
    )
    assert read(head + blank.join(blocks) + tail) == [expected]


def test_whole_seconds_and_doubled_line_ends(read):
    assert read("1\n00:00:02 --> 00:00:03\nwalrus\n") == [[Cue(2, 3, "walrus")]]
    assert read(SRT.replace("\n", "\r\r\n")) == [CUES]


@pytest.mark.parametrize("style", ["timed words", "two lines", "growing", "lingering"])
@pytest.mark.parametrize("seed", range(5))
def test_a_rolling_captions_words_count_once_when_they_are_spoken(read, style, seed):
    chance = random.Random(seed)
    lines = [[f"w{line}", *chance.choices(["the", "no"], k=2)] for line in range(chance.randint(3, 9))]
    blocks = []
    for number, words in enumerate(lines):
        start, before, line = 3 * number, " ".join(lines[number - 1]) if number else " ", " ".join(words)
        timed = words[0] + "".join(f"<{clock(start + at, '.')}><c> {words[at]}</c>" for at in (1, 2))
        blocks += {
            "timed words": [(start, start + 2.99, f"{before}\n{timed}"), (start + 2.99, start + 3, f"{line}\n ")],
            "two lines": [(start, start + 3, f"{before}\n{line}")],
            "growing": [(start + at, start + at + 1, f"{before}\n{' '.join(words[: at + 1])}") for at in range(3)],
            "lingering": [(start, min(start + 6, 3 * len(lines)), line)],
        }[style]
    (track,) = read("WEBVTT\n\n" + "".join(f"{clock(a, '.')} --> {clock(b, '.')}\n{text}\n\n" for a, b, text in blocks))
    by_shot = cues_by_shot(track, [(3 * number, 3 * number + 3) for number in range(len(lines))])
    assert [" ".join(cue.text for cue in cues).split() for cues in by_shot] == lines
    if style in ("timed words", "growing"):
        assert [cue.start for cue in track] == list(range(3 * len(lines)))


def test_a_line_that_is_said_twice_stays_twice(read):
    assert read("00:01,0 --> 00:02,0\nNo!\n\n00:02,0 --> 00:03,0\nNo!\n") == [[Cue(1, 2, "No!"), Cue(2, 3, "No!")]]


def test_ttml_keeps_languages_apart_and_times_its_spans(read):
    english = '<div xml:lang="en"><p begin="1s" end="3s"><span>Good</span> <span begin="1s">day</span></p></div>'
    french = '<div xml:lang="fr" timeContainer="seq"><p dur="1s">Eh</p><p dur="2s">Bonjour</p></div>'
    assert read(f"<tt><body>{english}{french}</body></tt>") == [
        [Cue(1, 1, "Good"), Cue(2, 2, "day")],
        [Cue(0, 1, "Eh"), Cue(1, 3, "Bonjour")],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("shopping list", "holds no subtitles"),
        ("WEBVTT\n\n:00:01.000 --> 00:02.000\nHello", "line 3: this has a malformed time"),
        ("<html><body>404</body></html>", "web page"),
        ('<tt><body><p begin="soon">a</p></body></tt>', "'soon' is not a time"),
        ('<tt><body><div backgroundImage="a.png"/></body></tt>', "pictures of subtitles"),
    ],
)
def test_a_file_that_cannot_be_used_has_its_true_cause(read, content, cause):
    with pytest.raises(ShotseekError, match=cause):
        read(content)


def test_empty_files_are_silent_and_one_bad_time_loses_no_words(read, tmp_path):
    assert [read(content) for content in ("", "WEBVTT\n\n", "[Script Info]\n")] == [[]] * 3
    assert read(SRT.replace("00:00:03,000", "00:00:O3,000")) == [[CUES[0], Cue(2.5, 2.5, CUES[1].text)]]
    assert "line 7" in read_subtitles(tmp_path / "a.srt").notices[0]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names_of(video):
    return {path.relative_to(video.parent).as_posix() for path in sidecars(video)}


def test_sidecars_go_to_their_own_video(tmp_path):
    ours = {"A.SRT", "a.en.forced.vtt", "a.mp4.srt", "a.2.eng.srt", "a.English (SDH).ass", "a.en-k7QmZp2R-x4.srt"}
    ours |= {"a_en.sbv", "a - Deutsch.ttml", "a [fr].ssa", "Subs/a.en.srt", "Subs/A/2_English.srt", "a.sup"}
    others = ["a.intro.srt", "ab.srt", "a_2.en.srt", "._a.srt", "a.xml", "a.talk.srt", "Subs/b/1.srt", "Subs/en.srt"]
    touch(tmp_path, "a.mp4", "a.intro.mp4", "a.talk.mp3", "a.en.txt", *others, *ours)
    (tmp_path / "a.de.xml").write_text(TTML)
    for folder in tmp_path, tmp_path / "Subs":
        os.utime(folder, (0, 0))
    assert names_of(tmp_path / "a.mp4") == ours | {"a.de.xml"}
    touch(tmp_path, "Subs/a.intro.de.srt")
    assert names_of(tmp_path / "a.intro.mp4") == {"Subs/a.intro.de.srt", "a.intro.srt"}


def test_a_folder_of_subtitles_serves_the_only_video_beside_it(tmp_path):
    touch(tmp_path, "film.mkv", "subtitles/2_English.srt", "subtitles/fr.srt", "subtitles/episode 2.srt")
    assert names_of(tmp_path / "film.mkv") == {"subtitles/2_English.srt", "subtitles/fr.srt"}


@pytest.mark.parametrize("seed", range(10))
def test_a_cue_goes_to_every_shot_that_it_overlaps(seed):
    chance = random.Random(seed)
    spans = [(start, start + chance.randint(1, 4)) for start in range(0, 40, 4)]
    cues = [Cue(start, start + chance.randint(1, 9), f"w{start}") for start in chance.sample(range(-5, 45), 15)]
    expected = [[cue for cue in cues if cue.start < end and cue.end > start] for start, end in spans]
    assert cues_by_shot(cues, spans) == expected
