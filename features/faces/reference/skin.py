"""The skin filter of Pitas's group, widened so that it keeps dark skin and faces in black-and-white footage."""

from collections.abc import Callable

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box

MIN_SKIN = 0.25
"""The least share of a face's box that is skin. A beard, glasses and hair can cover the rest."""
MIN_HUE = -0.5
"""In radians from red. It is negative because pink and blue-black skin lie just on the other side of red."""
MIN_SATURATION = 0.08
"""The saturation of pale skin under cold light."""
BLACK = 0.1
"""The HSV value below which hue is noise."""
MONOCHROME = 2.5
"""A picture is monochrome if brightness explains its chroma to within this many levels. Compression leaves about 1."""
SAMPLE_SIZE = (48, 48)
"""The width and height at which a picture is tested for being monochrome."""


def published_skin(picture: Picture) -> Array:
    """The published test of each pixel. Its bounds on saturation and value reject dark skin."""
    hue, saturation, value = _hsv(picture)
    skin: Array = (hue > 0) & (hue < 1) & (saturation > 0.23) & (saturation < 0.68) & (value > 0.27)
    return skin


def possible_skin(picture: Picture) -> Array:
    """The pixels with the hue of skin, which melanin and exposure hardly change, or too dark to have a hue."""
    hue, saturation, value = _hsv(picture)
    has_skin_hue = (hue > MIN_HUE) & (hue < 1) & (saturation > MIN_SATURATION)
    skin: Array = has_skin_hue | (value < BLACK)
    return skin


def is_monochrome(picture: Picture) -> bool:
    """Whether colour follows from brightness alone, as in black-and-white, sepia or tinted footage."""
    sample = cv2.resize(picture, SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST)
    pixels = cv2.cvtColor(sample, cv2.COLOR_BGR2YCrCb).reshape(-1, 3).astype(float)
    # Chroma is fitted as a quadratic function of luma.
    luma_powers = np.vander(pixels[:, 0] / 255, 3)
    chroma = pixels[:, 1:]
    coefficients = np.linalg.lstsq(luma_powers, chroma)[0]
    residuals = chroma - luma_powers @ coefficients
    return bool(residuals.std() < MONOCHROME)


def skin_box(picture: Picture, box: Box, is_skin: Callable[[Picture], Array] = possible_skin) -> Box | None:
    """The box shrunk around the pixels that `is_skin` marks, or None if there are too few."""
    left, top, right, bottom = (max(round(edge), 0) for edge in (box.x, box.y, box.x + box.w, box.y + box.h))
    inside = picture[top:bottom, left:right]
    if not inside.size:
        return None
    skin = is_skin(inside)
    if skin.mean() < MIN_SKIN:
        return None
    x, y, w, h = cv2.boundingRect(skin.astype(np.uint8))
    return Box(left + x, top + y, w, h)


def filtered_box(picture: Picture, box: Box) -> Box | None:
    """As `skin_box`, but a picture without colour is no evidence against a face."""
    return box if is_monochrome(picture) else skin_box(picture, box)


def _hsv(picture: Picture) -> tuple[Array, Array, Array]:
    """Hue in radians from -π to π with red at 0; saturation and value in 0..1."""
    hue, saturation, value = cv2.split(cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2HSV))
    return np.radians((hue + 180) % 360 - 180), saturation, value
