"""Transparency in video. What is transparent is replaced by the grey that shows through stills."""

from functools import cache
from typing import cast

import av
import cv2
import numpy as np

from shotseek.common.arrays import Array

SIDE_STREAM_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
"""Matroska keeps these codecs' alpha in a second bitstream, which FFmpeg's own decoders ignore."""
PADDED_CODECS = {"rawvideo", "huffyuv"}
"""Their 32-bit RGB decodes as RGBA, although many recorders leave the fourth byte at zero."""
OPAQUE = 255


def has_side_stream(stream: av.VideoStream) -> bool:
    is_flagged = any(key.lower() == "alpha_mode" and value != "0" for key, value in stream.metadata.items())
    return is_flagged and stream.codec_context.name in SIDE_STREAM_DECODERS


def decoder_of(stream: av.VideoStream) -> av.VideoCodecContext:
    """The stream's own decoder, unless that would lose its alpha."""
    own = stream.codec_context
    if not has_side_stream(stream):
        return own
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(SIDE_STREAM_DECODERS[own.name], "r"))
    decoder.thread_count = 1
    decoder.color_primaries = own.color_primaries
    decoder.color_trc = own.color_trc
    return decoder


@cache
def may_be_transparent(pixel_format: str) -> bool:
    layout = av.VideoFormat(pixel_format)
    return layout.has_palette or any(component.is_alpha for component in layout.components)


def composite(pixels: Array, opacity: Array, backdrop: int) -> Array:
    """Lay (h, w) or (h, w, 3) uint8 pixels with (h, w) uint8 opacity on a backdrop of one level."""
    share = opacity.astype(np.float32) / OPAQUE
    return cv2.blendLinear(pixels, np.full_like(pixels, backdrop), share, 1 - share)
