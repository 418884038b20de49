"""Reading, reducing and encoding still pictures."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from shotseek.common.arrays import Array, Picture
from shotseek.common.errors import ShotseekError

FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF")
MAX_PIXELS = 200_000_000
BACKDROP = 128
"""The grey that shows through transparent pixels: both black and white artwork stand out from it."""
WHITE_LEVELS = (2**8 - 1, 2**12 - 1, 2**16 - 1)
SIDEWAYS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""

# Pillow warns above its limit and refuses at twice that, so it now speaks up only where `check_size` refuses anyway.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def read_picture(path: Path) -> Picture:
    """The whole picture, upright."""
    return read_layers(path)[0]


def read_reduced(path: Path, max_side: int) -> tuple[Picture, tuple[int, int]]:
    """The picture within `max_side` pixels, and its full upright width and height."""
    picture, _, size = read_layers(path, max_side)
    return picture, size


def read_layers(path: Path, max_side: int | None = None) -> tuple[Picture, Array | None, tuple[int, int]]:
    """As `read_reduced`, with the (h, w) uint8 opacity in between if the file has one."""
    with _opened(path) as image:
        width, height = _upright_size(image)
        size = fitted(width, height, max_side)
        image.draft(None, fitted(*image.size, max_side))  # JPEG decodes straight to a half, a quarter or an eighth
        ImageOps.exif_transpose(image, in_place=True)
        plain = _eight_bit(image)
        if plain.size != size:
            plain = plain.resize(size, Image.Resampling.HAMMING, reducing_gap=2)
        opacity = None
        if plain.mode == "RGBA":
            opacity = np.asarray(plain.getchannel("A"))
            backdrop = Image.new("RGB", size, (BACKDROP,) * 3)
            backdrop.paste(plain, mask=plain)
            plain = backdrop
        picture = cv2.cvtColor(np.asarray(plain), cv2.COLOR_GRAY2BGR if plain.mode == "L" else cv2.COLOR_RGB2BGR)
    return picture, opacity, (width, height)


def is_picture(path: Path) -> bool:
    """Whether the file starts as one of the formats that are read."""
    try:
        with _opened(path):
            return True
    except ShotseekError:
        return False


def check_size(path: Path, width: int, height: int) -> None:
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
def _opened(path: Path) -> Iterator[Image.Image]:
    if not path.is_file():
        raise ShotseekError(f"{path}: no such file. Check the path.")
    try:
        # Pillow warns of odd metadata, which does no harm to the pixels.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            check_size(path, *image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except UnidentifiedImageError as error:
        raise ShotseekError(f"{path} is not a JPEG, PNG, BMP, WebP or TIFF picture. Save it as one.") from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        raise ShotseekError(f"{path} cannot be read ({error}). Check that it opens in a picture viewer.") from error


def _too_large(path: Path) -> ShotseekError:
    return ShotseekError(f"{path} has over {MAX_PIXELS // 10**6} megapixels. Use a smaller copy.")


def _upright_size(image: Image.Image) -> tuple[int, int]:
    # Pillow reports a TIFF's size upright already.
    sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS
    return (image.height, image.width) if sideways else image.size


def _eight_bit(image: Image.Image) -> Image.Image:
    """The picture as L, RGB or RGBA."""
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep grey at 255. Cameras often fill only 12 of the 16 bits.
        levels = np.nan_to_num(np.asarray(image), posinf=0).clip(0)
        peak = float(levels.max())
        whites = (1, *WHITE_LEVELS) if image.mode == "F" else WHITE_LEVELS
        white = next((level for level in whites if peak <= level), peak)
        return Image.fromarray((levels * np.float32(255 / white)).round().astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
