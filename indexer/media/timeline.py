"""When each frame of a video is shown, worked out from its packets without decoding them."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import nan
from typing import Any

import av
import numpy as np
from av.format import Flags

from shotseek.common.arrays import Array

JOIN_SECONDS = 10
"""In a broadcast stream, a longer jump in the timestamps is a join between two recordings rather than a pause."""
FALLBACK_RATE = 25
"""The frames a second that are assumed when a file states none."""
PLACEHOLDER_BYTES = 19
"""DivX and Xvid pack two frames into a packet, then add an empty one this small, which may pose as a keyframe."""
MIN_FRAME_TICKS = 1 / 8
"""Counted frames are kept at least this many ticks apart, so that equal timestamps still give increasing times."""


@dataclass(frozen=True)
class Stamps:
    """The container's timing of n packets, as (n,) arrays in file order. Times are in ticks, and NaN where missing."""

    pts: Array
    """Presentation timestamps."""
    dts: Array
    """Decoding timestamps."""
    lengths: Array
    """Durations, which are 0 where missing."""
    is_key: Array
    is_hidden: Array
    """Needed to decode other frames, but cut out by an edit list."""

    @classmethod
    def read(cls, packets: Iterable["av.Packet[Any]"]) -> "Stamps":
        rows = array("d")
        for packet in packets:
            pts = nan if packet.pts is None else packet.pts
            dts = nan if packet.dts is None else packet.dts
            is_key = packet.is_keyframe and packet.size > PLACEHOLDER_BYTES
            rows.extend((pts, dts, packet.duration or 0, is_key, packet.is_discard))
        table = np.array(rows).reshape(-1, 5).T
        return cls(pts=table[0], dts=table[1], lengths=table[2], is_key=table[3] > 0, is_hidden=table[4] > 0)


@dataclass(frozen=True)
class Clock:
    """Turns the timestamps of a file in which they can be trusted into seconds from its first frame."""

    origin: int
    """The first frame's timestamp."""
    tick: Fraction
    """The seconds in one unit of a timestamp."""

    def seconds(self, stamp: Any) -> Any:
        """The time of one timestamp, or of each in an array."""
        return (stamp - self.origin) * self.tick.numerator / self.tick.denominator

    def stamp(self, seconds: float) -> int:
        """The timestamp nearest to a time."""
        return self.origin + round(seconds / self.tick)


def nominal_rate(stream: av.VideoStream) -> float:
    """Frames a second, as the file's time code counts them."""
    return float(stream.guessed_rate or stream.average_rate or FALLBACK_RATE)


def field_coded_rate(stream: av.VideoStream, frame_times: Array) -> float:
    """Frames a second of field-coded video. Its container may count fields, so the frames' times decide."""
    stated = nominal_rate(stream)
    measured = 1 / float(np.median(np.diff(frame_times)))
    candidates = [stated, stated / 2, float(stream.codec_context.framerate or stated)]
    return min(candidates, key=lambda rate: abs(rate - measured))


def is_broadcast(stream: av.VideoStream) -> bool:
    """Whether the container, like MPEG-TS and MPEG-PS, allows its timestamps to jump."""
    return Flags.ts_discont in Flags(stream.container.format.flags)


def timeline(stamps: Stamps, stream: av.VideoStream, first: av.VideoFrame) -> tuple[Array, Clock | None]:
    """The (n + 1,) seconds at which each of the n frames appears and the video ends, and the video's clock.

    The clock is None if a decoded frame's own timestamp does not give its time. Frames then have to be counted, and
    there is a time for each packet from the first keyframe on.
    `stamps` are those of the packets of `stream`, and `first` is its first frame that decodes.
    """
    tick = Fraction(str(stream.time_base))
    lengths = np.where(stamps.lengths > 0, stamps.lengths, 1 / nominal_rate(stream) / float(tick))
    shown = stamps.pts[~stamps.is_hidden]
    has_pts = _are_times(shown) and not _pts_are_guessed(stamps, stream)
    if has_pts:
        ticks = stamps.pts
    elif _are_times(stamps.dts):
        ticks = stamps.dts
    else:
        ticks = lengths.cumsum()
    joins = _joins(ticks, stamps, stream)
    if has_pts and first.pts is not None and not len(joins):
        # A recording that starts between keyframes opens with packets that no player shows.
        origin = int(stamps.pts[stamps.is_key & ~stamps.is_hidden].min(initial=first.pts))
        clock = Clock(origin, tick)
        starts = np.union1d(shown[shown >= origin], [origin])
        last_length = lengths[stamps.pts.argmax()]
        return clock.seconds(_with_end(starts, last_length)), clock
    first_keyframe = stamps.is_key.argmax()
    counted = _end_to_end(ticks, lengths, joins)[first_keyframe:]
    return Clock(0, tick).seconds(counted - counted[0]), None


def _end_to_end(ticks: Array, lengths: Array, joins: Array) -> Array:
    """(n + 1,) increasing ticks from 0 for n packets and their end. Each recording starts where the last one ended."""
    pieces = [np.zeros(1)]
    for recording, recording_lengths in zip(np.split(ticks, joins), np.split(lengths, joins), strict=True):
        previous_end = pieces[-1][-1]
        frame_ends = _with_end(np.sort(recording), recording_lengths[-1])[1:]
        pieces.append(previous_end + frame_ends - recording.min())
    # A running maximum, taken without this ramp, keeps each time at least `MIN_FRAME_TICKS` after the one before.
    ramp = np.arange(len(ticks) + 1) * MIN_FRAME_TICKS
    increasing: Array = np.maximum.accumulate(np.concatenate(pieces) - ramp) + ramp
    return increasing


def _are_times(ticks: Array) -> bool:
    """Whether timestamps are usable: none is missing, and most are distinct."""
    return not np.isnan(ticks).any() and len(np.unique(ticks)) > len(ticks) / 2


def _pts_are_guessed(stamps: Stamps, stream: av.VideoStream) -> bool:
    """Whether frames are reordered but stamped in file order, as in AVI or a raw stream that was wrapped later."""
    if not stream.codec_context.has_b_frames:
        return False
    in_file_order = bool((np.diff(stamps.pts) > 0).all()) and not stamps.is_key.all()
    return stream.container.format.name == "avi" or (in_file_order and stream.codec_context.name in ("h264", "hevc"))


def _joins(ticks: Array, stamps: Stamps, stream: av.VideoStream) -> Array:
    """The numbers of the packets at which the timestamps restart, because another recording begins."""
    steps = np.diff(ticks) * float(stream.time_base or 0)
    # Within one recording, a keyframe is shown after all the packets before it.
    is_join = (steps < 0) & (stamps.is_key & ~stamps.is_hidden)[1:]
    if is_broadcast(stream):
        is_join |= (np.abs(steps) > JOIN_SECONDS) | (np.diff(stamps.dts) < 0)
    return np.flatnonzero(is_join) + 1


def _with_end(starts: Array, stated_length: float) -> Array:
    """Add the end of the last frame. AVI states a length of one tick, however many ticks a frame lasts."""
    shortest = np.diff(starts).min() if len(starts) > 1 else 0
    return np.append(starts, starts[-1] + max(stated_length, shortest))
