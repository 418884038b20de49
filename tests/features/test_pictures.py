import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features import pictures
from shotseek.features.pictures import encode_jpeg, read_layers, read_picture, read_reduced, shrink
from tests.clips import cut_short, difference, scene

SCENE = cv2.GaussianBlur(scene(1), (0, 0), 2)
IMAGE = Image.fromarray(SCENE[..., ::-1])


@pytest.mark.parametrize(
    "name",
    [
        "RGB.jpg",
        "CMYK.jpg",
        "RGB.png",
        "P.png",
        "RGBA.png",
        "RGB.bmp",
        "P.bmp",
        "RGB.webp",
        "RGB.tif",
        "CMYK.tif",
        "P.gif",
        "RGB.avif",
        "RGB.heic",
        "RGBA.heif",
    ],
)
def test_formats_and_colour_modes(tmp_path, name):
    mode = name.split(".")[0]
    (IMAGE.quantize() if mode == "P" else IMAGE.convert(mode)).save(tmp_path / name)
    assert difference(read_picture(tmp_path / name), SCENE) < 5


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
@pytest.mark.parametrize("picture", [SCENE, SCENE[..., 0], SCENE[..., 0] // 4], ids=["colour", "grey", "dark"])
def test_16_bits(tmp_path, name, picture):
    cv2.imwrite(str(tmp_path / name), picture.astype(np.uint16) * 257)
    assert difference(read_picture(tmp_path / name), np.broadcast_to(np.atleast_3d(picture), SCENE.shape).copy()) < 1


@pytest.mark.parametrize(
    "name", ["turned.jpg", "turned.png", "turned.webp", "turned.tif", "turned.avif", "turned.heic"]
)
@pytest.mark.parametrize(("orientation", "upright"), [(6, np.rot90(SCENE, -1)), (2, SCENE[:, ::-1])], ids=["6", "2"])
def test_exif_orientation(tmp_path, name, orientation, upright):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    IMAGE.save(tmp_path / name, exif=exif.tobytes() if name.endswith("heic") else exif)
    assert difference(read_picture(tmp_path / name), upright) < 5
    reduced, size = read_reduced(tmp_path / name, 40)
    assert size == upright.shape[1::-1]
    assert difference(reduced, shrink(upright, 40)) < 6


def test_nothing_is_enlarged(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encode_jpeg(SCENE, 95))
    assert difference(read_reduced(tmp_path / "a.jpg", 999)[0], shrink(SCENE, 999)) < 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("side", "reason"), [(14_000, "cannot be read"), (14_200, "200 mega"), (60_000, "200 mega")])
def test_the_size_limit_is_judged_from_the_header(tmp_path, side, reason):
    IMAGE.convert("1").save(path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    path.write_bytes(data[:100])
    with pytest.raises(ShotseekError, match=reason):
        read_picture(path)


def test_bad_files_get_one_line(tmp_path):
    (tmp_path / "text.jpg").write_text("not a picture")
    IMAGE.save(tmp_path / "half.jpg")
    cut_short(tmp_path / "half.jpg", 0.05)
    for name, reason in {"text.jpg": "is not a JPEG", "half.jpg": "cannot be read", "absent.jpg": "no such"}.items():
        with pytest.raises(ShotseekError, match=reason):
            read_picture(tmp_path / name)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_a_window_read_in_strips_is_that_of_the_whole_upright_picture(tmp_path, monkeypatch, name, orientation):
    monkeypatch.setattr(pictures, "STRIP_PIXELS", 2000)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    IMAGE.resize((640, 480)).save(tmp_path / name, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)))[..., ::-1]
    for side in None, 50:
        window = read_layers(tmp_path / name, side, Box(32, 64, 400, 320))[0]
        assert difference(window, shrink(upright[64:384, 32:432], side or 400)) < (3 if side else 0.001)


def test_an_orientation_after_a_pngs_pixels(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    IMAGE.save(path := tmp_path / "a.png")
    data, chunk = path.read_bytes(), b"eXIf" + exif.tobytes()[6:]
    path.write_bytes(data[:-12] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + data[-12:])
    assert difference(read_picture(path), np.rot90(SCENE, -1)) == 0


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_ends_early_gives_what_decodes(tmp_path, progressive):
    IMAGE.save(path := tmp_path / "a.jpg", progressive=progressive)
    path.write_bytes(path.read_bytes()[:-2])
    assert difference(read_picture(path), SCENE) < 5
    assert progressive or not read_layers(path).is_cut_short
    layers = read_layers(cut_short(path, 0.6), 80)
    assert layers.is_cut_short
    assert difference(layers.picture[:16], shrink(SCENE, 80)[:16]) < 5


def display_p3():
    """sRGB's profile with the primaries of Display P3, adapted to D50."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {b"rXYZ": (0.5151, 0.2412, -0.001), b"gXYZ": (0.292, 0.6922, 0.0419), b"bXYZ": (0.1571, 0.0666, 0.7841)}
    for tag, values in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in values))
    return bytes(profile)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.avif", "a.heic", "numbered.heic"])
def test_display_p3_becomes_srgb(tmp_path, name):
    numbered = {"save_nclx_profile": True, "color_primaries": 12, "transfer_characteristics": 13}
    profile = numbered if name == "numbered.heic" else {"icc_profile": display_p3()}
    Image.new("RGB", (64, 64), (215, 69, 50)).save(tmp_path / name, **profile)
    assert read_picture(tmp_path / name)[9, 9, ::-1].tolist() == pytest.approx([233, 52, 36], abs=4)


def test_a_damaged_profile_is_ignored(tmp_path):
    IMAGE.save(tmp_path / "a.png", icc_profile=b"nonsense")
    assert difference(read_picture(tmp_path / "a.png"), SCENE) == 0


def test_an_hdr_photo_is_tone_mapped(tmp_path):
    white = 148  # 203 nits, which is HDR's diffuse white, in 8 bits of PQ
    profile = {"save_nclx_profile": True, "color_primaries": 9, "transfer_characteristics": 16}
    Image.new("RGB", (64, 64), (white,) * 3).save(tmp_path / "a.hif", "HEIF", **profile)
    assert read_picture(tmp_path / "a.hif").min() > 225
