"""Decoding any stretch of a video, with the same frames and times as a pass over the whole."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, dropwhile, islice
from math import inf
from pathlib import Path
from typing import Any, TypeAlias

import av

from shotseek.common.arrays import Picture
from shotseek.common.errors import ShotseekError
from shotseek.indexer.media.alpha import decoder_of
from shotseek.indexer.media.animations import Animation
from shotseek.indexer.media.container import open_media, packets, picture_stream
from shotseek.indexer.media.fields import FieldJoiner
from shotseek.indexer.media.frames import Converter, Frame
from shotseek.indexer.media.probing import Video, probe, probe_quickly
from shotseek.indexer.media.timeline import Clock

__all__ = ["Frame", "Video", "decode", "frame_at", "frames_on_screen", "probe"]

ROUNDING_SECONDS = 0.001
"""Times are printed, and kept by Matroska, to the millisecond. One that is this close to a frame's means that frame."""

TimedFrames: TypeAlias = Generator[tuple[float, av.VideoFrame | None], None, None]
"""Frames with their seconds, in the order shown. None stands for a packet that did not decode."""


def decode(video: Video, start: float = 0, end: float = inf, damage: list[str] | None = None) -> Iterator[Frame]:
    """The frames with start <= time < end, in seconds from the first frame.

    Once they are exhausted, a line for each kind of fault in that stretch is appended to `damage`, if it is given.
    """
    converter = Converter(video.width, video.height, video.turn, video.alpha_may_be_padding)
    faults = [time for time in video.holes if start <= time < end]
    with closing(_timed_frames(video, start)) as timed:
        for time, decoded in timed:
            if start <= time < end and (decoded is None or decoded.is_corrupt):
                faults.append(time)
            if decoded is not None and time >= end:
                break
            if decoded is not None and time >= start:
                yield Frame(time, decoded, converter)
    if damage is None:
        return
    if video.cut_short:
        # A truncated file ends in half a packet, which should not be reported as damage too.
        faults = [time for time in faults if time < video.duration - 1]
    if faults:
        damage.append(f"damaged at {min(faults):.1f} s")
    if video.cut_short and start < video.duration <= end:
        damage.append(f"cut short at {video.duration:.1f} s")


def frames_on_screen(video: Video, start: float) -> Generator[Frame, None, None]:
    """The frame that is on screen at `start`, then all later ones. A time outside the video is refused."""
    if not 0 <= start < inf:
        raise ShotseekError(f"{video.path} has no frame at {start:g} s. Times count from 0.")
    converter = Converter(video.width, video.height, video.turn, video.alpha_may_be_padding)
    with closing(_timed_frames(video, start)) as timed:
        frames = (Frame(time, decoded, converter) for time, decoded in timed if decoded is not None)
        shown: list[Frame] = []
        for frame in frames:
            if frame.time > start + ROUNDING_SECONDS:
                yield from chain(shown, [frame], frames)
                return
            shown = [frame]
    # No frame begins after `start`. The last one may be held for long, so only the video's duration can tell.
    if not shown or start > shown[0].time + 1 / video.frame_rate:
        duration = video.duration if video.is_animation else probe(video.path).duration
        if not shown or start > duration + ROUNDING_SECONDS:
            raise ShotseekError(f"{video.path} has no frame at {start:g} s. Give a time before {duration:g} s.")
    yield shown[0]


def frame_at(path: Path, seconds: float) -> Picture:
    """The picture on screen at that time, at display size."""
    with closing(frames_on_screen(probe_quickly(path), seconds)) as frames:
        return next(frames).picture()


def _timed_frames(video: Video, start: float) -> TimedFrames:
    """Frames from one at or before `start` onwards."""
    if video.is_animation:
        return _animation_frames(video)
    if video.clock is None:
        return _frames_by_counting(video, start)
    return _frames_by_seeking(video, video.clock, start)


def _animation_frames(video: Video) -> TimedFrames:
    with closing(Animation(video.path).frames()) as frames:
        for time, (_, decoded) in zip(video.frame_times[:-1].tolist(), frames, strict=False):
            yield time, decoded


def _frames_by_seeking(video: Video, clock: Clock, start: float) -> TimedFrames:
    """Seek ever further back until decoding starts in time: without an index, a seek lands between keyframes."""
    margin = 0.0
    while start - margin > 0:
        with closing(_frames_by_timestamp(video, clock, start - margin)) as timed:
            first = next((entry for entry in timed if entry[1] is not None), None)
            if first is not None and first[0] <= start:
                yield from chain([first], timed)
                return
        margin = 2 * margin + 1
    yield from _frames_by_timestamp(video, clock, None)


def _frames_by_timestamp(video: Video, clock: Clock, seek_to: float | None) -> TimedFrames:
    """Frames timed by their own timestamps."""
    with open_media(video.path) as container:
        stream = picture_stream(container, video.path)
        source = FieldJoiner(stream).join(packets(container, stream))
        earliest = clock.origin
        if seek_to is not None:
            try:
                container.seek(min(clock.stamp(seek_to), 2**62), stream=stream)
            except av.FFmpegError:
                return
            source = dropwhile(lambda packet: not packet.is_keyframe, source)
            key = next(source, None)
            if key is None or key.pts is None:
                return
            source = chain([key], source)
            earliest = max(earliest, key.pts)  # frames shown before the keyframe may need the one before it
        for stamp, decoded in _decoded(stream, source):
            if stamp is not None and stamp >= earliest:
                if decoded is not None:
                    earliest = stamp + 1  # so that times only increase
                yield clock.seconds(stamp), decoded


def _frames_by_counting(video: Video, start: float) -> TimedFrames:
    """Frames timed by counting them. The count is corrected at each keyframe, so a lost frame shifts few others."""
    times = video.frame_times[:-1].tolist()
    # Frames and packets are numbered from the first keyframe.
    keyframes = (video.keyframe_packets - video.keyframe_packets[0]).tolist()
    frame_at_start = bisect_right(times, start) - 1
    last_keyframe = bisect_right(keyframes, frame_at_start) - 1
    # Decoding starts one keyframe earlier, as the frames around the last one may depend on what came before it.
    skipped = keyframes[max(0, last_keyframe - 1)]
    with open_media(video.path) as container:
        stream = picture_stream(container, video.path)
        joined = FieldJoiner(stream).join(packets(container, stream))
        source = _numbered(islice(joined, video.keyframe_packets[0], None))
        frame_number = -1
        for packet_number, decoded in _decoded(stream, islice(source, skipped, len(times))):
            if decoded is None:
                if packet_number is not None and frame_number >= 0:
                    yield times[packet_number], None
                continue
            own_keyframe = keyframes[bisect_right(keyframes, packet_number or 0) - 1]
            frame_number = max(frame_number + 1, own_keyframe)
            if frame_number < len(times):
                yield times[frame_number], decoded


def _numbered(source: Iterable["av.Packet[Any]"]) -> Iterator["av.Packet[Any]"]:
    """Stamp packets with their numbers, which the decoder hands on to their frames."""
    for number, packet in enumerate(source):
        packet.pts = packet.dts = number
        yield packet


def _decoded(
    stream: av.VideoStream, source: Iterable["av.Packet[Any]"]
) -> Iterator[tuple[int | None, av.VideoFrame | None]]:
    """Each frame with its timestamp, and the timestamp alone of each packet that the decoder refuses."""
    decoder = decoder_of(stream)
    for packet in chain(source, [None]):
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            yield None if packet is None else packet.pts, None
        else:
            for frame in frames:
                yield frame.pts, frame
