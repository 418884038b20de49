"""What a video file holds, learnt from its packets and its first frame."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import check_size
from shotseek.features.turn import Turn
from shotseek.indexer.media import alpha, mpeg2
from shotseek.indexer.media.animations import Animation, has_animation_format
from shotseek.indexer.media.container import format_name, open_media, picture_stream
from shotseek.indexer.media.frames import turn_of
from shotseek.indexer.media.scan import Scan
from shotseek.indexer.media.timecode import is_timecode, source_timecode
from shotseek.indexer.media.timeline import Clock, Stamps, field_coded_rate, nominal_rate, timeline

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
    """The numbers of the packets from which decoding can start, with a pair of fields as one. Never empty."""
    holes: tuple[float, ...]
    """The seconds after which the container has lost frames."""
    cut_short: bool
    alpha_may_be_padding: bool = False
    """Whether a frame whose alpha is all zero is to be taken for opaque."""
    is_animation: bool = False
    """Whether it is a GIF, PNG, WebP or AVIF file, of which any stretch costs the decoding of all frames before it."""

    @property
    def duration(self) -> float:
        return float(self.frame_times[-1])

    @property
    def seekable(self) -> bool:
        """Whether decoding can jump into the file. If not, a late start first reads all the packets before it."""
        return self.clock is not None


def probe(path: Path) -> Video:
    """Read all of a video's packets, and decode only its first frame. An animation is decoded whole."""
    return _probe_animation(path) if has_animation_format(path) else _probe(path, None)


def probe_quickly(path: Path) -> Video:
    """Enough to decode any stretch. Where the file has an index, `frame_times` cover only its opening."""
    if _has_index(path) and (video := _probe(path, OPENING_PACKETS)).seekable:
        return video
    status = path.stat()
    return _probe_once(path.absolute(), status.st_size, status.st_mtime_ns)


def _has_index(path: Path) -> bool:
    if has_animation_format(path):
        return False
    with open_media(path) as container:
        return format_name(container) in INDEXED_FORMATS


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
            raise _no_frames(path)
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
        frame_rate = field_coded_rate(stream, frame_times) if scan.fields.met_fields else nominal_rate(stream)
        tagged_timecode = next(filter(is_timecode, (found.get("timecode", "") for found in tags)), None)
        return Video(
            path,
            *turn.size(display_width, scan.first.height),
            frame_times,
            title=tags[0].get("title", "").encode(errors="ignore").decode().strip(),
            timecode=tagged_timecode or _gop_timecode(stream, scan, clock),
            frame_rate=frame_rate,
            turn=turn,
            clock=clock,
            keyframe_packets=keyframes,
            holes=scan.holes(frame_times, clock) if clock else (),
            cut_short=packet_limit is None and scan.fell_short(),
            alpha_may_be_padding=stream.codec_context.name in alpha.PADDED_CODECS,
        )


def _gop_timecode(stream: av.VideoStream, scan: Scan, clock: Clock | None) -> str | None:
    """The time code of the first frame shown, from the header of MPEG-2's first group of pictures."""
    keyframe = scan.first_keyframe
    if stream.codec_context.name not in mpeg2.CODECS or keyframe is None or scan.first is None:
        return None
    gop = mpeg2.read_gop(bytes(keyframe))
    if gop is None:
        return None
    rate = nominal_rate(stream)
    # The pictures that lead an open group cannot be decoded, and an edit list may hide others.
    if clock is not None and keyframe.pts is not None:
        unshown = gop.leading_frames - round(clock.seconds(keyframe.pts) * rate)
    else:
        unshown = 0 if scan.first.pict_type == PictureType.B else gop.leading_frames
    return source_timecode(gop.timecode, rate, max(0, unshown) / rate)


def _probe_animation(path: Path) -> Video:
    animation = Animation(path)
    delays = []
    size = None
    for delay, frame in animation.frames():
        delays.append(delay)
        size = size or (frame.width, frame.height)
    if size is None:
        raise _no_frames(path)
    return Video(
        path,
        *animation.turn.size(*size),
        frame_times=np.cumsum([0, *delays]).round(6),  # so that ten delays of 0.1 s end at 1 s exactly
        title="",
        timecode=None,
        frame_rate=1 / float(np.median(delays)),
        turn=animation.turn,
        clock=None,
        keyframe_packets=np.array([0]),
        holes=(),
        cut_short=animation.cut_short,
        is_animation=True,
    )


def _no_frames(path: Path) -> ShotseekError:
    return ShotseekError(f"{path} has no frame that can be decoded. Check that it plays.")
