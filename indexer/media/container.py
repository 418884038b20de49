"""Opening a media file with FFmpeg, which is allowed to read that file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from shotseek.common.errors import ShotseekError

DEMUXERS = (
    "asf,av1,avi,dirac,dnxhd,dv,flv,gif,gxf,h261,h263,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,"
    "mxf,nut,obu,ogg,rm,vc1,vvc,wtv,yuv4mpegpipe,aac,flac,mp3,wav"
)
"""The demuxers that FFmpeg may use, none of which opens another file or a URL.

FFmpeg picks a demuxer by content, so without this list "holiday.mp4" could be read as a playlist.
"""
_AV_MAJOR_VERSION = int(av.__version__.split(".")[0])
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if _AV_MAJOR_VERSION < 19 else {}
"""Keywords for `av.open`. PyAV 18 raises on tags that are not UTF-8 without this one; 19 copes, and has dropped it."""


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a local file for reading. FFmpeg's errors, inside the block too, become a ShotseekError."""
    if not path.is_file():
        raise ShotseekError(f"{path}: no such file. Check the path.")
    options = {"protocol_whitelist": "file", "format_whitelist": DEMUXERS}
    try:
        container = av.open(f"file:{path}", "r", container_options=options, **LENIENT_TAGS)
    except av.FFmpegError as error:
        reason = error.strerror if isinstance(error, PermissionError) else "unfinished, damaged or not a video"
        raise ShotseekError(f"{path} cannot be opened ({reason}). Check that it plays.") from error
    with container:
        try:
            yield container
        except av.FFmpegError as error:
            raise ShotseekError(f"{path} cannot be read ({error.strerror}). Check that it plays.") from error


def format_name(container: InputContainer) -> str:
    """The demuxer's first name: "mov" covers MP4 too, and "matroska" WebM."""
    return container.format.name.split(",")[0]


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The file's main video stream, set to decode on one thread. Cover art does not count."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        held = "sound but no video" if container.streams.audio else "no video"
        raise ShotseekError(f"{path} holds {held}, so there is nothing to see in it.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise ShotseekError(f"{path} uses a video codec that FFmpeg cannot decode. Convert it to H.264.")
    stream = max(streams, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
    stream.codec_context.thread_count = 1
    return stream


def packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Any]"]:
    """The streams' packets in file order, up to the point where the file ends or cannot be parsed."""
    # PyAV raises IndexError at the end of a transport stream in which a new stream turned up.
    with suppress(av.InvalidDataError, av.error.PatchWelcomeError, IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)
