"""Clips that any browser plays."""

from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.features import hdr
from shotseek.features.pictures import fitted
from shotseek.indexer.media import alpha, matrices
from shotseek.indexer.media.animations import has_animation_format
from shotseek.indexer.media.container import format_name, open_media, picture_stream
from shotseek.indexer.media.probing import Video, probe_quickly
from shotseek.indexer.media.sound import SAMPLE_RATE, read_sound, sound_channels
from shotseek.indexer.media.video import ROUNDING_SECONDS, frames_on_screen

MAX_SIDE = 1920
"""The longer side, in pixels, of a clip for the player. The user waits while it is encoded."""
SIGNATURE = "Cut by Shotseek"
"""Each clip's comment, by which it is known when it is to be replaced."""
TICK = Fraction(1, 90_000)
"""The unit of a clip's timestamps, in seconds: MPEG's usual 90 kHz clock."""
BT709 = 1
"""H.273's code for BT.709, which is the same for the matrix, the primaries and the transfer function."""
X264_OPTIONS = {"preset": "veryfast", "crf": "20", "bf": "0"}
"""The encoder's options: fast, of good quality, and without B-frames, so that frames are stored in the order shown."""
BROWSER_CODECS = {
    ("mov", ".mp4"): {"h264", "aac", "mp3"},
    ("mov", ".m4v"): {"h264", "aac", "mp3"},
    ("matroska", ".webm"): {"vp8", "vp9", "opus", "vorbis"},
}
"""The codecs that every current browser plays, by the demuxer's name and the file's suffix."""


def plays_in_browser(path: Path) -> bool:
    """Whether every current browser shows the file as it is, with the same picture at the same time as the index."""
    if has_animation_format(path):
        return False
    try:
        with open_media(path) as container:
            stream = picture_stream(container, path)
            if not _has_browser_codecs(container, stream, path) or not _has_plain_colours(stream):
                return False
        video = probe_quickly(path)
    except ShotseekError:
        return False
    if video.clock is None:
        return False
    # A browser counts from timestamp 0 and the index from the first frame. They must agree within half a frame.
    offset: float = video.clock.seconds(0)
    return abs(offset) < 0.5 / video.frame_rate


def _has_browser_codecs(container: InputContainer, stream: av.VideoStream, path: Path) -> bool:
    codecs = BROWSER_CODECS.get((format_name(container), path.suffix.lower()), set())
    decoders = [track.codec_context for track in (stream, *container.streams.audio[:1])]
    return all(decoder is not None and decoder.codec.canonical_name in codecs for decoder in decoders)


def _has_plain_colours(stream: av.VideoStream) -> bool:
    """Whether the video is opaque 8-bit 4:2:0, of standard dynamic range and with a common colour matrix."""
    decoder = stream.codec_context
    return (
        decoder.pix_fmt in ("yuv420p", "yuvj420p")
        and decoder.color_trc not in (hdr.PQ, hdr.HLG)
        and not alpha.has_side_stream(stream)
        and decoder.colorspace in matrices.SCALER_MATRICES
    )


def is_own_clip(path: Path) -> bool:
    with suppress(ShotseekError), open_media(path) as container:
        return container.metadata.get("comment") == SIGNATURE
    return False


def write_clip(path: Path, start: float, end: float, out: Path, max_side: int | None = MAX_SIDE) -> None:
    """Write the video `path` from `start` to `end` seconds to `out`, as an upright H.264 and AAC MP4."""
    if not start < end:
        raise ShotseekError(f"A clip from {start:g} s to {end:g} s is empty. Give an end after its start.")
    video = probe_quickly(path)
    try:
        with replacing(out) as draft, av.open(f"file:{draft}", "w", "mp4", {"movflags": "+faststart"}) as clip:
            clip.metadata["comment"] = SIGNATURE
            pictures = _add_picture_stream(clip, video, max_side)
            sound = clip.add_stream("aac", SAMPLE_RATE, layout="stereo") if sound_channels(video) else None
            length = _write_pictures(clip, pictures, video, start, end)
            if sound is not None:
                for block in chain(read_sound(video, start, start + length), [None]):
                    clip.mux(sound.encode(block))
    except (OSError, av.FFmpegError) as error:
        raise ShotseekError(
            f"{out} cannot be written ({error.strerror}). Check the folder and its free space."
        ) from error


def _end_of_last_frame(video: Video, begins: float) -> float:
    """An animation often rests on its last frame. Of other video, only the opening may have been probed."""
    usual_end = begins + 1 / video.frame_rate
    return video.duration if video.is_animation and video.duration > begins else usual_end


def _add_picture_stream(clip: OutputContainer, video: Video, max_side: int | None) -> av.VideoStream:
    stream = clip.add_stream("libx264", Fraction(video.frame_rate).limit_denominator(1001), X264_OPTIONS)
    assert isinstance(stream, av.VideoStream)
    encoder = stream.codec_context
    width, height = fitted(video.width, video.height, max_side)
    # 4:2:0 needs even sides.
    encoder.width = max(2, width // 2 * 2)
    encoder.height = max(2, height // 2 * 2)
    encoder.pix_fmt = "yuv420p"
    encoder.time_base = TICK
    encoder.color_range = ColorRange.MPEG
    encoder.colorspace = BT709
    encoder.color_primaries = BT709
    encoder.color_trc = BT709
    return stream


def _write_pictures(clip: OutputContainer, stream: av.VideoStream, video: Video, start: float, end: float) -> float:
    """Return the seconds written, which are fewer than asked for if the video ends first."""
    scaler = VideoReformatter()
    # The encoder drops a frame's duration, so it is kept here, in ticks and by timestamp, until its packet comes out.
    durations: dict[int | None, int] = {}

    def encode(frame: av.VideoFrame | None) -> None:
        for packet in stream.encode(frame):
            packet.duration = durations.pop(packet.pts)
            clip.mux(packet)

    with closing(frames_on_screen(video, start)) as frames:
        frame = next(frames)
        begins = start
        for following in chain(frames, [None]):
            ends = _end_of_last_frame(video, max(frame.time, start)) if following is None else following.time
            ends = min(end, ends)
            picture = av.VideoFrame.from_ndarray(
                frame.picture(max(stream.codec_context.width, stream.codec_context.height) + 1), "bgr24"
            )
            coded = scaler.reformat(
                picture,
                stream.codec_context.width,
                stream.codec_context.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            coded.pts = round((begins - start) / TICK)
            coded.time_base = TICK
            durations[coded.pts] = max(1, round((ends - start) / TICK) - coded.pts)
            encode(coded)
            if following is None or ends > end - ROUNDING_SECONDS:
                break
            frame = following
            begins = ends
    encode(None)
    return ends - start
