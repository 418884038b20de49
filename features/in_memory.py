"""Pictures that a program hands over as PIL images or arrays."""

import io
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from shotseek.common.errors import ShotseekError


@dataclass(frozen=True)
class InMemory:
    """A picture as the content of a file, so that it is read just as the same picture on disk would be."""

    content: bytes = field(repr=False)
    name = "the picture in memory"
    suffix = ".tif"

    def __str__(self) -> str:
        return self.name


def in_memory(picture: Any) -> InMemory:
    """Of a PIL image, or of an array as PIL and Matplotlib have it: grey, RGB or RGBA, to 255 or as floats to 1."""
    image = ImageOps.exif_transpose(picture) if isinstance(picture, Image.Image) else _image_of(picture)
    if not image.width or not image.height:
        raise ShotseekError("the picture is empty: give one with pixels")
    content = io.BytesIO()
    whole = image.convert("RGBA") if image.has_transparency_data else image
    whole.save(content, "TIFF", compression="raw", icc_profile=image.info.get("icc_profile"))
    return InMemory(content.getvalue())


def _image_of(picture: Any) -> Image.Image:
    pixels = np.asarray(picture) if hasattr(picture, "__array__") else np.empty(0)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    has_right_shape = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not has_right_shape or not pixels.size or pixels.dtype.kind not in "buif":
        raise ShotseekError(
            f"this {type(picture).__name__} is no picture: give a path, a PIL image, "
            "or an array of the shape (height, width), (height, width, 3) or (height, width, 4)"
        )
    if pixels.dtype != np.uint8:
        levels = np.nan_to_num(pixels.astype(np.float32))
        white = next((white for white in (1.01, 255.5) if levels.max() <= white), 65535)
        pixels = np.rint(levels * (255 / int(white))).clip(0, 255).astype(np.uint8)
    return Image.fromarray(np.ascontiguousarray(pixels))
