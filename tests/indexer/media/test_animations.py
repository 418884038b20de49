"""Animated GIF, PNG, WebP and AVIF are videos."""

import os
import pickle

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from shotseek.common.errors import ShotseekError
from shotseek.features.pictures import BACKDROP
from shotseek.indexer.media import gif, webp
from shotseek.indexer.media.clips import plays_in_browser, write_clip
from shotseek.indexer.media.probing import probe_quickly
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import cut_short, number_of, numbered

NAMES = ["a.gif", "a.png", "a.webp", "a.avif"]
SIZE = (64, 48)


def write_animation(path, pictures, milliseconds=100, **options):
    """From BGR or BGRA pictures."""
    first, *others = (Image.fromarray(picture[..., [2, 1, 0, 3][: picture.shape[2]]]) for picture in pictures)
    first.save(path, save_all=True, append_images=others, duration=milliseconds, loop=0, **options)
    return path


def seen(frames):
    return [(frame.time, number_of(frame.picture())) for frame in frames]


@pytest.mark.parametrize("name", NAMES)
def test_an_animation_plays_once_with_browsers_timing(tmp_path, name):
    path = write_animation(tmp_path / name, numbered(6, SIZE), [10, 20, 0 if name != "a.avif" else 5, 80, 200, 1500])
    times = [0, 0.1, 0.12, 0.22, 0.3, 0.5, 2]
    video = pickle.loads(pickle.dumps(probe(path)))
    damage = []
    assert video.frame_times.tolist() == probe_quickly(path).frame_times.tolist() == times
    assert (video.width, video.height) == SIZE
    assert seen(decode(video, damage=damage)) == list(zip(times, range(6), strict=False))
    assert seen(decode(video, 0.11, 0.3)) == [(0.12, 2), (0.22, 3)]
    assert damage == []
    assert [number_of(frame_at(path, time)) for time in (0, 0.11, 0.3, 1.9)] == [0, 1, 4, 5]
    with pytest.raises(ShotseekError, match="before 2 s"):
        frame_at(path, 2.1)
    assert not plays_in_browser(path)
    write_clip(path, 0.25, 9, tmp_path / "clip.mp4")
    clip = probe(tmp_path / "clip.mp4")
    assert seen(decode(clip)) == [(0, 3), (0.05, 4), (0.25, 5)]
    assert clip.duration == pytest.approx(1.75)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "options"), [("a.gif", {}), ("a.png", {}), ("a.webp", {"lossless": True})])
def test_frames_stored_as_changes_come_out_whole(tmp_path, name, options, seed):
    random = np.random.default_rng(seed)
    canvas = np.zeros((*SIZE[::-1], 3), np.uint8)
    pictures = []
    for x, y in random.integers(40, size=(12, 2)):
        canvas[y : y + 8, x : x + 8] = random.integers(256, size=3)
        pictures.append(canvas.copy())
    delays = 10 * random.integers(2, 50, len(pictures))
    video = probe(write_animation(tmp_path / name, pictures, delays.tolist(), **options))
    assert np.diff(video.frame_times) == pytest.approx(delays / 1000)
    assert np.array_equal([frame.picture() for frame in decode(video)], pictures)


@pytest.mark.parametrize(
    ("name", "options"), [("a.gif", {"disposal": 2}), ("a.png", {}), ("a.webp", {}), ("a.avif", {})]
)
def test_what_is_transparent_is_grey(tmp_path, name, options):
    pictures = [cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA) for picture in numbered(3, SIZE)]
    for picture in pictures:
        picture[24:, :, 3] = 0
    frames = list(decode(probe(write_animation(tmp_path / name, pictures, **options))))
    assert [number for _, number in seen(frames)] == [0, 1, 2]
    for frame in frames:
        assert np.allclose(frame.picture()[30:], BACKDROP, atol=2)
        assert np.allclose(frame.glimpse[24:, :, 0], 126, atol=2)


def test_a_pngs_fallback_picture_is_no_frame(tmp_path):
    path = write_animation(tmp_path / "a.png", numbered(3, SIZE), default_image=True)
    assert seen(decode(probe(path))) == [(0, 1), (0.1, 2)]


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_an_animation_is_set_upright(tmp_path, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = write_animation(tmp_path / name, [np.rot90(picture) for picture in numbered(3, SIZE)], exif=exif)
    assert seen(decode(probe(path))) == [(0, 0), (0.1, 1), (0.2, 2)]


@pytest.mark.parametrize("name", NAMES)
def test_the_content_counts_and_not_the_name(tmp_path, name):
    path = write_animation(tmp_path / name, numbered(3, SIZE)).rename(tmp_path / "100%d.mp4")
    assert number_of(frame_at(path, 0.2)) == 2


@pytest.mark.parametrize("name", NAMES[:3])
def test_an_animation_cut_short_gives_what_it_has_and_says_so(tmp_path, name):
    video = probe(cut_short(write_animation(tmp_path / name, numbered(20, SIZE))))
    damage = []
    assert [number for _, number in seen(decode(video, damage=damage))][:6] == list(range(6))
    assert damage == [f"cut short at {video.duration:.1f} s"]


@pytest.mark.parametrize("name", NAMES[:3])
def test_bytes_after_the_end_are_no_fault(tmp_path, name):
    path = write_animation(tmp_path / name, numbered(3, SIZE))
    path.write_bytes(path.read_bytes() + bytes(50))
    video = probe(path)
    assert (video.duration, video.cut_short) == (0.3, False)


@pytest.mark.parametrize(("name", "reader"), [("a.gif", gif), ("a.webp", webp)])
def test_a_cut_anywhere_is_noticed(tmp_path, name, reader):
    file = write_animation(tmp_path / name, numbered(3, SIZE)).read_bytes()
    assert not reader.is_cut_short(file)
    assert all(reader.is_cut_short(file[:end]) for end in np.random.default_rng(0).integers(len(file), size=200))


@pytest.mark.parametrize("name", NAMES)
def test_random_damage_never_escapes_as_another_error(tmp_path, name):
    path = write_animation(tmp_path / name, numbered(5, SIZE))
    whole = np.fromfile(path, np.uint8)
    random = np.random.default_rng(0)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 20))):
        data = whole[: random.integers(20, 2 * len(whole))].copy()
        data[random.integers(random.choice([min(200, len(data)), len(data)]), size=2)] = random.integers(256, size=2)
        data.tofile(path)
        try:
            video = probe(path)
            assert (np.diff(video.frame_times) > 0).all()
            assert all(frame.glimpse.size and frame.picture(32).size for frame in decode(video))
        except ShotseekError as error:
            assert "\n" not in str(error)
