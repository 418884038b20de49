"""The subtitles inside a video file: its subtitle streams, and the closed captions among its pictures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from shotseek.indexer.media.container import open_media, packets, picture_stream
from shotseek.indexer.media.video import Video
from shotseek.indexer.subtitles import caption_data
from shotseek.indexer.subtitles.captions import Caption, track_of
from shotseek.indexer.subtitles.cea608 import Pair, decode_captions
from shotseek.indexer.subtitles.cues import Subtitles, shifted
from shotseek.indexer.subtitles.files import encoding_of
from shotseek.indexer.subtitles.markup import styled_lines, tagged_lines

TAGGED_CODECS = ("subrip", "text", "webvtt")
"""A packet of these is the caption's text. It is read as it is, since FFmpeg refuses any encoding but UTF-8."""
STYLED_CODECS = ("ass", "ssa")
"""So is a packet of these, after `ASS_FIELDS` other fields."""
ASS_FIELDS = 8
CLOSED_CAPTIONS = "eia_608"


class _Packet(NamedTuple):
    """Of a subtitle stream. Times are seconds on the container's clock."""

    start: float
    end: float
    data: bytes | None
    """None if it is damaged."""


def embedded_subtitles(video: Video) -> Subtitles:
    """A track for each text stream and each channel of closed captions. No picture is decoded."""
    subtitles = Subtitles()
    if video.is_animation:
        return subtitles
    with open_media(video.path) as container:
        pictures = picture_stream(container, video.path)
        streams = []
        for stream in container.streams.subtitles:
            if problem := _why_unusable(stream):
                subtitles.notices.append(f"{video.path}: subtitle stream {stream.index} {problem}")
            else:
                streams.append(stream)
        carrier = _CaptionCarrier(video, pictures.codec_context.codec.canonical_name)
        wanted = [*streams, pictures] if carrier.codec in caption_data.CARRYING_CODECS else streams
        by_stream: dict[int, list[_Packet]] = defaultdict(list)
        for packet in packets(container, *wanted) if wanted else ():
            if packet.stream_index == pictures.index:
                carrier.add(packet)
            elif packet.pts is not None and packet.time_base is not None:
                by_stream[packet.stream_index].append(_read(packet))
        origin = float((pictures.start_time or 0) * (pictures.time_base or 0))
        for stream in streams:
            found = by_stream[stream.index]
            channels = _captions(found, _codec(stream))
            subtitles.tracks += [shifted(track_of(captions), -origin) for captions in channels]
            if damaged := sum(packet.data is None for packet in found):
                subtitles.notices.append(f"{video.path}: subtitle stream {stream.index} has {damaged} damaged cues")
    closed = list(filter(None, map(track_of, decode_captions(carrier.pairs()))))
    if carrier.digital_packets > video.duration / 2 and not closed:
        subtitles.notices.append(f"{video.path} may have captions in CEA-708 alone, which is not read")
    subtitles.tracks = [track for track in subtitles.tracks + closed if track]
    return subtitles


def _codec(stream: Any) -> str:
    return str(stream.codec_context.codec.canonical_name)


def _why_unusable(stream: SubtitleStream) -> str | None:
    if stream.codec_context is None:
        return "is of a kind that FFmpeg cannot decode, such as teletext or TTML; save it as SRT beside the video"
    if _codec(stream) != CLOSED_CAPTIONS and not stream.codec_context.codec.text_sub:
        return f"holds pictures of subtitles ({_codec(stream)}), which cannot be searched; get them as text"
    return None


def _read(packet: "av.Packet[Any]") -> _Packet:
    start = float((packet.pts or 0) * packet.time_base)
    end = start + float((packet.duration or 0) * packet.time_base)
    if _codec(packet.stream) in (*TAGGED_CODECS, *STYLED_CODECS, CLOSED_CAPTIONS):
        return _Packet(start, end, bytes(packet))
    try:
        events = [piece.ass for piece in packet.decode() if isinstance(piece, AssSubtitle)]
    except av.FFmpegError:
        return _Packet(start, end, None)
    return _Packet(start, end, events[0] if events else b"")


def _captions(found: list[_Packet], codec: str) -> list[list[Caption]]:
    """Of each of a stream's channels. FFmpeg has turned the codecs that are not named here into ASS."""
    sound = [(start, end, data) for start, end, data in found if data]
    if codec == CLOSED_CAPTIONS:
        pairs = (Pair(start, *pair) for start, _, data in sound for pair in caption_data.valid_pairs(data))
        return decode_captions(pair for pair in pairs if pair.field < 2)
    encoding = encoding_of(b"\n".join(data for _, _, data in sound))
    captions = []
    for start, end, data in sound:
        text = data.decode(encoding, errors="replace")
        lines = tagged_lines(text) if codec in TAGGED_CODECS else styled_lines(text.split(",", ASS_FIELDS)[-1])
        captions.append(Caption(start, end, lines))
    return [captions]


@dataclass(frozen=True)
class _Carried:
    """The caption data in one packet of video."""

    number: int
    pts: int | None
    triples_by_picture: list[bytes]


class _CaptionCarrier:
    """Gathers the closed captions from a video's packets, which are stored in another order than they are shown."""

    def __init__(self, video: Video, codec: str) -> None:
        self.codec = codec
        self.digital_packets = 0
        self._video = video
        self._count = 0
        self._groups: list[list[_Carried]] = [[]]
        """From each keyframe to the next."""

    def add(self, packet: "av.Packet[Any]") -> None:
        opening = bytes(memoryview(packet)[: caption_data.SEARCHED_BYTES])
        if packet.is_keyframe and self._groups[-1]:
            self._groups.append([])
        triples = caption_data.atsc_triples(opening, is_escaped=self.codec != "mpeg2video")
        if by_picture := [triples] if triples else caption_data.dvd_triples(opening):
            self._groups[-1].append(_Carried(self._count, packet.pts, by_picture))
        self._count += 1

    def pairs(self) -> Iterator[Pair]:
        for group in self._groups:
            has_stamps = all(carried.pts is not None for carried in group)
            shown = sorted(group, key=lambda carried: carried.pts or 0) if has_stamps else group
            for carried, in_turn in zip(shown, group, strict=True):
                start = self._seconds(carried.pts, in_turn.number)
                for picture, triples in enumerate(carried.triples_by_picture):
                    for kind, first, second in caption_data.valid_pairs(triples):
                        self.digital_packets += kind == caption_data.DIGITAL_PACKET_START
                        if kind < 2:
                            yield Pair(start + picture / self._video.frame_rate, kind, first, second)

    def _seconds(self, pts: int | None, number: int) -> float:
        """By its timestamp, or where those cannot be trusted, by its place in the file."""
        if self._video.clock is not None and pts is not None:
            return float(self._video.clock.seconds(pts))
        times = self._video.frame_times
        return float(times[number * (len(times) - 1) // self._count])
