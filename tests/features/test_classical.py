import cv2
import numpy as np
import pytest
from scipy import stats
from skimage import data, feature

from shotseek.features.classical.colour import colour_moments, rgb_histogram
from shotseek.features.classical.keypoints import harris_hessian_points
from shotseek.features.classical.lbp import BIN_OF_CODE, FLAT, IRREGULAR, grid_lbp, lbp_codes
from shotseek.features.local.sift import sift_at

SIZES = {colour_moments: 225, rgb_histogram: 64, grid_lbp: 750}
RED, BLUE = (0, 0, 255), (255, 0, 0)


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("describe", SIZES)
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (7, 3), (360, 640)])
def test_any_picture_and_mask_give_a_vector_that_survives_float16(describe, shape):
    dot = np.zeros(shape, bool)
    dot[0, 0] = True
    for mask in None, dot, np.zeros(shape, bool):
        vector = describe(noise(*shape), mask)
        assert (vector.shape, vector.dtype) == ((SIZES[describe],), np.float32)
        assert vector.astype(np.float16) == pytest.approx(vector, abs=1e-3)


@pytest.mark.parametrize("describe", SIZES)
def test_a_box_mask_is_the_same_as_cropping(describe):
    picture, mask = noise(200, 300), np.zeros((200, 300), np.uint8)
    mask[20:120, 50:200] = 255
    assert describe(picture, mask) == pytest.approx(describe(picture[20:120, 50:200]), abs=1e-6)


def test_colour_moments_agree_with_scipy():
    picture = noise(90, 160)
    cell = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV_FULL)[18:36, 64:96].reshape(-1, 3) / 255
    expected = np.column_stack([cell.mean(0), cell.std(0), np.cbrt(stats.moment(cell, 3))])
    assert colour_moments(picture).reshape(5, 5, 3, 3)[1, 2] == pytest.approx(expected, abs=1e-4)


def test_the_histogram_counts_masked_pixels_only():
    picture = np.full((90, 160, 3), BLUE, np.uint8)
    picture[:, 40:80] = RED
    assert rgb_histogram(picture)[[48, 3]] == pytest.approx([0.25, 0.75])
    assert rgb_histogram(picture, picture[..., 0] > 0)[3] == 1


def test_lbp_by_hand():
    brighter_above_and_right = np.array([[1, 9, 9], [1, 5, 9], [1, 1, 1]], np.uint8)
    assert lbp_codes(brighter_above_and_right)[1, 1] == 0b111
    assert np.bincount(BIN_OF_CODE).tolist() == [2] * 29 + [198]
    assert BIN_OF_CODE[0b101] == IRREGULAR
    assert (grid_lbp(np.zeros((50, 50, 3), np.uint8)).reshape(25, 30)[:, FLAT] == 1).all()


def test_lbp_agrees_with_scikit_image_where_it_does_not_interpolate():
    grey = noise(30, 30)[..., 0]
    ours, theirs = lbp_codes(grey), feature.local_binary_pattern(grey, 8, 1).astype(int)
    assert ((ours ^ theirs) & 0b01010101)[1:-1, 1:-1].max() == 0


def test_keypoints_lie_on_a_square_and_a_blob_has_its_size():
    picture = np.zeros((200, 300, 3), np.uint8)
    assert len(harris_hessian_points(picture)[0]) == len(harris_hessian_points(picture[:3])[0]) == 0
    picture[50:150, 30:130] = 255
    cv2.circle(picture, (220, 100), 12, (255, 255, 255), -1)
    places, blurs = harris_hessian_points(picture)
    for corner in 30 + 50j, 130 + 50j, 30 + 150j, 130 + 150j:
        assert abs(places - corner).min() < 5
    assert abs(blurs[abs(places - (220 + 100j)) < 4] / (12 / 2**0.5) - 1).min() < 0.3


def test_sift_at_the_keypoints_matches_a_turned_and_smaller_copy():
    picture = data.astronaut()
    matrix = cv2.getRotationMatrix2D((256, 256), 50, 0.7)
    views = picture, cv2.warpAffine(picture, matrix, (512, 512))
    first, second = (sift_at(view, *harris_hessian_points(view)) for view in views)
    matches = cv2.BFMatcher(crossCheck=True).match(first.vectors, second.vectors)
    moved = [1, 1j] @ matrix @ [first.place.real, first.place.imag, np.ones(len(first.place))]
    assert len(first.place) <= 1000
    assert sum(abs(moved[match.queryIdx] - second.place[match.trainIdx]) < 6 for match in matches) > 200
