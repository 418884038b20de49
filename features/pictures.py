"""Reading, reducing and encoding still pictures."""

import io
import math
import os
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.colour_profiles import in_srgb
from shotseek.features.in_memory import InMemory
from shotseek.features.turn import Turn

FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "GIF", "AVIF", "HEIF")
FORMAT_NAMES = "JPEG, PNG, HEIC, AVIF, WebP, GIF, BMP or TIFF"
ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
END_OF_JPEG = b"\xff\xd9"
MISSING_LEVEL = 128
"""What a JPEG decoder fills in after the data has ended."""
MAX_PIXELS = 200_000_000
BACKDROP = 128
"""The grey that shows through transparent pixels: both black and white artwork stand out from it."""
WHITE_LEVELS = (2**8 - 1, 2**12 - 1, 2**16 - 1)
BYTES_A_PIXEL = {"WEBP": 16, "AVIF": 9.5, "HEIF": 7.3}
"""While decoding, for the formats that take more than Pillow's 4 because their library has buffers of its own."""
TURNS = {
    2: Turn(mirror_x=True),
    3: Turn(mirror_x=True, mirror_y=True),
    4: Turn(mirror_y=True),
    5: Turn(transpose=True),
    6: Turn(transpose=True, mirror_x=True),
    7: Turn(transpose=True, mirror_x=True, mirror_y=True),
    8: Turn(transpose=True, mirror_y=True),
}
"""By EXIF orientation."""
LARGE_PIXELS = 4_000_000
"""Of larger pictures, a process decodes only one at a time, which bounds its memory."""
STRIP_PIXELS = 1_000_000
"""A decoded picture is converted and reduced in strips of this size, so that it is never copied whole."""
_LARGE_PICTURE = Lock()

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns above its limit and refuses at twice that, so it now speaks up only where `check_size` refuses anyway.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# glibc keeps freed blocks of up to 32 MB for the thread that used them, so each of a server's would keep a picture.
Image.core.set_block_size(2**26)  # type: ignore[attr-defined]


class Layers(NamedTuple):
    picture: Picture
    opacity: Array | None
    """(height, width) uint8, if the file has it."""
    full_size: tuple[int, int]
    """The whole picture's upright width and height."""
    is_cut_short: bool = False
    """Whether the file ends before the picture does. What is missing is grey, or blurred in a progressive JPEG."""


def read_picture(path: Path) -> Picture:
    """The whole picture, upright."""
    return read_layers(path).picture


def read_reduced(path: Path, max_side: int) -> tuple[Picture, tuple[int, int]]:
    """The picture within `max_side` pixels, and its full upright width and height."""
    layers = read_layers(path, max_side)
    return layers.picture, layers.full_size


def read_layers(path: Path | InMemory, max_side: int | None = None, window: Box | None = None) -> Layers:
    """The picture, upright, in sRGB and within `max_side` pixels. Of an animation, the first frame.

    With a `window`, in whole upright pixels, only that part of the picture is given.
    """
    with _opened(path) as image:
        try:
            return _layers(image, max_side, window)
        except OSError as error:
            if isinstance(path, InMemory) or not isinstance(image, JpegImageFile) or "truncated" not in str(error):
                raise
        image.close()
        # Pillow's own switch for this would change how the user's whole program reads pictures.
        with Image.open(io.BytesIO(path.read_bytes() + END_OF_JPEG), formats=["JPEG"]) as mended:
            is_progressive = "progressive" in mended.info
            layers = _layers(mended, max_side, window)
    corners = layers.picture[[0, 0, -1, -1], [0, -1, 0, -1]]
    has_grey_corner = bool((corners == MISSING_LEVEL).all(axis=1).any())
    return layers._replace(is_cut_short=is_progressive or has_grey_corner)


def is_animation(path: Path) -> bool:
    """Whether the file is a GIF, WebP, PNG or AVIF of several frames."""
    try:
        with _opened(path) as image:
            return image.format in ANIMATED_FORMATS and bool(getattr(image, "is_animated", False))
    except ShotseekError:
        return False


def decoding_bytes(path: Path) -> float:
    """About how much memory it takes to decode the picture whole."""
    with _opened(path) as image:
        return image.width * image.height * BYTES_A_PIXEL.get(str(image.format), 4)


def picture_size(path: Path | InMemory) -> tuple[int, int]:
    """The full upright width and height, from the file's header."""
    with _opened(path) as image:
        return _upright_size(image)


def is_picture(path: Path) -> bool:
    """Whether the file starts as one of the formats that are read."""
    try:
        with _opened(path):
            return True
    except ShotseekError:
        return False


def check_size(path: Path | InMemory, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(path)


def fitted(width: int, height: int, max_side: int | None) -> tuple[int, int]:
    """The size of the same shape whose longer side is at most `max_side`. It is never larger."""
    scale = min(1, max_side / max(width, height)) if max_side else 1
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrink(picture: Picture, max_side: int) -> Picture:
    """Reduce the longer side to `max_side`. A picture that already fits is returned as it is."""
    height, width = picture.shape[:2]
    size = fitted(width, height, max_side)
    return picture if size == (width, height) else cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def encode_jpeg(picture: Picture, quality: int) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1].tobytes()


def decode_jpeg(file: bytes) -> Picture:
    """For the JPEG files that `encode_jpeg` has made."""
    return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR))


