"""Decoded frames, converted only when asked and straight to the size that is wanted.

A glimpse is a tiny YCbCr thumbnail that is cheap enough to make of every frame. Shot detection works on glimpses.
"""

from collections import defaultdict
from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, Interpolation, VideoReformatter

from shotseek.common.arrays import Array, Picture
from shotseek.features import hdr
from shotseek.features.pictures import BACKDROP, fitted
from shotseek.features.turn import Turn
from shotseek.indexer.media import alpha, matrices

GLIMPSE_WIDTH = 64
"""A glimpse's width in pixels, whatever the video's aspect ratio."""
GLIMPSE_HEIGHT = 36
"""A glimpse's height in pixels."""
GLIMPSE_SAMPLES = 4
"""A glimpse's pixel is the mean of this many samples squared, so its cost does not grow with the frame."""
BACKDROP_YCBCR = (round(16 + BACKDROP * 219 / 255), 128, 128)
"""The grey behind transparent pixels, as a glimpse holds it."""
SD_WIDTH = 1024
"""Players take untagged video that is wider than this, in pixels, for BT.709 rather than BT.601."""
SD_HEIGHT = 576
"""They do the same for untagged video that is taller than this."""
COMB_LEVELS = 6
"""An interlaced line shows motion where it differs from both neighbours by over this many levels in a small area."""


def turn_of(frame: av.VideoFrame) -> Turn:
    """Read the display matrix, which moves (x, y) to (ax + cy, bx + dy), to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Turn()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    swaps_axes = abs(b) > abs(a)
    if swaps_axes:
        return Turn(True, c < 0, b < 0)
    return Turn(False, a < 0, d < 0)


class Converter:
    """Converts the frames of one video. It keeps a scaler for each size, as setting one up costs more than using it."""

    def __init__(self, width: int, height: int, turn: Turn, alpha_may_be_padding: bool = False) -> None:
        """`width` and `height` are the upright display size, and `turn` sets a decoded frame upright.

        With `alpha_may_be_padding`, a frame whose alpha is all zero counts as opaque.
        """
        self._size = (width, height)
        self._turn = turn
        self._alpha_may_be_padding = alpha_may_be_padding
        self._scalers: defaultdict[tuple[int, int], VideoReformatter] = defaultdict(VideoReformatter)
        self._sampler = VideoReformatter()
        self._rgb_sampler = VideoReformatter()
        self._alpha_reader = VideoReformatter()

    def glimpse(self, frame: av.VideoFrame) -> Array:
        """See `Frame.glimpse`."""
        matrices.forget_useless_tag(frame)
        width, height = self._turn.size(GLIMPSE_WIDTH, GLIMPSE_HEIGHT)
        planes = self._samples(frame, width * GLIMPSE_SAMPLES, height * GLIMPSE_SAMPLES)
        averaged = [cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA) for plane in planes]
        return self._turn.apply(cv2.merge(averaged))

    def picture(self, frame: av.VideoFrame, max_side: int | None) -> Picture:
        """See `Frame.picture`."""
        matrices.forget_useless_tag(frame)
        width, height = self._turn.size(*fitted(*self._size, max_side))
        if frame.interlaced_frame and frame.height > 2:
            progressive = _deinterlace(self._bgr(frame, width, frame.height), height)
            pixels = cv2.resize(progressive, (width, height), interpolation=cv2.INTER_AREA)
        else:
            pixels = self._bgr(frame, width, height)
        return np.ascontiguousarray(self._turn.apply(pixels))

    def _samples(self, frame: av.VideoFrame, width: int, height: int) -> list[Array]:
        """The uint8 Y, Cb and Cr planes of the frame, sampled at that size in 4:2:0 and laid on the backdrop."""
        has_alpha = alpha.may_be_transparent(frame.format.name)
        planes = _sampled(frame, self._sampler, width, height, "yuva420p" if has_alpha else "yuv420p")
        colours = planes[:3]
        if frame.colorspace in matrices.OWN_MATRICES:
            rgb = matrices.to_rgb(frame, self._scalers[width, height], width, height, Interpolation.POINT)
            plain = av.VideoFrame.from_ndarray(_quantised(rgb, np.uint8), "rgb24")
            colours = _sampled(plain, self._rgb_sampler, width, height, "yuv420p")
        if not has_alpha or self._is_opaque(planes[3]):
            return colours
        opacity = planes[3]
        chroma_opacity = cv2.resize(opacity, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        return list(map(alpha.composite, colours, (opacity, chroma_opacity, chroma_opacity), BACKDROP_YCBCR))

    def _bgr(self, frame: av.VideoFrame, width: int, height: int) -> Picture:
        opacity = self._opacity(frame)
        if opacity is None:
            return self._colours(frame, width, height)
        # Reducing first would mix hidden colours into the pixels that show.
        whole = alpha.composite(self._colours(frame, frame.width, frame.height), opacity, BACKDROP)
        return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)

    def _opacity(self, frame: av.VideoFrame) -> Array | None:
        """(h, w) uint8 at the frame's own size, or None if nothing in it is transparent."""
        if not alpha.may_be_transparent(frame.format.name):
            return None
        # Only alpha is kept, so any matrix that the scaler accepts will do.
        pixels = self._alpha_reader.reformat(frame, format="bgra", src_colorspace=Colorspace.ITU601, threads=1)
        opacity = cv2.extractChannel(pixels.to_ndarray(), 3)
        return None if self._is_opaque(opacity) else opacity

    def _is_opaque(self, opacity: Array) -> bool:
        if self._alpha_may_be_padding and not opacity.any():
            return True
        return bool(opacity.min() == alpha.OPAQUE)

    def _colours(self, frame: av.VideoFrame, width: int, height: int) -> Picture:
        """The frame at that size, whatever its alpha."""
        is_hdr = frame.color_trc in (hdr.PQ, hdr.HLG)
        scaler = self._scalers[width, height]
        if frame.colorspace in matrices.OWN_MATRICES:
            rgb = matrices.to_rgb(frame, scaler, width, height, Interpolation.AREA)
            pixels = _quantised(rgb, np.uint16) if is_hdr else _quantised(rgb[..., ::-1], np.uint8)
        else:
            pixels = _scaled(frame, scaler, width, height, "rgb48le" if is_hdr else "bgr24")
        if is_hdr:
            return hdr.tone_map(pixels[..., ::-1], frame.color_trc, frame.color_primaries != ColorPrimaries.BT709)
        return pixels


