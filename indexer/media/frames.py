"""Decoded frames, converted only when asked and straight to the size that is wanted."""

from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, Interpolation, VideoReformatter

from shotseek.common.arrays import Array, Picture
from shotseek.features.pictures import fitted
from shotseek.features.turn import Turn
from shotseek.indexer.media import hdr

GLIMPSE_WIDTH, GLIMPSE_HEIGHT = 64, 36
GLIMPSE_SAMPLES = 4
"""A glimpse's pixel is the mean of this many samples squared, so its cost does not grow with the frame."""
UNSPECIFIED_MATRIX = 2
SD_WIDTH, SD_HEIGHT = 1024, 576
"""Players take untagged video that is larger than this for BT.709, and the rest for BT.601."""
COMB_LEVELS = 6
"""A line that stands out from both neighbours by this much, over a small area, belongs to another moment."""


def turn_of(frame: av.VideoFrame) -> Turn:
    """Read the display matrix, which moves (x, y) to (ax + cy, bx + dy), to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Turn()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)


class Converter:
    """Converts the frames of one video. It keeps a scaler for each size, as setting one up costs more than using it."""

    def __init__(self, width: int, height: int, turn: Turn) -> None:
        self._size = width, height
        self._turn = turn
        self._scalers: dict[tuple[int, int], VideoReformatter] = {}
        self._sampler = VideoReformatter()

    def glimpse(self, frame: av.VideoFrame) -> Array:
        width, height = size = self._turn.size(GLIMPSE_WIDTH, GLIMPSE_HEIGHT)
        samples = self._sampler.reformat(
            frame,
            width * GLIMPSE_SAMPLES,
            height * GLIMPSE_SAMPLES,
            "yuv420p",
            dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb else None,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.POINT,
            threads=1,
        )
        planes = [np.asarray(plane).reshape(plane.height, -1)[:, : plane.width] for plane in samples.planes]
        return self._turn.apply(cv2.merge([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes]))

    def picture(self, frame: av.VideoFrame, max_side: int | None) -> Picture:
        width, height = self._turn.size(*fitted(*self._size, max_side))
        if frame.interlaced_frame and frame.height > 2:
            progressive = _deinterlace(self._bgr(frame, width, frame.height), height)
            pixels = cv2.resize(progressive, (width, height), interpolation=cv2.INTER_AREA)
        else:
            pixels = self._bgr(frame, width, height)
        return np.ascontiguousarray(self._turn.apply(pixels))

    def _bgr(self, frame: av.VideoFrame, width: int, height: int) -> Picture:
        is_hdr = frame.color_trc in (hdr.PQ, hdr.HLG)
        is_hd = frame.width > SD_WIDTH or frame.height > SD_HEIGHT
        scaler = self._scalers.setdefault((width, height), VideoReformatter())
        pixels = scaler.reformat(
            frame,
            width,
            height,
            "rgb48le" if is_hdr else "bgr24",
            src_colorspace=Colorspace.ITU709 if is_hd and frame.colorspace == UNSPECIFIED_MATRIX else None,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.JPEG,
            interpolation=Interpolation.AREA,
            threads=1,
        ).to_ndarray()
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


def _deinterlace(woven: Picture, wanted_height: int) -> Picture:
    """Keep the top field; keep the other too where nothing moved, if the detail is wanted."""
    top = woven[::2]
    if len(top) >= wanted_height:
        return top
    above, below = top[:-1], top[1:]
    between = woven[1::2][: len(above)]
    comb = cv2.absdiff(between, between.clip(np.minimum(above, below), np.maximum(above, below)))
    moved = cv2.dilate(cv2.blur(comb.max(axis=2), (5, 3)), np.ones((5, 9), np.uint8)) > COMB_LEVELS
    progressive = woven.copy()
    np.copyto(progressive[1::2][: len(above)], cv2.addWeighted(above, 0.5, below, 0.5, 0), where=moved[..., None])
    progressive[-1] = top[-1]
    return progressive