@contextmanager
def _opened(path: Path | InMemory) -> Iterator[Image.Image]:
    if isinstance(path, Path) and not path.is_file():
        raise ShotseekError(f"{path}: no such file. Check the path.")
    try:
        file = io.BytesIO(path.content) if isinstance(path, InMemory) else path
        # Pillow warns of odd metadata, which does no harm to the pixels.
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as image:
            check_size(path, *image.size)
            with _LARGE_PICTURE if image.width * image.height > LARGE_PIXELS else nullcontext(), closing(image):
                yield image
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except UnidentifiedImageError as error:
        raise ShotseekError(f"{path} is not a {FORMAT_NAMES} picture. Save it as one.") from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, RuntimeError, IndexError, struct.error) as error:
        reason = " ".join(str(error).split())
        raise ShotseekError(f"{path} cannot be read ({reason}). Check that it opens in a picture viewer.") from error


def _too_large(path: Path | InMemory) -> ShotseekError:
    return ShotseekError(f"{path} has over {MAX_PIXELS // 10**6} megapixels. Use a smaller copy.")


def _upright_size(image: Image.Image) -> tuple[int, int]:
    return _turn_of(image).size(*image.size)


def _turn_of(image: Image.Image) -> Turn:
    if image.format == "TIFF":  # which Pillow sets upright by itself
        return Turn()
    if isinstance(image, PngImageFile) and image.tile and not _has_late_metadata(image):
        tags = Image.Image.getexif(image)  # PNG's own method decodes all the pixels to see what follows them
    else:
        tags = image.getexif()
    return TURNS.get(tags.get(ExifTags.Base.Orientation, 1), Turn())


def _has_late_metadata(image: PngImageFile) -> bool:
    """Whether a PNG's last chunk of pixels is followed by a chunk that can hold EXIF."""
    with Path(os.fsdecode(image.filename)).open("rb") as file:
        file.seek(image.tile[0].offset - 8)
        while len(header := file.read(8)) == 8:
            if header[4:] in (b"eXIf", b"tEXt", b"zTXt", b"iTXt"):
                return True
            file.seek(int.from_bytes(header[:4]) + 4, os.SEEK_CUR)
    return False


def _layers(image: Image.Image, max_side: int | None, window: Box | None) -> Layers:
    full_size = _upright_size(image)
    window = window or Box(0, 0, *full_size)
    plain = _decoded(image, window, fitted(int(window.w), int(window.h), max_side))
    opacity = None
    if plain.mode == "RGBA":
        opacity = np.asarray(plain.getchannel("A"))
        backdrop = Image.new("RGB", plain.size, (BACKDROP,) * 3)
        backdrop.paste(plain, mask=plain)
        plain = backdrop
    picture = cv2.cvtColor(np.asarray(plain), cv2.COLOR_GRAY2BGR if plain.mode == "L" else cv2.COLOR_RGB2BGR)
    return Layers(picture, opacity, full_size)


def _decoded(image: Image.Image, window: Box, size: tuple[int, int]) -> Image.Image:
    """The upright window at this size, as L, RGB or RGBA. The whole picture's memory is given back at once."""
    turn = _turn_of(image)
    full_width = image.width
    window = turn.stored_box(window, *image.size)
    size = turn.size(*size)
    # JPEG decodes straight to a half, a quarter or an eighth.
    wanted = max(1, int(image.width * size[0] / window.w)), max(1, int(image.height * size[1] / window.h))
    image.draft(None, wanted)
    plain = _eight_bit_window(image, window.scaled(1 / round(full_width / image.width)), size)
    image.close()
    if plain.size != size:
        plain = plain.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
    plain = in_srgb(plain, image.info)
    plain = plain.convert("RGB") if plain.mode == "CMYK" else plain
    return plain if turn == Turn() else Image.fromarray(turn.apply(np.asarray(plain)))


def _eight_bit_window(image: Image.Image, window: Box, size: tuple[int, int]) -> Image.Image:
    """The window as L, RGB, RGBA or CMYK, reduced by a whole factor to no less than twice `size`."""
    left = int(window.x)
    top = int(window.y)
    right = min(image.width, math.ceil(window.x + window.w))
    bottom = min(image.height, math.ceil(window.y + window.h))
    factor = max(1, int(min(window.w / size[0], window.h / size[1]) / 2))
    rows = factor * max(1, STRIP_PIXELS // (factor * (right - left)))
    boxes = [(left, first, right, min(first + rows, bottom)) for first in range(top, bottom, rows)]
    white = _white_level(map(image.crop, boxes)) if image.mode.startswith(("I", "F")) else None
    strips = (_eight_bit(image.crop(box), white).reduce(factor) for box in boxes)
    first_strip = next(strips)
    whole = first_strip.crop((0, 0, first_strip.width, math.ceil((bottom - top) / factor)))  # padded below
    for number, strip in enumerate(strips, 1):
        whole.paste(strip, (0, number * rows // factor))
    return whole


def _white_level(strips: Iterable[Image.Image]) -> float:
    """Of deep grey, which Pillow would clip at 255. Cameras often fill only 12 of the 16 bits."""
    peak = 0.0
    whites: tuple[float, ...] = WHITE_LEVELS
    for strip in strips:
        peak = max(peak, float(_levels(strip).max()))
        whites = (1, *WHITE_LEVELS) if strip.mode == "F" else WHITE_LEVELS
    return next((level for level in whites if peak <= level), peak)


def _levels(image: Image.Image) -> Array:
    return np.asarray(np.nan_to_num(np.asarray(image), posinf=0).clip(0))


def _eight_bit(image: Image.Image, white: float | None) -> Image.Image:
    """The picture as L, RGB, RGBA or CMYK. `white` is the level of white in deep grey."""
    if white is not None:
        return Image.fromarray((_levels(image) * np.float32(255 / white)).round().astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)
