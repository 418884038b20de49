"""The sound that goes with a stretch of video."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, repeat

import av
import numpy as np
from av.container import InputContainer

from shotseek.common.arrays import Array
from shotseek.indexer.media.container import open_media, packets, picture_stream
from shotseek.indexer.media.fields import FieldJoiner
from shotseek.indexer.media.probing import Video
from shotseek.indexer.media.timeline import is_broadcast

SAMPLE_RATE = 48_000
"""All sound is resampled to this many samples a second."""
LEAD_SECONDS = 2
"""Reading starts this early, since sound may be stored that far from its picture and its decoder needs warming up."""
DRIFT_SAMPLES = SAMPLE_RATE // 25
"""Blocks are laid end to end until their timestamps disagree by more than this, so that rounding makes no clicks."""
REORDERING_SECONDS = 0.25
"""Frame reordering shifts a keyframe's timestamp by less than this. A larger shift means that the clock restarted."""


def sound_channels(video: Video) -> int:
    """How many the first sound track has. 0 if there is none that can be decoded."""
    if video.is_animation:
        return 0
    with open_media(video.path) as container:
        decoders = (stream.codec_context for stream in container.streams.audio if stream.codec_context is not None)
        return next((max(1, decoder.channels) for decoder in decoders), 0)


def read_mono(video: Video, start: float, end: float, sample_rate: int) -> Iterator[Array]:
    """As `read_sound`, in pieces of (n,) float32 samples at this rate."""
    resampler = av.AudioResampler("flt", "mono", sample_rate)
    for frame in chain(read_sound(video, start, end), [None]):
        yield from (mono.to_ndarray()[0] for mono in resampler.resample(frame))


def read_sound(video: Video, start: float, end: float) -> Iterator[av.AudioFrame]:
    """The first sound track from `start` to `end` seconds, in stereo and timed from 0. Gaps are filled with silence."""
    # Positions and lengths are in samples.
    total = round((end - start) * SAMPLE_RATE)
    written = 0
    for time, samples in _blocks(video, start):
        gap = round((time - start) * SAMPLE_RATE) - written
        if written and abs(gap) <= DRIFT_SAMPLES:
            gap = 0
        yield from _silence(written, min(total, written + gap))
        written += max(0, gap)
        if written >= total:
            return
        overlap = max(0, -gap)
        samples = samples[:, overlap : overlap + total - written]
        if samples.size:
            yield _frame(samples, written)
            written += samples.shape[1]
    yield from _silence(written, total)


def _blocks(video: Video, start: float) -> Iterator[tuple[float, Array]]:
    """(2, n) float32 samples with their seconds on the video's time line, from a little before `start`."""
    with open_media(video.path) as container:
        resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        for offset, packet in _sound_packets(container, video, start):
            if packet.pts is None:
                continue
            time = float(packet.pts * packet.time_base) + offset
            if time < start - LEAD_SECONDS:
                continue
            with suppress(av.FFmpegError):
                for block in packet.decode():
                    # A broadcast can change its sound's format midway, and a resampler takes only one.
                    source_format = (block.format.name, block.layout.name, block.sample_rate)
                    if block.time is not None:
                        time = block.time + offset
                    block.pts = None
                    resampler = resamplers.setdefault(source_format, av.AudioResampler("fltp", "stereo", SAMPLE_RATE))
                    for stereo in resampler.resample(block):
                        yield time, stereo.to_ndarray()
                        time += stereo.samples / SAMPLE_RATE


def _sound_packets(
    container: InputContainer, video: Video, start: float
) -> Iterator[tuple[float, "av.Packet[av.AudioStream]"]]:
    """Each packet of sound, with the seconds to add to its timestamp."""
    pictures = picture_stream(container, video.path)
    sound = next(stream for stream in container.streams.audio if stream.codec_context is not None)
    if video.clock is not None:
        if start > LEAD_SECONDS:
            with suppress(av.FFmpegError):
                container.seek(video.clock.stamp(start - LEAD_SECONDS), stream=pictures)
        yield from ((video.clock.seconds(0), packet) for packet in packets(container, sound))
        return
    # The clock may restart, so the offset between timestamps and the time line is measured again at each keyframe.
    times = chain(repeat(0.0, video.keyframe_packets[0]), video.frame_times.tolist())
    offset = -float((pictures.start_time or 0) * (pictures.time_base or 0))
    tolerance = 0.0
    may_restart = is_broadcast(pictures)
    for packet in FieldJoiner(pictures).join(packets(container, pictures, sound)):
        if packet.stream_index == sound.index:
            yield offset, packet
            continue
        time = next(times, None)
        if time is not None and may_restart and packet.is_keyframe and packet.pts is not None:
            measured = time - float(packet.pts * packet.time_base)
            if abs(measured - offset) >= tolerance:
                offset = measured
                tolerance = REORDERING_SECONDS


def _silence(first: int, last: int) -> Iterator[av.AudioFrame]:
    for position in range(first, last, SAMPLE_RATE):
        yield _frame(np.zeros((2, min(SAMPLE_RATE, last - position)), np.float32), position)


def _frame(samples: Array, position: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
    frame.sample_rate = SAMPLE_RATE
    frame.time_base = Fraction(1, SAMPLE_RATE)
    frame.pts = position
    return frame
