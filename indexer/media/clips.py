"""Clips that any browser plays."""

from contextlib import closing
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.features import hdr
from shotseek.features.pictures import fitted
from shotseek.indexer.media import alpha, matrices
from shotseek.indexer.media.animations import has_animation_format
from shotseek.indexer.media.container import format_name, open_media, picture_stream
from shotseek.indexer.media.probing import Video, probe_quickly
from shotseek.indexer.media.sound import SAMPLE_RATE, read_sound
from shotseek.indexer.media.video import ROUNDING_SECONDS, frames_on_screen

MAX_SIDE = 1920
"""Larger video is reduced: someone is waiting for the clip."""
TICK = Fraction(1, 90_000)
BT709 = 1
X264 = {"preset": "veryfast", "crf": "20", "bf": "0"}
BROWSER_CODECS = {
    ("mov", ".mp4"): {"h264", "aac", "mp3"},
    ("mov", ".m4v"): {"h264", "aac", "mp3"},
    ("matroska", ".webm"): {"vp8", "vp9", "opus", "vorbis"},
}


def plays_in_browser(path: Path) -> bool:
    """Whether every current browser shows the file as it is, with the same picture at the same time as the index."""
    if has_animation_format(path):
        return False
    try:
        with open_media(path) as container:
            stream = picture_stream(container, path)
            codecs = BROWSER_CODECS.get((format_name(container), path.suffix.lower()), set())
            decoders = [track.codec_context for track in (stream, *container.streams.audio[:1])]
            if not all(decoder is not None and decoder.codec.canonical_name in codecs for decoder in decoders):
                return False
            if stream.codec_context.pix_fmt not in ("yuv420p", "yuvj420p") or stream.codec_context.color_trc in (
                hdr.PQ,
                hdr.HLG,
            ):
                return False
            if alpha.has_side_stream(stream) or stream.codec_context.colorspace not in matrices.SCALER_MATRICES:
                return False
        video = probe_quickly(path)
    except ShotseekError:
        return False
    return video.clock is not None and abs(video.clock.seconds(0)) < 0.5 / video.frame_rate


def write_clip(path: Path, start: float, end: float, out: Path) -> None:
    """Write the stretch from `start` to `end` seconds as an upright H.264 and AAC MP4."""
    if not start < end:
        raise ShotseekError(f"A clip from {start:g} s to {end:g} s is empty. Give an end after its start.")
    video = probe_quickly(path)
    has_sound = _has_sound(video)
    try:
        with replacing(out) as draft, av.open(f"file:{draft}", "w", "mp4", {"movflags": "+faststart"}) as clip:
            pictures = _picture_stream(clip, video)
            sound = clip.add_stream("aac", SAMPLE_RATE, layout="stereo") if has_sound else None
            length = _write_pictures(clip, pictures, video, start, end)
            if sound is not None:
                for block in chain(read_sound(video, start, start + length), [None]):
                    clip.mux(sound.encode(block))
    except (OSError, av.FFmpegError) as error:
        raise ShotseekError(
            f"{out} cannot be written ({error.strerror}). Check the folder and its free space."
        ) from error


def _has_sound(video: Video) -> bool:
    if video.is_animation:
        return False
    with open_media(video.path) as container:
        return any(stream.codec_context is not None for stream in container.streams.audio)


def _end_of_last_frame(video: Video, begins: float) -> float:
    """An animation often rests on its last frame. Of other video, only the opening may have been probed."""
    usual_end = begins + 1 / video.frame_rate
    return video.duration if video.is_animation and video.duration > begins else usual_end


def _picture_stream(clip: OutputContainer, video: Video) -> av.VideoStream:
    stream = clip.add_stream("libx264", Fraction(video.frame_rate).limit_denominator(1001), X264)
    assert isinstance(stream, av.VideoStream)
    encoder = stream.codec_context
    encoder.width, encoder.height = (max(2, side // 2 * 2) for side in fitted(video.width, video.height, MAX_SIDE))
    encoder.pix_fmt, encoder.time_base, encoder.color_range = "yuv420p", TICK, ColorRange.MPEG
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
    return stream


def _write_pictures(clip: OutputContainer, stream: av.VideoStream, video: Video, start: float, end: float) -> float:
    """Return the seconds written, which are fewer than asked for if the video ends first."""
    scaler = VideoReformatter()
    lengths: dict[int | None, int] = {}

    def encode(frame: av.VideoFrame | None) -> None:
        for packet in stream.encode(frame):
            packet.duration = lengths.pop(packet.pts)
            clip.mux(packet)

    with closing(frames_on_screen(video, start)) as frames:
        frame, begins = next(frames), start
        for following in chain(frames, [None]):
            ends = min(end, _end_of_last_frame(video, max(frame.time, start)) if following is None else following.time)
            picture = av.VideoFrame.from_ndarray(frame.picture(MAX_SIDE), "bgr24")
            coded = scaler.reformat(
                picture,
                stream.codec_context.width,
                stream.codec_context.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            coded.pts, coded.time_base = round((begins - start) / TICK), TICK
            lengths[coded.pts] = max(1, round((ends - start) / TICK) - coded.pts)
            encode(coded)
            if following is None or ends > end - ROUNDING_SECONDS:
                break
            frame, begins = following, ends
    encode(None)
    return ends - start
