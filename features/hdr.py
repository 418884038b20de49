"""Tone-mapping HDR frames, so that they match ordinary pictures of the same scene."""

from functools import cache

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

PQ = 16
"""The perceptual quantiser's number among the transfer characteristics of ITU-T H.273."""
HLG = 18
"""That of hybrid log-gamma."""
WHITE_NITS = 203
"""HDR's diffuse white (ITU-R BT.2408)."""
KNEE = 0.6
"""Light up to this share of white is kept as it is; everything brighter is eased into the rest of the range."""
GAMMA = 2.4
PQ_PEAK_NITS = 10_000
HLG_PEAK_NITS = 1000
HLG_SYSTEM_GAMMA = 1.2
LEVELS = 2**16
BT2020_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
"""For linear light in BGR order."""
HEADROOM = 8
"""Linear light is held in 16 bits, up to this many times white."""


def tone_map(signal: Array, transfer: int, wide_gamut: bool) -> Picture:
    """Turn (h, w, 3) uint16 BGR, coded as PQ or HLG, into an ordinary picture."""
    light = _light_table(transfer).take(signal)
    if wide_gamut:
        light = cv2.transform(light, BT2020_TO_BT709)
    return _display_table().take(light)


def pq_light(signal: Array) -> Array:
    """The display's linear light for a PQ signal, both from 0 to 1."""
    root = signal ** (1 / 78.84375)
    return np.asarray(((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125))


def hlg_light(signal: Array) -> Array:
    """The scene's linear light for an HLG signal, both from 0 to 1."""
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)


@cache
def _light_table(transfer: int) -> Array:
    """Linear light for each level of the signal, by the curves of ITU-R BT.2100."""
    signal = np.linspace(0, 1, LEVELS)
    nits = PQ_PEAK_NITS * pq_light(signal) if transfer == PQ else HLG_PEAK_NITS * hlg_light(signal) ** HLG_SYSTEM_GAMMA
    table: Array = ((nits / WHITE_NITS / HEADROOM).clip(0, 1) * (LEVELS - 1)).round().astype(np.uint16)
    return table


@cache
def _display_table() -> Array:
    light = np.linspace(0, HEADROOM, LEVELS)
    excess = (light - KNEE).clip(0)
    eased = np.minimum(light, KNEE) + excess / (1 + excess / (1 - KNEE))
    table: Array = (255 * eased ** (1 / GAMMA)).round().astype(np.uint8)
    return table
