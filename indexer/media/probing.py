"""What a video file holds, learnt from its packets and its first frame."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import check_size
from shotseek.indexer.media.container import format_name, open_media, packets, picture_stream
from shotseek.indexer.media.frames import Turn
from shotseek.indexer.media.timecode import is_timecode
from shotseek.indexer.media.timeline import Clock, Stamps, nominal_rate, timeline

INDEXED_FORMATS = {"asf", "avi", "flv", "matroska", "mov", "mxf"}
"""Containers with an index and one unbroken clock."""
OPENING_PACKETS = 100
"""Enough to see whether a file's timestamps can be trusted."""
SLACK_SECONDS = 0.5
"""By how much a whole file's packets may fall short of the length in its header."""


@dataclass(frozen=True, eq=False)
class Video:
    path: Path
    width: int
    height: int
    """Upright display pixels."""
    frame_times: Array
    """(n + 1,) increasing seconds: when each of the n frames appears, then the end."""
    title: str
    timecode: str | None
    """The source's time code at the first frame."""
    frame_rate: float
    turn: Turn
    clock: Clock | None
    """None where timestamps are missing, unordered or start anew, so that frames have to be counted."""
    keyframe_packets: Array
    """The numbers of the packets from which decoding can start. Never empty."""
    cut_short: bool

    @property
    def duration(self) -> float:
        return float(self.frame_times[-1])

    @property
    def seekable(self) -> bool:
        """Whether decoding can jump into the file. If not, a late start first reads all the packets before it."""
        return self.clock is not None


def probe(path: Path) -> Video:
    """Read all of a video's packets, and decode only its first frame."""
    return _probe(path, None)


def probe_quickly(path: Path) -> Video:
    """Enough to decode any stretch. Where the file has an index, `frame_times` cover only its opening."""
    with open_media(path) as container:
        has_index = format_name(container) in INDEXED_FORMATS
    if has_index and (video := _probe(path, OPENING_PACKETS)).seekable:
        return video
    status = path.stat()
    return _probe_once(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _probe_once(path: Path, *_version: int) -> Video:
    return probe(path)


def _probe(path: Path, packet_limit: int | None) -> Video:
    with open_media(path) as container:
        stream = picture_stream(container, path)
        check_size(path, stream.width, stream.height)
        scan = _Scan(container, stream)
        stamps = Stamps.read(scan.packets(packet_limit))
        if scan.first is None:
            raise ShotseekError(f"{path} has no frame that can be decoded. Check that it plays.")
        frame_times, clock = timeline(stamps, stream, scan.first)
        turn = Turn.of(scan.first)
        display_width = max(1, round(scan.first.width * scan.pixel_aspect))
        check_size(path, display_width, scan.first.height)
        tags = [
            {key.lower(): text for key, text in found.items()}
            for found in (container.metadata, *(track.metadata for track in container.streams))
        ]
        return Video(
            path,
            *turn.size(display_width, scan.first.height),
            frame_times,
            title=tags[0].get("title", "").encode(errors="ignore").decode().strip(),
            timecode=next(filter(is_timecode, (found.get("timecode", "") for found in tags)), None),
            frame_rate=nominal_rate(stream),
            turn=turn,
            clock=clock,
            keyframe_packets=np.union1d(stamps.is_key.nonzero()[0], [stamps.is_key.argmax()]),
            cut_short=packet_limit is None and scan.fell_short(len(stamps.pts)),
        )


class _Scan:
    """One pass over a file, which notes its first frame and how far its streams reach."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container = container
        self._stream = stream
        self._reach: dict[int, int] = {}
        self.first: av.VideoFrame | None = None
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)

    def packets(self, limit: int | None) -> Iterator["av.Packet[Any]"]:
        """The video's packets: all, or `limit` more after the first frame."""
        source = self._video_packets()
        for packet in chain(source, [None]):
            with suppress(av.FFmpegError):
                self.first = next(iter(self._stream.decode(packet)), None)
            if packet is not None:
                yield packet
            if self.first is not None:
                break
        yield from islice(source, limit)

    def _video_packets(self) -> Iterator["av.Packet[Any]"]:
        wanted = self._stream.index
        timed = [stream for stream in self._container.streams if stream.type in ("video", "audio", "subtitle")]
        for packet in packets(self._container, *timed):
            index, end = packet.stream_index, (packet.pts or packet.dts or 0) + (packet.duration or 0)
            self._reach[index] = max(end, self._reach.get(index, 0))
            if index == wanted:
                yield packet

    def fell_short(self, packet_count: int) -> bool:
        """Whether the header promises more than the file holds."""
        container, stream = self._container, self._stream
        match format_name(container):
            case "mov":
                listed = [entry.pos + entry.size for entry in stream.index_entries if entry.size]
                return len(listed) > packet_count or max(listed, default=0) > (container.size or 0)
            case "avi":
                promised = float(stream.frames * (stream.time_base or 0))
            case "flv" | "matroska" | "mxf":
                promised = (container.duration or 0) / av.time_base
            case _:
                return False
        reached = max(end * float(container.streams[index].time_base or 0) for index, end in self._reach.items())
        return promised - reached > max(SLACK_SECONDS, 2 / nominal_rate(stream))
