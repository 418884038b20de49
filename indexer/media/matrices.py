"""Converting to RGB from the colour matrices that FFmpeg's scaler refuses, by the equations of ITU-T H.273."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from shotseek.common.arrays import Array
from shotseek.features import hdr

UNSPECIFIED = 2
"""The matrix of untagged video. This and the next numbers are H.273's `MatrixCoefficients`."""
YCGCO = 8
BT2020_CONSTANT_LUMINANCE = 10
YDZDX = 11
DERIVED_FROM_PRIMARIES = 12
DERIVED_CONSTANT_LUMINANCE = 13
ICTCP = 14
IPT_C2 = 15
YCGCO_RE = 16
YCGCO_RO = 17
SCALER_MATRICES = {0, 1, UNSPECIFIED, 4, 5, 6, 7, 9}
"""Those that FFmpeg's scaler converts."""
OWN_MATRICES = {YCGCO, *range(BT2020_CONSTANT_LUMINANCE, YCGCO_RO + 1)}
"""Those that this module converts. All other numbers are reserved."""

BT709_PRIMARIES = 1
BT2020_PRIMARIES = 9
LUMINANCE_WEIGHTS = {
    BT709_PRIMARIES: (0.2126, 0.7152, 0.0722),
    4: (0.2990, 0.5864, 0.1146),  # BT.470 M
    5: (0.2220, 0.7067, 0.0713),  # BT.601, 625 lines
    6: (0.2124, 0.7010, 0.0866),  # BT.601, 525 lines
    7: (0.2124, 0.7010, 0.0866),  # SMPTE 240M
    BT2020_PRIMARIES: (0.2627, 0.6780, 0.0593),
    11: (0.2095, 0.7216, 0.0689),  # DCI-P3
    12: (0.2290, 0.6917, 0.0793),  # Display P3
}
"""The shares of red, green and blue in luminance, by H.273's `ColourPrimaries`."""
YCGCO_GAINS = {YCGCO: (1, 1, 1), YCGCO_RE: (4, 2, 2), YCGCO_RO: (2, 1, 1)}
"""What makes plain YCgCo of each kind. The reversible kinds have two bits or one to spare, and doubled chroma."""
RGB_TO_YCGCO = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
RGB_TO_YDZDX = np.array([[0, 2, 0], [0, -1, 0.986566], [1, -0.991902, 0]]) / 2
RGB_TO_ICTCP_LMS = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
PQ_LMS_TO_ICTCP = np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096
HLG_LMS_TO_ICTCP = np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096
RGB_TO_IPT_LMS = np.array([[1747, 2169, 180], [673, 3029, 394], [50, 207, 3839]]) / 4096
LMS_TO_IPT = np.array([[1638, 1638, 820], [18248, -19870, 1622], [3300, 1463, -4763]]) / 4096
CURVE_LEVELS = 4096
"""A transfer curve is tabulated at this many levels of the signal."""


def forget_useless_tag(frame: av.VideoFrame) -> None:
    """Untag a frame whose matrix is reserved or has no chroma to apply to, since the scaler would refuse it."""
    if frame.colorspace in SCALER_MATRICES:
        return
    has_chroma = not frame.format.is_rgb and len(frame.format.components) >= 3
    if frame.colorspace not in OWN_MATRICES or not has_chroma:
        frame.colorspace = UNSPECIFIED


def to_rgb(frame: av.VideoFrame, scaler: VideoReformatter, width: int, height: int, how: Interpolation) -> Array:
    """(height, width, 3) float32 R'G'B' from 0 to 1, for a frame in one of `OWN_MATRICES`."""
    is_full_range = frame.color_range == ColorRange.JPEG
    color_range = ColorRange.JPEG if is_full_range else ColorRange.MPEG
    # With the same matrix and range on both sides, the scaler only resizes.
    resized = scaler.reformat(
        frame,
        width,
        height,
        "yuv444p16le",
        src_colorspace=Colorspace.ITU601,
        dst_colorspace=Colorspace.ITU601,
        src_color_range=color_range,
        dst_color_range=color_range,
        interpolation=how,
        threads=1,
    )
    coded = _normalised(resized.to_ndarray(), frame.colorspace, is_full_range)
    return np.asarray(_inverted(coded, frame).clip(0, 1), np.float32)


