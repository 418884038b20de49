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
"""In a broadcast stream, a longer leap of the clock is a join rather than a pause."""
FALLBACK_RATE = 25
PLACEHOLDER_BYTES = 19
"""DivX and Xvid pack two frames into a packet, then add an empty one this small, which may pose as a keyframe."""


@dataclass(frozen=True)
class Stamps:
    """What the container says of n packets, in file order and in ticks of its clock. NaN where it says nothing."""

    pts: Array
    dts: Array
    lengths: Array
    is_key: Array
    is_hidden: Array
    """Needed to decode other frames, but cut out by an edit list."""

    @classmethod
    def read(cls, packets: Iterable["av.Packet[Any]"]) -> "Stamps":
        rows = array("d")
        for packet in packets:
            pts, dts = (nan if stamp is None else stamp for stamp in (packet.pts, packet.dts))
            is_key = packet.is_keyframe and packet.size > PLACEHOLDER_BYTES
            rows.extend((pts, dts, packet.duration or 0, is_key, packet.is_discard))
        table = np.array(rows).reshape(-1, 5).T
        return cls(table[0], table[1], table[2], table[3] > 0, table[4] > 0)


@dataclass(frozen=True)
class Clock:
    """Turns the timestamps of a file in which they can be trusted into seconds from its first frame."""

    origin: int
    tick: Fraction

    def seconds(self, stamp: Any) -> Any:
        return (stamp - self.origin) * self.tick.numerator / self.tick.denominator

    def stamp(self, seconds: float) -> int:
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
    """Whether the container, like MPEG-TS and MPEG-PS, allows its clock to leap."""
    return Flags.ts_discont in Flags(stream.container.format.flags)


def timeline(stamps: Stamps, stream: av.VideoStream, first: av.VideoFrame) -> tuple[Array, Clock | None]:
    """Each frame's seconds from 0, then the end; and the clock, if a decoded frame's own timestamp gives its time.

    Without a clock, frames have to be counted, and there is a time for each packet from the first keyframe on.
    `first` is the first frame that decodes.
    """
    tick = Fraction(str(stream.time_base))
    lengths = np.where(stamps.lengths > 0, stamps.lengths, 1 / nominal_rate(stream) / float(tick))
    shown = stamps.pts[~stamps.is_hidden]
    has_pts = _are_times(shown) and not _pts_are_guessed(stamps, stream)
    ticks = stamps.pts if has_pts else stamps.dts if _are_times(stamps.dts) else lengths.cumsum()
    joins = _joins(ticks, stamps, stream)
    if has_pts and first.pts is not None and not len(joins):
        # A recording that starts between keyframes opens with packets that no player shows.
        clock = Clock(int(stamps.pts[stamps.is_key & ~stamps.is_hidden].min(initial=first.pts)), tick)
        starts = np.union1d(shown[shown >= clock.origin], [clock.origin])
        return clock.seconds(_with_end(starts, lengths[stamps.pts.argmax()])), clock
    pieces = [np.zeros(1)]
    for run, spans in zip(np.split(ticks, joins), np.split(lengths, joins), strict=True):
        pieces.append(pieces[-1][-1] + _with_end(np.sort(run), spans[-1])[1:] - run.min())
    steps = np.arange(len(ticks) + 1)
    rising = np.maximum.accumulate(np.concatenate(pieces) - steps / 8) + steps / 8  # parts equal stamps
    rising = rising[stamps.is_key.argmax() :]
    return Clock(0, tick).seconds(rising - rising[0]), None


def _are_times(ticks: Array) -> bool:
    return not np.isnan(ticks).any() and len(np.unique(ticks)) > len(ticks) / 2


def _pts_are_guessed(stamps: Stamps, stream: av.VideoStream) -> bool:
    """Whether frames are reordered but stamped in file order, as in AVI or a raw stream that was wrapped later."""
    if not stream.codec_context.has_b_frames:
        return False
    in_file_order = bool((np.diff(stamps.pts) > 0).all()) and not stamps.is_key.all()
    return stream.container.format.name == "avi" or (in_file_order and stream.codec_context.name in ("h264", "hevc"))


def _joins(ticks: Array, stamps: Stamps, stream: av.VideoStream) -> Array:
    """The numbers of the packets at which the clock starts anew."""
    steps = np.diff(ticks) * float(stream.time_base or 0)
    is_join = (steps < 0) & (stamps.is_key & ~stamps.is_hidden)[1:]  # a keyframe is shown after all packets before it
    if is_broadcast(stream):
        is_join |= (np.abs(steps) > JOIN_SECONDS) | (np.diff(stamps.dts) < 0)
    return np.flatnonzero(is_join) + 1


def _with_end(starts: Array, stated_length: float) -> Array:
    """Add the end of the last frame. AVI states a length of one tick, however many ticks a frame lasts."""
    shortest = np.diff(starts).min() if len(starts) > 1 else 0
    return np.append(starts, starts[-1] + max(stated_length, shortest))