class Frame:
    """One frame of a video. It holds the full decoded frame, so keep few of them."""

    def __init__(self, time: float, decoded: av.VideoFrame, converter: Converter) -> None:
        self.time = time
        """Seconds from the video's first frame."""
        self._decoded = decoded
        self._converter = converter

    @cached_property
    def glimpse(self) -> Array:
        """(36, 64, 3) uint8 Y, Cb and Cr in video range (Y is 16-235): the whole upright frame, whatever its shape."""
        return self._converter.glimpse(self._decoded)

    def picture(self, max_side: int | None = None) -> Picture:
        """The frame as a player shows it, reduced if its longer side is over `max_side`."""
        return self._converter.picture(self._decoded, max_side)


def _sampled(frame: av.VideoFrame, sampler: VideoReformatter, width: int, height: int, layout: str) -> list[Array]:
    """The uint8 planes of point samples in video range. YUV keeps its matrix."""
    # FFmpeg's scaler refuses the matrices that we convert ourselves, unless it is told that the frame has another.
    is_refused = frame.colorspace in matrices.OWN_MATRICES
    samples = sampler.reformat(
        frame,
        width,
        height,
        layout,
        src_colorspace=Colorspace.ITU601 if is_refused else None,
        dst_colorspace=Colorspace.ITU601 if is_refused or frame.format.is_rgb else None,
        src_color_range=frame.color_range,
        dst_color_range=ColorRange.MPEG,
        interpolation=Interpolation.POINT,
        threads=1,
    )
    return [np.asarray(plane).reshape(plane.height, -1)[:, : plane.width] for plane in samples.planes]


def _scaled(frame: av.VideoFrame, scaler: VideoReformatter, width: int, height: int, layout: str) -> Array:
    """(height, width, 3) pixels in one of FFmpeg's RGB layouts."""
    is_hd = frame.width > SD_WIDTH or frame.height > SD_HEIGHT
    return scaler.reformat(
        frame,
        width,
        height,
        layout,
        src_colorspace=Colorspace.ITU709 if is_hd and frame.colorspace == matrices.UNSPECIFIED else None,
        src_color_range=frame.color_range,
        dst_color_range=ColorRange.JPEG,
        interpolation=Interpolation.AREA,
        threads=1,
    ).to_ndarray()


def _quantised(signal: Array, depth: type[np.uint8 | np.uint16]) -> Array:
    """From floats between 0 and 1 to the whole range of `depth`."""
    return np.ascontiguousarray((signal * np.iinfo(depth).max).round(), depth)


def _deinterlace(interlaced: Picture, wanted_height: int) -> Picture:
    """The top field alone, if it has `wanted_height` lines. Otherwise both, with the bottom one replaced in motion."""
    top = interlaced[::2]
    if len(top) >= wanted_height:
        return top
    above = top[:-1]
    below = top[1:]
    between = interlaced[1::2][: len(above)]
    # Combing is how far a line of the bottom field lies outside the range of the lines above and below it.
    in_range = between.clip(np.minimum(above, below), np.maximum(above, below))
    combing = cv2.absdiff(between, in_range).max(axis=2)
    moved = cv2.dilate(cv2.blur(combing, (5, 3)), np.ones((5, 9), np.uint8)) > COMB_LEVELS
    interpolated = cv2.addWeighted(above, 0.5, below, 0.5, 0)
    progressive = interlaced.copy()
    np.copyto(progressive[1::2][: len(above)], interpolated, where=moved[..., None])
    progressive[-1] = top[-1]
    return progressive
