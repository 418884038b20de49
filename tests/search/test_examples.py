import cv2
import numpy as np
import pytest

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.search.examples.loading import load_example
from shotseek.search.topics.topic import Example
from tests.clips import difference, number_of, numbered, scene, write_video

PHOTO = scene(1, (320, 240))
TARGET = cv2.ellipse(np.zeros((240, 320), np.uint8), (150, 110), (70, 50), 20, 0, 360, 1, cv2.FILLED)
WHITE = TARGET * 255


@pytest.fixture
def saved(tmp_path):
    def save(name, pixels):
        assert cv2.imwrite(str(tmp_path / name), pixels)
        return tmp_path / name

    return save


def agreement(mask):
    return (mask & (TARGET > 0)).sum() / (mask | (TARGET > 0)).sum()


def test_a_plain_picture_is_meant_whole(saved):
    region = load_example(Example(saved("a.png", PHOTO)))
    assert (region.picture == PHOTO).all()
    assert region.mask.all()
    assert region.box == (0, 0, 320, 240)


MASKS = {
    "white.png": WHITE,
    "ones.png": TARGET,
    "deep-ones.png": TARGET.astype(np.uint16),
    "colour.bmp": np.dstack([WHITE] * 3),
    "red.png": np.dstack([TARGET * 0, TARGET * 0, TARGET * 128]),
    "blurred.jpg": cv2.GaussianBlur(WHITE, (0, 0), 2),
    "small.png": cv2.resize(WHITE, (107, 80)),
    "large.png": cv2.resize(WHITE, (960, 720)),
    "opaque.png": np.dstack([WHITE] * 3 + [np.full_like(WHITE, 255)]),
    "black-on-clear.png": np.dstack([WHITE * 0] * 3 + [WHITE]),
    "cut-out.png": np.dstack([PHOTO, WHITE]),
}


@pytest.mark.parametrize("name", MASKS)
def test_masks_as_people_save_them(saved, name):
    assert agreement(load_example(Example(saved("a.png", PHOTO), mask=saved(name, MASKS[name]))).mask) > 0.95


def test_boxes_and_polygons(saved):
    path = saved("a.png", PHOTO)
    assert load_example(Example(path, box=Box(10, 20, 30, 40))).box == (10, 20, 30, 40)
    assert load_example(Example(path, box=Box(-10, 200, 50, 99))).box == (0, 200, 40, 40)
    triangle = load_example(Example(path, polygon=((0, 0), (100, 0), (0, 100))))
    assert triangle.mask.sum() == pytest.approx(5000, rel=0.04)


def test_alpha_is_the_mask(saved):
    assert agreement(load_example(Example(saved("a.png", np.dstack([PHOTO, WHITE])))).mask) == 1


@pytest.mark.parametrize(("name", "grey"), [("a.png", 128), ("a.jpg", 128), ("a.jpg", 192)])
def test_a_cut_out_on_grey_needs_no_mask(saved, name, grey):
    picture = np.where(TARGET[..., None], PHOTO, grey).astype(np.uint8)
    picture[100:120, 140:160] = grey
    assert agreement(load_example(Example(saved(name, picture))).mask) > 0.95


def test_photos_are_not_taken_for_cut_outs(saved):
    wall = np.linspace(118, 138, 320)[None, :, None] + np.random.default_rng(0).normal(0, 2, PHOTO.shape)
    sky = np.vstack([np.full_like(PHOTO[:80], 128), PHOTO[80:]])
    for picture in np.where(TARGET[..., None], PHOTO, wall).astype(np.uint8), sky, np.full_like(PHOTO, 128):
        assert load_example(Example(saved("a.jpg", picture))).mask.all()


def test_a_frame_of_a_video(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(30))
    region = load_example(Example(path, time=1, box=Box(5, 6, 7, 8)))
    assert (number_of(region.picture), region.box) == (25, (5, 6, 7, 8))
    with pytest.raises(ShotseekError, match="Say which moment"):
        load_example(Example(path))


def test_a_large_picture_is_reduced_but_a_small_target_keeps_its_pixels(saved):
    large = scene(2, (4000, 2000))
    path = saved("a.bmp", large)
    assert load_example(Example(path)).picture.shape == (800, 1600, 3)
    assert load_example(Example(path, box=Box(1000, 500, 2000, 1000))).box == (400, 200, 800, 400)
    region = load_example(Example(path, box=Box(3800, 100, 150, 90)))
    x, y, w, h = region.box
    assert region.picture.shape[:2] == region.mask.shape == (1600, 1600)
    assert difference(region.picture[y : y + h, x : x + w], large[100:190, 3800:3950]) == 0


def test_mistakes_get_one_line(saved, tmp_path):
    path = saved("a.png", PHOTO)
    mistakes = [
        (Example(tmp_path / "absent.png"), "no such file"),
        (Example(tmp_path / "absent.mp4", time=1), "no such file"),
        (Example(path, mask=tmp_path / "absent.png"), "no such file"),
        (Example(path, mask=saved("black.png", WHITE * 0)), "is empty"),
        (Example(path, mask=saved("tall.png", WHITE.T)), "is 240×320, but its picture is 320×240"),
        (Example(saved("clear.png", np.dstack([PHOTO, WHITE * 0]))), "transparent"),
        (Example(path, box=Box(320, 0, 10, 10)), "outside"),
        (Example(path, box=Box(-20, 0, 10, 10)), "outside"),
        (Example(path, box=Box(5, 5, 0, 10)), "empty"),
        (Example(path, box=Box(float("nan"), 5, 10, 10)), "outside"),
        (Example(path, polygon=((0, 0), (9, 9))), "three or more"),
        (Example(path, polygon=((400, 0), (500, 0), (500, 90))), "outside"),
    ]
    for example, reason in mistakes:
        with pytest.raises(ShotseekError, match=reason):
            load_example(example)
