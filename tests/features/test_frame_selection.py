import subprocess
import sys

import cv2
import numpy as np
import pytest

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.faces.face import TEMPLATE, Face
from shotseek.features.faces.selection.quality import frontalness, quality
from shotseek.features.faces.selection.reference.measures import MEASURES
from shotseek.features.faces.selection.registry import SELECTORS, load_selector
from shotseek.features.faces.selection.selector import Candidate
from tests.casts import texture

MIRRORED = np.hstack([texture(0)[:, :56], texture(0)[:, 55::-1]])
every_selector = pytest.mark.parametrize("name", SELECTORS)


def candidate(time=0.0, crop=MIRRORED, side=60, score=0.9, nose_shift=0):
    landmarks = TEMPLATE.copy()
    landmarks[2, 0] += nose_shift
    return Candidate(time, Face(Box(0, 0, side, side), score, landmarks), crop)


def flat(level):
    return np.full((112, 112, 3), level, np.uint8)


def eyes(height):
    crop = flat(200)
    for x, y in TEMPLATE[:2].round().astype(int).tolist():
        cv2.ellipse(crop, (x, y), (4 if height else 9, height), 0, 0, 360, (20, 20, 20), -1)
    return crop


@every_selector
@pytest.mark.parametrize(("size", "count"), [(0, 3), (1, 1), (3, 0), (3, 9), (7, 3)])
def test_selectors_give_as_many_different_frames_as_asked_in_any_order_of_input(name, size, count):
    random = np.random.default_rng(size)
    track = [candidate(at / 5, texture(at), random.uniform(20, 99), random.uniform(0.5, 1)) for at in range(size)]
    chosen = load_selector(name).select(track, count)
    assert len(chosen) == len(set(chosen)) == min(size, count)
    assert all(type(index) is int and 0 <= index < size for index in chosen)
    order = random.permutation(size)
    assert [order[index] for index in load_selector(name).select([track[at] for at in order], count)] == chosen


@every_selector
@pytest.mark.filterwarnings("error")
def test_selectors_bear_blank_faces_of_one_moment(name):
    blank = Candidate(0.0, Face(Box(0, 0, 0, 0), 0.0, np.zeros((5, 2))), flat(0))
    assert sorted(load_selector(name).select([blank] * 3, 3)) == [0, 1, 2]
    assert quality(blank) == 0


@pytest.mark.parametrize(
    ("name", "worse", "better"),
    [
        ("quality", candidate(score=0.6), candidate()),
        ("quality", candidate(side=20), candidate()),
        ("quality", candidate(nose_shift=15), candidate()),
        ("quality", candidate(crop=cv2.blur(MIRRORED, (9, 9))), candidate()),
        ("symmetry", candidate(crop=texture(0)), candidate()),
        ("lgbphs", candidate(crop=texture(0)), candidate()),
        ("contrast", candidate(crop=MIRRORED // 2), candidate()),
        ("brightness", candidate(crop=flat(30)), candidate(crop=flat(120))),
        ("brightness", candidate(crop=flat(230)), candidate(crop=flat(120))),
        ("size", candidate(side=20), candidate()),
        ("sharpness", candidate(crop=cv2.blur(MIRRORED, (9, 9))), candidate()),
        ("eyes", candidate(crop=eyes(0)), candidate(crop=eyes(4))),
        ("fused", candidate(crop=cv2.blur(texture(0), (9, 9)) // 2, side=99), candidate()),
    ],
)
def test_the_better_face_comes_first(name, worse, better):
    assert load_selector(name).select([worse, better], 2) == [1, 0]


def test_measures_of_a_face_half_black_and_half_white():
    halves = candidate(crop=np.hstack([flat(0)[:, :56], flat(255)[:, 56:]]))
    expected = {"symmetry": 0, "contrast": 0.5, "brightness": 1, "size": 3600}
    assert {name: MEASURES[name](halves) for name in expected} == pytest.approx(expected)


def test_lgbphs_symmetry_forgives_light_from_one_side():
    side_lit = candidate(crop=np.hstack([MIRRORED[:, :56] // 2, MIRRORED[:, 56:]]))
    assert MEASURES["lgbphs"](candidate()) == pytest.approx(1)
    assert MEASURES["lgbphs"](side_lit) > 0.9  # not 1, as halving rounds the grey levels
    assert MEASURES["symmetry"](side_lit) < 0.8


def test_frontalness_halves_when_the_nose_is_level_with_one_side():
    assert frontalness(candidate()) == pytest.approx(1, abs=0.001)
    assert frontalness(candidate(nose_shift=16.1)) == pytest.approx(0.5, abs=0.01)


def test_quality_is_a_share_that_dim_light_does_not_lower():
    assert 0 < quality(candidate(score=1, side=4000)) < 1
    assert quality(candidate(crop=MIRRORED // 2)) == pytest.approx(quality(candidate()), rel=0.05)


def test_quality_spreads_good_frames_but_takes_no_bad_one_for_the_sake_of_it():
    close = [candidate(0.0, score=0.95), candidate(0.04, score=0.94)]
    assert load_selector("quality").select([*close, candidate(2.0, score=0.8)], 2) == [0, 2]
    assert load_selector("quality").select([*close, candidate(2.0, score=0.3)], 2) == [0, 1]


def test_the_baselines():
    track = [candidate(at) for at in range(9)]
    assert load_selector("first").select(track, 3) == [0, 1, 2]
    assert load_selector("spaced").select(track, 3) == [1, 4, 7]
    assert load_selector("spaced").select(track, 1) == [4]


def test_separation_passes_over_near_frames_until_no_other_is_left():
    shrinking = [candidate(at * 0.2, side=90 - at) for at in range(5)]
    assert load_selector("size").select(shrinking, 4) == [0, 1, 2, 3]
    assert load_selector("size-apart").select(shrinking, 4) == [0, 2, 4, 1]


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(ShotseekError, match="quality, first"):
        load_selector("best")


def test_the_default_imports_no_reference_method():
    script = (
        "import sys, shotseek.features.faces.selection.registry as t; t.load_selector('quality'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "selection.quality" in modules
    assert "selection.reference" not in modules
