"""Feed each text parser damaged copies of good files. Any exception but ShotseekError is a failure.

python -m benchmarks.fuzz SECONDS [PARSER...] [--seed N]
"""

import argparse
import math
import random
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.tables import number, read_rows, text
from shotseek.evaluation import evaluate
from shotseek.indexer.shots.tables import read_shot_table
from shotseek.indexer.subtitles import caption_data
from shotseek.indexer.subtitles.captions import track_of
from shotseek.indexer.subtitles.cea608 import Pair, decode_captions
from shotseek.indexer.subtitles.cues import Cue, cues_by_shot
from shotseek.indexer.subtitles.files import read_subtitles
from shotseek.indexer.text.quotes import quote
from shotseek.indexer.text.whoosh_index import ShotText, phrases, search_text, write_text_index
from shotseek.search.topics.files import read_topics
from shotseek.search.topics.topic import Example

QRELS = "1 0 s1 1\n1 0 s2 -1\n2 0 s1 0\n"
RUN = "1 Q0 s1 1 0.9 tag\n1 Q0 s2 2 0.5 tag\n2 Q0 s1 1 -1e3 tag\n"
SAID = 'the "café is" open, 東京 don\'t'
XML_RUN = """<videoSearchResults><videoSearchRunResult pid="a"><videoSearchTopicResult tNum="1">
<item seqNum="1" shotId="s1"/><item seqNum="2" shotId="s2"/>
</videoSearchTopicResult></videoSearchRunResult></videoSearchResults>"""
XML_TOPICS = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE t SYSTEM "t.dtd"><t>
<videoInstanceTopic text="a" num="1" type="OBJECT"><imageExample src="a.mp4@1" mask="m\\a.png"/></videoInstanceTopic>
<videoInstanceTopic person="A" location="B" num="2"><imageExample src="a.bmp" target="person"/>
</videoInstanceTopic></t>"""
TOML_TOPICS = """[[topic]]
number = 1
type = "person"
examples = [{ image = "a.jpg", box = [1, 2, 3, 4] }, { image = "a.mp4@1:03.5", polygon = [[1, 2], [3, 4], [9, 4]] }]
[[topic]]
number = "b"
text = "words"
targets = [{ person = "Ann" }, { examples = [{ image = "a.mp4", time = 2, mask = "m.png" }] }]
"""
SHOT_TABLES = [
    "a s1 T00:00:00:00F25 T00:00:02:07F25\na s2 T00:00:02:08F25 T00:00:05:10F25\n",
    "Shots\n0,33\n34,68\n",
    "startframe\tstarttime\tendframe\tendtime\n0\t0.0\t9\t0.36\n10\t0.4\t20\t0.8\n",
]
COLLECTION = "<VideoFileList><VideoFile><id>1</id><filename>a.mp4</filename><use>test</use></VideoFile></VideoFileList>"
SUBRIP = [
    "1\n00:00:01,000 --> 00:00:02,500\n<i>Good</i> {\\an8}day\n\n2\n00:00:03,000 --> 00:00:04,000\nCafé\n",
    "WEBVTT\n\nNOTE a\n\nname\n00:01.000 --> 00:02.500 line:0\n<v A>1 &lt; <00:02.000>2\n",
    "0:00:01.000,0:00:02.500\nGood\nday\n\n0:00:02.500,0:00:04.000\nday\nto you\n",
]
SUBSTATION = "[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.00,0:00:02.50,{\\p1}m 0{\\p0}Good,\\Nday\n"
TTML = """<tt frameRate="30" frameRateMultiplier="1000 1001" tickRate="10" timeBase="smpte" lang="en"><body>
<div begin="5t" timeContainer="seq"><p begin="00:00:01:15" dur="2s">Good<br/><span begin="3f">day</span></p>
<p end="00:00:04.5">to you</p></div></body></tt>"""
CAPTION_CODES = [
    "\x14 ",
    "\x14p",
    "a~",
    "\x12$",
    "\x117",
    "\x14/",
    "\x1c%",
    "b ",
    "\x14!",
    "\x14-",
    "\x01\x03",
    "\x14,",
]
CLOSED_CAPTIONS = "GA94\x03\x4c " + "".join(f"\x04{code}" for code in CAPTION_CODES)
SPLINTERS = [
    *(piece.encode() for piece in "\0\t\n\r \"',;#<>&[]{}\\/@:.-=\ufeff\u2028²٣é"),
    *(b"\xff\xfe", b"\xc3", b"nan", b"inf", b"1e999", b"-1", b"0", b"true", b"[]", b"{}", b'""', b"..", b"\\u0000"),
    *(b"&#0;", b"&a;", b"-->", b"1979-05-27", b"9" * 30, b"9" * 5000, b"a" * 300, b"[" * 2000, b"<a>" * 2000),
]


def read_shots(shots: Path | None, collection: Path | None) -> None:
    if listing := read_shot_table(shots, collection).of(Path("a.mp4")):
        listing.timed(np.arange(100) / 25)


def search(path: Path) -> None:
    words = path.read_text(errors="surrogateescape")
    search_text([path.with_name("shard")], words, any_word=len(words) % 2 == 0)
    quote([[Cue(0, 1, words), Cue(1, 2, SAID)]], phrases(words))


def read_speech(path: Path) -> None:
    for track in read_subtitles(path).tracks:
        cues_by_shot(track, [(0, 2), (2, 9)])
        assert all(cue.text and "\n" not in cue.text and cue.start <= cue.end < math.inf for cue in track)


def read_closed_captions(path: Path) -> None:
    """The bytes get their parity here, or most changes would only be dropped."""
    data = path.read_bytes()
    triples = caption_data.atsc_triples(data, True) + b"".join(caption_data.dvd_triples(caption_data.DVD_MARK + data))
    pairs = [
        Pair(time, kind % 2, *(byte ^ (byte.bit_count() + 1) % 2 << 7 for byte in pair))
        for time, (kind, *pair) in enumerate(caption_data.valid_pairs(triples))
    ]
    list(map(track_of, decode_captions(pairs)))


PARSERS: dict[str, tuple[Callable[[Path], object], list[str]]] = {
    "labels": (
        lambda path: list(read_rows(path, {"file": text, "time": number, "person": text})),
        ['file;time;person\na.mp4;0,5;"Lee; Ann"\nb.mp4;2;Bo\n'],
    ),
    "qrels": (lambda path: evaluate(path, path.with_name("run")), [QRELS, "1 0 s1 1 1\n1 0 s2 2 -1\n1 0 s3 2 1\n"]),
    "runs": (lambda path: evaluate(path.with_name("qrels"), path), [RUN, XML_RUN]),
    "xml-topics": (read_topics, [XML_TOPICS]),
    "toml-topics": (read_topics, [TOML_TOPICS]),
    "sources": (
        lambda path: Example(path.read_text(errors="surrogateescape")),
        ["clip.mp4@1:02:03.5", "clip.mp4@3-1:02.5"],
    ),
    "shot-tables": (lambda path: read_shots(path, None), SHOT_TABLES),
    "collection": (lambda path: read_shots(None, path), [COLLECTION]),
    "subrip": (read_speech, SUBRIP),
    "substation": (read_speech, [SUBSTATION]),
    "ttml": (read_speech, [TTML]),
    "closed-captions": (read_closed_captions, [CLOSED_CAPTIONS]),
    "queries": (search, [SAID]),
}


def mutated(data: bytes, chance: random.Random) -> bytes:
    """Replace a few words, or stretches of bytes, by nothing, noise, a telling string or another part of the file."""
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start, source = chance.randint(0, len(data)), chance.randint(0, len(data))
        spans = [match.span() for match in re.finditer(rb'"[^"]*"|\w+', data)]
        stretch = (start, start + chance.choice([0, 1, 4, 40]))
        start, end = chance.choice(spans) if spans and chance.random() < 0.5 else stretch
        patches = [b"", chance.randbytes(1), data[source : source + 40], *chance.choices(SPLINTERS, k=3)]
        data = data[:start] + chance.choice(patches) + data[end:]
    return data


def fuzz(name: str, seconds: float, seed: int, path: Path) -> bool:
    parse, samples = PARSERS[name]
    for sample in samples:  # a sample that is itself refused would test nothing
        path.write_bytes(sample.encode())
        parse(path)
    chance, deadline, tried, refused = random.Random(seed), time.monotonic() + seconds, 0, 0
    while time.monotonic() < deadline:
        path.write_bytes(data := mutated(chance.choice(samples).encode(), chance))
        tried += 1
        try:
            parse(path)
        except ShotseekError:
            refused += 1
        except Exception:
            print(f"{name}: input {tried} of seed {seed} failed: {data!r}\n{traceback.format_exc()}")
            return False
    print(f"{name}: {tried} inputs, {refused} refused", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, help="for each parser")
    parser.add_argument("parsers", nargs="*", help=", ".join(PARSERS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "qrels").write_text(QRELS)
        (folder / "run").write_text(RUN)
        write_text_index(folder / "shard", [ShotText(0, [SAID], "a.mp4")])
        passed = [fuzz(name, options.seconds, options.seed, folder / "a.txt") for name in options.parsers or PARSERS]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