def _normalised(samples: Array, matrix: int, is_full_range: bool) -> Array:
    """From (h, w, 3) uint16 to float32, with luma from 0 to 1 and chroma around 0."""
    levels = samples.astype(np.float32) / 256
    levels[..., 1:] -= 128
    if matrix in YCGCO_GAINS:
        levels *= YCGCO_GAINS[matrix]
    if is_full_range:
        return levels / 255
    levels[..., 0] -= 16
    chroma_span = 219 if matrix in YCGCO_GAINS else 224  # YCgCo is made from RGB that is already in video range
    levels /= (219, chroma_span, chroma_span)
    return levels


def _inverted(coded: Array, frame: av.VideoFrame) -> Array:
    matrix = frame.colorspace
    transfer = frame.color_trc
    if matrix in YCGCO_GAINS:
        return _undo(RGB_TO_YCGCO, coded)
    if matrix == YDZDX:
        return _undo(RGB_TO_YDZDX, coded)
    if matrix == ICTCP:
        lms = _undo(HLG_LMS_TO_ICTCP if transfer == hdr.HLG else PQ_LMS_TO_ICTCP, coded)
        return _signal(_undo(RGB_TO_ICTCP_LMS, _light(lms, transfer)), transfer)
    if matrix == IPT_C2:
        lms = _undo(LMS_TO_IPT, coded)
        return _signal(_undo(RGB_TO_IPT_LMS, _light(lms, transfer)), transfer)
    if matrix == BT2020_CONSTANT_LUMINANCE:
        return _from_constant_luminance(coded, LUMINANCE_WEIGHTS[BT2020_PRIMARIES], transfer)
    weights = LUMINANCE_WEIGHTS.get(frame.color_primaries, LUMINANCE_WEIGHTS[BT709_PRIMARIES])
    if matrix == DERIVED_CONSTANT_LUMINANCE:
        return _from_constant_luminance(coded, weights, transfer)
    return _from_ycbcr(coded, weights)


def _undo(matrix: Array, pixels: Array) -> Array:
    return cv2.transform(pixels, np.linalg.inv(matrix))


def _from_ycbcr(coded: Array, weights: tuple[float, float, float]) -> Array:
    red_weight, _, blue_weight = weights
    luma = np.array(weights)
    blue_difference = (np.array([0, 0, 1]) - luma) / (2 - 2 * blue_weight)
    red_difference = (np.array([1, 0, 0]) - luma) / (2 - 2 * red_weight)
    return _undo(np.array([luma, blue_difference, red_difference]), coded)


def _from_constant_luminance(coded: Array, weights: tuple[float, float, float], transfer: int) -> Array:
    """Luma is the signal for true luminance here, so green has to be solved for in linear light."""
    red_weight, green_weight, blue_weight = weights
    luma = coded[..., 0]
    blue = luma + _colour_difference(coded[..., 1], blue_weight, transfer)
    red = luma + _colour_difference(coded[..., 2], red_weight, transfer)
    red_and_blue = red_weight * _light(red, transfer) + blue_weight * _light(blue, transfer)
    green = _signal((_light(luma, transfer) - red_and_blue) / green_weight, transfer)
    return np.dstack([red, green, blue])


def _colour_difference(chroma: Array, weight: float, transfer: int) -> Array:
    """B' - Y' or R' - Y'. Each side of zero is scaled by the largest difference that can occur on it."""
    below, own = _signal(np.array([1 - weight, weight]), transfer)
    return np.asarray(2 * chroma * np.where(chroma <= 0, below, 1 - own))


def _light(signal: Array, transfer: int) -> Array:
    return np.asarray(np.interp(signal, *_curve(transfer)))


def _signal(light: Array, transfer: int) -> Array:
    signals, lights = _curve(transfer)
    return np.asarray(np.interp(light, lights, signals))


@cache
def _curve(transfer: int) -> tuple[Array, Array]:
    """Levels of the signal and their linear light, both from 0 to 1. All but HDR is taken for BT.709's curve."""
    signal = np.linspace(0, 1, CURVE_LEVELS)
    if transfer == hdr.PQ:
        return signal, hdr.pq_light(signal)
    if transfer == hdr.HLG:
        return signal, hdr.hlg_light(signal)
    return signal, np.where(signal < 0.0812, signal / 4.5, ((signal + 0.0993) / 1.0993) ** (1 / 0.45))
