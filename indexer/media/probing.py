"""What a video file holds, learnt from its packets and its first frame."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import check_size
from shotseek.features.turn import Turn
from shotseek.indexer.media.container import format_name, open_media, picture_stream
from shotseek.indexer.media.frames import turn_of
from shotseek.indexer.media.scan import Scan
from shotseek.indexer.media.timecode import is_timecode
from shotseek.indexer.media.timeline import Clock, Stamps, nominal_rate, timeline

INDEXED_FORMATS = {"asf", "avi", "flv", "matroska", "mov", "mxf"}
"""Containers with an index and one unbroken clock."""
OPENING_PACKETS = 100
"""Enough to see whether a file's timestamps can be trusted."""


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
    holes: tuple[float, ...]
    """The seconds after which the container has lost frames."""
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
        check_size(path, stream.codec_context.width, stream.codec_context.height)
        scan = Scan(container, stream)
        stamps = Stamps.read(scan.packets(packet_limit))
        if scan.first is None:
            raise ShotseekError(f"{path} has no frame that can be decoded. Check that it plays.")
        frame_times, clock = timeline(stamps, stream, scan.first)
        keyframes = np.union1d(stamps.is_key.nonzero()[0], [stamps.is_key.argmax()])
        if scan.first.format.has_palette:  # only the first packet is sure to carry it
            clock, keyframes = None, keyframes[:1]
        turn = turn_of(scan.first)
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
            keyframe_packets=keyframes,
            holes=scan.holes(frame_times, clock) if clock else (),
            cut_short=packet_limit is None and scan.fell_short(len(stamps.pts)),
        )
