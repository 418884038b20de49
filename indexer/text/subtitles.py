"""Subtitles beside a video (SRT, WebVTT) and inside it."""

import html
import re
import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import charset_normalizer
import pysubs2
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from shotseek.common.errors import ShotseekError
from shotseek.common.text import folded, read_bytes
from shotseek.indexer.media.container import open_media, packets, picture_stream

SUFFIXES = (".srt", ".vtt")
MAX_MEGABYTES = 20  # a film's subtitles take a tenth of one
FOLDER_CLOCK_TICK = 2.0  # seconds, on FAT: within one tick a folder can change and keep its time

_LABEL = re.compile(r"(.+)\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,4})*|[a-z]{4,12})")  # en, pt-br, english, forced
_HTML_TAG = re.compile(r"</?[a-zA-Z0-9][^<>\n]*>")
_ASS_MARKUP = re.compile(r"\{\\[^{}]*\}")


@dataclass(frozen=True)
class Cue:
    """Plain text, shown between two times in seconds from the video's first frame."""

    start: float
    end: float
    text: str


def sidecars(video: Path) -> list[Path]:
    """The video's subtitle files: name.srt, name.en.vtt, name.mp4.srt and so on, in any letter case."""
    changed = video.parent.stat().st_mtime
    settled = abs(time.time() - changed) > FOLDER_CLOCK_TICK
    by_owner = _subtitles_in(video.parent.absolute(), changed if settled else time.perf_counter())
    names = {name for owner in (video.stem, video.name) for name in by_owner.get(folded(owner), [])}
    return [video.with_name(name) for name in sorted(names)]


def read_cues(path: Path) -> list[Cue]:
    content = str(charset_normalizer.from_bytes(read_bytes(path, MAX_MEGABYTES)).best() or "\0")
    content = "\n".join(" ".join(line.split()) for line in content.splitlines()).strip("\ufeff\n ")
    # pysubs2 takes WebVTT's karaoke times for new cues, and its notes and cue names for speech.
    blocks = re.split(r"\n{2,}", _HTML_TAG.sub("", content).replace("<", "&lt;"))
    if is_vtt := content.startswith("WEBVTT") or not re.search(r"\d,\d+ ?-+>|:\d+:\d+\.\d+ ?-+>", content):
        blocks = [block[block.rfind("\n", 0, block.find("-->")) + 1 :] for block in blocks if "-->" in block]
    try:
        events = pysubs2.SSAFile.from_string("\n\n".join(blocks), format_="vtt" if is_vtt else "srt")
    except ValueError:
        raise ShotseekError(f"{path} has a malformed time; write each as 00:01:02.500") from None
    if not events and content and (blocks or not content.startswith("WEBVTT")):
        raise ShotseekError(f"{path} holds no subtitles that can be read; save it as SRT or WebVTT, in UTF-8")
    cues = (Cue(event.start / 1000, event.end / 1000, _plain(event.text)) for event in events)
    return [cue for cue in cues if cue.text]


def embedded_cues(video: Path) -> list[Cue]:
    """The cues of the file's text subtitle streams, one stream after another. No picture is decoded."""
    with open_media(video) as container:
        streams = [s for s in container.streams.subtitles if s.codec_context and s.codec_context.codec.text_sub]
        if not streams:
            return []
        pictures = picture_stream(container, video)
        cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams}
        for packet in packets(container, *streams):
            if packet.pts is None or packet.time_base is None:
                continue
            start, length = float(packet.pts * packet.time_base), float((packet.duration or 0) * packet.time_base)
            cues[packet.stream.index].append(Cue(start, start + length, _text_of(packet)))
        origin = float((pictures.start_time or 0) * (pictures.time_base or 0))
    return [
        Cue(cue.start - origin, cue.end - origin, cue.text) for stream in cues.values() for cue in stream if cue.text
    ]


def speech_by_shot(cues: Iterable[Cue], spans: Sequence[tuple[float, float]]) -> list[str]:
    """What is said in each of a video's shots, given their (start, end) in order.

    A cue that crosses a cut goes whole to both shots, since nothing says when each of its words is spoken.
    """
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    said: list[dict[str, None]] = [{} for _ in spans]  # ordered sets: a sidecar often repeats an embedded stream
    for cue in cues:
        stop = bisect_left(starts, cue.end) if cue.end > cue.start else bisect_right(starts, cue.start)
        for shot in range(bisect_right(ends, cue.start), stop):
            said[shot][cue.text] = None
    return [" ".join(texts) for texts in said]


@lru_cache(maxsize=64)
def _subtitles_in(folder: Path, _version: float) -> dict[str, list[str]]:
    """Subtitle files by the name of their video. `a.intro.srt` goes with `a.intro.mp4` before `a.mp4`."""
    files = [file for file in folder.iterdir() if not file.name.startswith(".")]
    others = [file for file in files if file.suffix.lower() not in SUFFIXES]
    owners = {folded(name) for file in others for name in (file.stem, file.name)}
    by_owner = defaultdict(list)
    for file in files:
        if file.suffix.lower() in SUFFIXES and file.is_file():
            owner = folded(file.stem)
            while owner not in owners and (labelled := _LABEL.fullmatch(owner)):
                owner = labelled[1]
            by_owner[owner].append(file.name)
    return by_owner


def _text_of(packet: "av.Packet[SubtitleStream]") -> str:
    try:
        pieces = packet.decode()
    except av.InvalidDataError:  # one damaged cue is no reason to lose the rest
        return ""
    # An ASS event has eight fields before its text.
    lines = [piece.ass.split(b",", 8)[-1] for piece in pieces if isinstance(piece, AssSubtitle)]
    return _plain(b" ".join(lines).decode(errors="replace"))


def _plain(text: str) -> str:
    text = re.sub(r"\\[Nnh]|\0", " ", _ASS_MARKUP.sub("", text))
    return " ".join(re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text).split())
