import hashlib

import cv2
import numpy as np
import pytest
from skimage import data

from shotseek.common.arrays import unit
from shotseek.features.codes import fixed_rotation, sign_bits
from shotseek.features.local import projection
from shotseek.features.local.scale_space import ScaleSpace
from shotseek.features.local.sift import sift

ASTRONAUT = np.ascontiguousarray(data.astronaut()[..., ::-1])


@pytest.mark.parametrize("seed", range(12))
def test_a_blob_is_found_at_its_place_and_size(seed):
    random = np.random.default_rng(seed)
    centre, blur = complex(*random.uniform(100, 150, 2)), 2 ** random.uniform(0.7, 4)
    y, x = np.mgrid[:250, :260]
    grey = 128 + random.choice([-100, 100]) * np.exp(-(abs(x + 1j * y - centre) ** 2) / (2 * blur**2))
    blobs = ScaleSpace(grey).blobs()
    best = blobs.contrast.argmax()
    assert abs(blobs.place[best] - centre) < 0.1 * blur
    # A difference of two levels bears the blur of the finer, and answers to one half a level coarser.
    assert blobs.blur[best] * 2 ** (1 / 6) == pytest.approx(blur, rel=0.1)


def test_features_agree_with_opencvs():
    ours = sift(ASTRONAUT, most=600)
    points, vectors = cv2.SIFT.create(enable_precise_upscale=True).detectAndCompute(ASTRONAUT, None)
    places = np.array([complex(*point.pt) for point in points])
    shapes = np.array([point.size / 2 * np.exp(1j * np.radians(point.angle)) for point in points])
    same = (abs(ours.place[:, None] - places) < 1) & (abs(ours.shape[:, None] / shapes - 1) < 0.2)
    mine, theirs = np.nonzero(same)
    assert len(set(mine)) > 0.5 * len(ours.place)
    assert np.median((ours.vectors[mine] * unit(np.sqrt(vectors[theirs]))).sum(1)) > 0.95


@pytest.mark.parametrize(("degrees", "scale"), [(90, 1), (33, 0.6), (200, 1.4)])
def test_codes_find_their_feature_in_a_turned_and_scaled_copy(degrees, scale):
    matrix = cv2.getRotationMatrix2D((256, 256), degrees, scale)
    copy = cv2.warpAffine(cv2.GaussianBlur(ASTRONAUT, (0, 0), 0.4 / scale), matrix, (512, 512))
    middle = np.pad(np.ones((240, 240), bool), 136)
    first, second = sift(ASTRONAUT, middle, 400), sift(copy, peak_ratio=0.8)
    codes = [sign_bits(projection.projected(each.vectors)) for each in (first, second)]
    nearest = np.bitwise_count(codes[0][:, None] ^ codes[1]).sum(2).argmin(1)
    moved = [1, 1j] @ matrix @ [first.place.real, first.place.imag, np.ones(len(first.place))]
    right = abs(second.place[nearest] - moved) < 2
    assert right.mean() > 0.4
    turns = (second.shape[nearest] / first.shape)[right]
    assert np.median(abs(turns / (scale * np.exp(-1j * np.radians(degrees))) - 1)) < 0.15


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (9, 9), (40, 2), (64, 64)])
def test_tiny_and_blank_pictures_have_no_features(shape):
    assert sift(np.full((*shape, 3), 90, np.uint8)).vectors.shape == (0, 128)


def test_only_masked_features_are_described():
    mask = np.zeros((512, 512), bool)
    assert len(sift(ASTRONAUT, mask).place) == 0
    mask[:, 300:] = True
    assert sift(ASTRONAUT, mask).place.real.min() >= 300


def test_what_stored_codes_depend_on_never_changes():
    rotation = fixed_rotation(128)
    assert rotation.T @ rotation == pytest.approx(np.eye(128), abs=1e-5)
    assert rotation[0, 0] == pytest.approx(0.117151, abs=1e-5)
    assert hashlib.sha256(projection.FILE.read_bytes()).hexdigest().startswith("7bdec072e82f2887")
