"""One pass over a file's packets, which also notices what is missing from it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from shotseek.common.arrays import Array
from shotseek.indexer.media.container import format_name, packets
from shotseek.indexer.media.fields import FieldJoiner
from shotseek.indexer.media.timeline import Clock, nominal_rate

SLACK_SECONDS = 0.5
"""By how much a whole file's packets may miss the length in its header, or their turn in the order shown."""
UNPADDED_FORMATS = {"flv", "matroska"}
SKIPPED_BYTES = 2048
"""In those formats, more than this between two packets is no header: the demuxer has jumped over it."""
HOLE_FRAMES = 2.5
"""A step in time of over this many usual steps has lost frames, if the packets around it are suspect too."""


class Scan:
    """Run `packets` to its end first; the rest then tells what it met."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container = container
        self._stream = stream
        self._reach: dict[int, int] = {}
        self._suspects: list[int] = []
        self._packet_count = 0
        self.fields = FieldJoiner(stream)
        self.first_keyframe: av.Packet[Any] | None = None
        self.first: av.VideoFrame | None = None
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)

    def packets(self, limit: int | None) -> Iterator["av.Packet[Any]"]:
        """The video's packets, one a frame: all, or `limit` more after the first frame."""
        source = self.fields.join(self._video_packets())
        for packet in chain(source, [None]):
            with suppress(av.FFmpegError):
                self.first = next(iter(self._stream.decode(packet)), None)
            if packet is not None:
                if packet.is_keyframe and self.first_keyframe is None:
                    self.first_keyframe = packet
                yield packet
            if self.first is not None:
                break
        yield from islice(source, limit)

    def _video_packets(self) -> Iterator["av.Packet[Any]"]:
        wanted = self._stream.index
        timed = [stream for stream in self._container.streams if stream.type in ("video", "audio", "subtitle")]
        is_unpadded = format_name(self._container) in UNPADDED_FORMATS
        read, is_suspect = 0, False
        for packet in packets(self._container, *timed):
            if is_unpadded and packet.pos is not None:
                is_suspect |= 0 < read < packet.pos - SKIPPED_BYTES
                read = max(read, packet.pos) + packet.size
            index, end = packet.stream_index, (packet.pts or packet.dts or 0) + (packet.duration or 0)
            self._reach[index] = max(end, self._reach.get(index, 0))
            if index == wanted:
                if (is_suspect or packet.is_corrupt) and packet.pts is not None:
                    self._suspects.append(packet.pts)
                is_suspect = False
                self._packet_count += 1
                yield packet

    def holes(self, frame_times: Array, clock: Clock) -> tuple[float, ...]:
        """When frames were lost before the decoder could see them. A pause alone may be a variable frame rate."""
        steps, suspects = np.diff(frame_times), np.sort(clock.seconds(np.array(self._suspects, float)))
        first = suspects.searchsorted(frame_times[:-1] - SLACK_SECONDS)
        last = suspects.searchsorted(frame_times[1:] + SLACK_SECONDS)
        return tuple(frame_times[:-1][(steps > HOLE_FRAMES * np.median(steps)) & (first < last)].tolist())

    def fell_short(self) -> bool:
        """Whether the header promises more than the file holds."""
        container, stream = self._container, self._stream
        match format_name(container):
            case "mov":
                listed = [entry.pos + entry.size for entry in stream.index_entries if entry.size]
                return len(listed) > self._packet_count or max(listed, default=0) > (container.size or 0)
            case "avi":
                promised = float(stream.frames * (stream.time_base or 0))
            case "flv" | "matroska" | "mxf":
                promised = (container.duration or 0) / av.time_base
            case _:
                return False
        reached = max(end * float(container.streams[index].time_base or 0) for index, end in self._reach.items())
        return promised - reached > max(SLACK_SECONDS, 2 / nominal_rate(stream))
