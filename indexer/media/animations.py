"""Reading animated GIF, PNG, WebP and AVIF, once through and with browsers' timing.

Each frame is drawn over those before it, so reading always starts at the first. FFmpeg reads GIF, where Pillow loses
transparency that the first frame lacks. Pillow reads the others, where FFmpeg loses frames or alpha.
"""

import re
import struct
import warnings
from collections.abc import Generator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from PIL import ExifTags, Image

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import MAX_PIXELS, TURNS, check_size
from shotseek.features.turn import Turn
from shotseek.indexer.media import gif, webp
from shotseek.indexer.media.container import open_media, packets, picture_stream

SIGNATURES = {
    "GIF": re.compile(rb"GIF8[79]a"),
    "PNG": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "WEBP": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "AVIF": re.compile(rb"....ftyp(avi[sf]|msf1.*avis)", re.DOTALL),
}
"""How each format's files begin, by Pillow's name for it."""
SIGNATURE_BYTES = 64
"""Enough for an AVIF file's list of brands."""
IGNORED_DELAY = 0.010
"""Browsers do not obey a delay of this many seconds or fewer."""
DEFAULT_DELAY = 0.100
"""The seconds that they wait instead."""
PILLOW_ERRORS = (OSError, EOFError, SyntaxError, ValueError, RuntimeError, IndexError, ZeroDivisionError, struct.error)
"""What Pillow's readers raise on a damaged file."""

Delayed: TypeAlias = Generator[tuple[float, av.VideoFrame], None, None]
"""Frames, each after the seconds for which it is shown."""


def has_animation_format(path: Path) -> bool:
    """Whether the file's content is in one of these formats. A single picture counts as an animation of one frame."""
    return _format_of(path) is not None


class Animation:
    """One pass over an animation. The attributes tell what `frames` has met so far."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.turn = Turn()
        self.cut_short = False
        """Whether the file ends early, or is damaged so that the rest cannot be drawn."""

    def frames(self) -> Delayed:
        format_name = _format_of(self._path)
        if format_name is None:
            raise ShotseekError(f"{self._path} is gone or has changed. Check the path.")
        for delay, frame in self._gif_frames() if format_name == "GIF" else self._pillow_frames(format_name):
            yield delay if delay > IGNORED_DELAY else DEFAULT_DELAY, frame

    def _gif_frames(self) -> Delayed:
        with open_media(self._path) as container:
            stream = picture_stream(container, self._path)
            check_size(self._path, stream.codec_context.width, stream.codec_context.height)
            self.cut_short = gif.is_cut_short(self._path.read_bytes())
            for packet in packets(container, stream):
                delay = float((packet.duration or 0) * packet.time_base)
                with suppress(av.FFmpegError):
                    yield from ((delay, frame) for frame in stream.decode(packet))

    def _pillow_frames(self, format_name: str) -> Delayed:
        try:
            with self._open(format_name) as image:
                check_size(self._path, *image.size)
                self.turn = _turn_of(image)
                # An animated PNG may begin with a picture that is only for viewers that cannot animate.
                first = 1 if image.info.get("default_image") else 0
                for number in range(first, getattr(image, "n_frames", 1)):
                    image.seek(number)
                    frame = _frame_of(image)
                    yield image.info.get("duration", 0) / 1000, frame  # known only once the frame is loaded
        except Image.DecompressionBombError as error:
            raise ShotseekError(
                f"{self._path} has over {MAX_PIXELS // 10**6} megapixels. Use a smaller copy."
            ) from error
        except PILLOW_ERRORS:
            self.cut_short = True

    def _open(self, format_name: str) -> Image.Image:
        source = self._mended_webp() if format_name == "WEBP" else self._path
        with warnings.catch_warnings(action="ignore"):  # of odd metadata, which does no harm to the pixels
            return Image.open(source, formats=[format_name])

    def _mended_webp(self) -> BytesIO:
        file = webp.with_alpha(self._path.read_bytes())
        self.cut_short = webp.is_cut_short(file)
        return BytesIO(webp.whole_chunks(file) if self.cut_short else file)


def _format_of(path: Path) -> str | None:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return None
        with path.open("rb") as file:
            opening = file.read(SIGNATURE_BYTES)
    except OSError:
        return None
    return next((name for name, signature in SIGNATURES.items() if signature.match(opening)), None)


def _turn_of(image: Image.Image) -> Turn:
    with suppress(*PILLOW_ERRORS), warnings.catch_warnings(action="ignore"):
        return TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), Turn())
    return Turn()


def _frame_of(image: Image.Image) -> av.VideoFrame:
    if image.mode == "I;16":  # which Pillow's conversion would clip at 255
        return av.VideoFrame.from_ndarray(np.asarray(image), "gray16le")
    if image.has_transparency_data:
        return av.VideoFrame.from_ndarray(np.asarray(image.convert("RGBA")), "rgba")
    return av.VideoFrame.from_ndarray(np.asarray(image.convert("RGB")), "rgb24")
