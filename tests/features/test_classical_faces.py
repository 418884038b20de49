import numpy as np
import pytest
from skimage import data

from shotseek.common.arrays import unit
from shotseek.features.faces.descriptors import DISC, face_lbp, facial_points
from shotseek.features.faces.variability import compensate, learn_compensation

CROP = data.astronaut()[60:172, 168:280, ::-1].copy()


@pytest.mark.parametrize(("describe", "size"), [(facial_points, 1937), (face_lbp, 750)])
def test_descriptors_ignore_mirroring_and_exposure(describe, size):
    vector = describe(CROP)
    assert (vector.shape, vector.dtype) == ((size,), np.float32)
    assert describe(CROP[:, ::-1].copy()) == pytest.approx(vector, abs=0.02)
    assert unit(describe(CROP // 2 + 20)) @ unit(vector) > 0.99 > unit(describe(CROP[::-1].copy())) @ unit(vector)
    assert np.isfinite(describe(CROP * 0)).all()


def test_a_vertical_ramp_gives_each_sample_its_height():
    ramp = np.broadcast_to(np.arange(112, dtype=np.uint8)[:, None, None], CROP.shape).copy()
    assert facial_points(ramp)[:149] == pytest.approx(unit(DISC[:, 1]), abs=1e-5)


def test_what_varies_within_tracks_is_played_down():
    rng = np.random.default_rng(0)
    people, poses = rng.normal(size=(20, 300)), rng.normal(size=(3, 300))
    tracks = np.arange(600) // 6
    person = tracks % 20
    vectors = people[person] + 3 * rng.normal(size=(600, 3)) @ poses
    same = person[:, None] == person

    def separation(compensated):
        similarity = compensated @ compensated.T
        return similarity[same].mean() - similarity[~same].mean()

    with_tracks, as_stills = (compensate(learn_compensation(vectors, t), vectors) for t in (tracks, np.arange(600)))
    assert separation(unit(vectors)) < 0.2 < separation(as_stills) < separation(with_tracks)
    assert separation(with_tracks) > 0.9


@pytest.mark.parametrize("count", [1, 2, 5, 250])
def test_any_number_of_stills_keeps_likeness_and_difference(count):
    rng = np.random.default_rng(count)
    vectors, stranger = rng.normal(size=(count, 750)), rng.normal(size=750)
    learned, again = (learn_compensation(vectors, np.arange(count)) for _ in range(2))
    assert all((learned[name] == again[name]).all() for name in learned)
    face, alike, other = compensate(learned, np.array([vectors[0], vectors[0] + 0.1 * stranger, stranger]))
    assert (face.shape, face.dtype) == ((192,), np.float32)
    assert face @ face == pytest.approx(1, abs=1e-5)
    assert face @ alike > 0.8
    assert face @ other < 0.3


def test_blank_faces_stay_finite():
    blank = np.zeros((3, 750))
    assert not compensate(learn_compensation(blank, np.zeros(3, int)), blank).any()
