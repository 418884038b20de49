"""Bringing pictures into sRGB. Phones save Display P3, whose colours look dull if they are taken for sRGB's."""

import io
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageCms

from shotseek.features import hdr

BT2020 = 9
DISPLAY_P3 = 12
P3_TO_SRGB = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
BT2020_TO_SRGB = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
MATRICES = {BT2020: BT2020_TO_SRGB, DISPLAY_P3: P3_TO_SRGB}
"""For linear RGB, by the primaries' number in ITU-T H.273. HEIF may give that number in place of a profile."""


def in_srgb(image: Image.Image, metadata: Mapping[Any, Any]) -> Image.Image:
    """An L, RGB, RGBA or CMYK picture in sRGB, by the colour profile in its file's `metadata`.

    Without a profile that can be used, it is returned as it is. Otherwise it is RGB or RGBA.
    """
    numbers = metadata.get("nclx_profile", {})
    primaries = numbers.get("color_primaries")
    transfer = numbers.get("transfer_characteristics")
    if transfer in (hdr.PQ, hdr.HLG) and image.mode == "RGB":
        signal = np.asarray(image)[..., ::-1].astype(np.uint16) * 257
        return Image.fromarray(hdr.tone_map(signal, transfer, wide_gamut=primaries == BT2020)[..., ::-1])
    profile = metadata.get("icc_profile")
    if isinstance(profile, bytes) and profile:
        transform = _transform(profile, image.mode)
        return image if transform is None else transform.apply(image)
    if primaries in MATRICES and image.mode in ("RGB", "RGBA"):
        return _with_primaries(image, primaries)
    return image


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """A collection has few profiles, and preparing one takes longer than using it."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGBA" if mode == "RGBA" else "RGB"
        )
    except (OSError, ValueError, ImageCms.PyCMSError):  # viewers too ignore one that is damaged or for another mode
        return None


def _with_primaries(image: Image.Image, primaries: int) -> Image.Image:
    pixels = np.array(image)
    signal = np.linspace(0, 1, 256, dtype=np.float32)
    light_of_level = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    light = cv2.transform(light_of_level[pixels[..., :3]], MATRICES[primaries]).clip(0, 1)
    pixels[..., :3] = np.rint(255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055))
    return Image.fromarray(pixels)
