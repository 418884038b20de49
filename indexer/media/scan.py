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
"""How far an intact file's packets may fall short of the header's duration, or be stored out of display order."""
UNPADDED_FORMATS = {"flv", "matroska"}
"""Containers that store packets back to back, so that a gap between two of them is a sign of damage."""
SKIPPED_BYTES = 2048
"""In those formats, a longer gap than this is too long for a header: the demuxer has skipped damaged data."""
HOLE_FRAMES = 2.5
"""A pause of over this many median frame intervals means lost frames, if a packet near it shows damage too."""


class Scan:
    """Reads a video stream's packets. The attributes and other methods are valid once `packets` is exhausted."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container = container
        self._stream = stream
        self._stream_ends: dict[int, int] = {}
        """Where each stream's packets end, in its own ticks, by stream index."""
        self._suspect_stamps: list[int] = []
        """The timestamps of video packets that are corrupt or that follow skipped data."""
        self._packet_count = 0
        self.fields = FieldJoiner(stream)
        self.first_keyframe: av.Packet[Any] | None = None
        self.first: av.VideoFrame | None = None
        """The first frame that decodes."""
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
        bytes_read = 0
        is_suspect = False
        for packet in packets(self._container, *timed):
            if is_unpadded and packet.pos is not None:
                if bytes_read > 0 and packet.pos - bytes_read > SKIPPED_BYTES:
                    is_suspect = True
                bytes_read = max(bytes_read, packet.pos) + packet.size
            index = packet.stream_index
            end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
            self._stream_ends[index] = max(end, self._stream_ends.get(index, 0))
            if index == wanted:
                if (is_suspect or packet.is_corrupt) and packet.pts is not None:
                    self._suspect_stamps.append(packet.pts)
                is_suspect = False
                self._packet_count += 1
                yield packet

    def holes(self, frame_times: Array, clock: Clock) -> tuple[float, ...]:
        """The times, in seconds, after which frames are missing from the file. The arguments come from `timeline`.

        A pause alone may be a variable frame rate, so it counts only with a damaged packet nearby.
        """
        intervals = np.diff(frame_times)
        is_pause = intervals > HOLE_FRAMES * np.median(intervals)
        suspect_times = np.sort(clock.seconds(np.array(self._suspect_stamps, float)))
        suspects_before = suspect_times.searchsorted(frame_times[:-1] - SLACK_SECONDS)
        suspects_by_end = suspect_times.searchsorted(frame_times[1:] + SLACK_SECONDS)
        has_suspect = suspects_before < suspects_by_end
        return tuple(frame_times[:-1][is_pause & has_suspect].tolist())

    def fell_short(self) -> bool:
        """Whether the header promises more than the file holds."""
        container = self._container
        stream = self._stream
        match format_name(container):
            case "mov":
                packet_ends = [entry.pos + entry.size for entry in stream.index_entries if entry.size]
                return len(packet_ends) > self._packet_count or max(packet_ends, default=0) > (container.size or 0)
            case "avi":
                promised_seconds = float(stream.frames * (stream.time_base or 0))
            case "flv" | "matroska" | "mxf":
                promised_seconds = (container.duration or 0) / av.time_base
            case _:
                return False
        reached_seconds = max(end * float(container.streams[i].time_base or 0) for i, end in self._stream_ends.items())
        return promised_seconds - reached_seconds > max(SLACK_SECONDS, 2 / nominal_rate(stream))
