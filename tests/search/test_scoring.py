"""The default system's arithmetic, and what it makes of a place's example."""

from types import SimpleNamespace

import numpy as np
import pytest
from skimage import data

from shotseek.features.faces.detectors import load_detector
from shotseek.features.region import Region
from shotseek.indexer.evidence.channel import Scale
from shotseek.search.examples.subjects import LoadedExample
from shotseek.search.normalising import calibrated
from shotseek.search.scoring.compound import smoothed_place
from tests.clips import scene


def normalised(scale, *examples, averages=True):
    channel = SimpleNamespace(scale=scale, averages_examples=averages)
    return calibrated(channel, np.array(examples, float), np.full(len(examples), 1 / len(examples)))


def sigmoid(evidence):
    return 2 / (1 + np.exp(-evidence / 2)) - 1


@pytest.mark.parametrize("scale", Scale)
def test_normalising_keeps_the_order_and_puts_no_evidence_last(scale):
    random = np.random.default_rng(0)
    for count in (2, 5, 40, 500):
        scores = random.gamma(1, 3, count)
        scores[0] = np.nan
        result = normalised(scale, scores)
        assert np.all(np.diff(result[1:][scores[1:].argsort()]) >= 0)
        assert result[0] < min(0, result[1:].min())
        assert np.all(abs(result) <= 1.001)
    assert not normalised(scale, [np.nan] * 3).any()


def test_verified_scores_count_from_the_thirtieth_shot():
    result = normalised(Scale.VERIFIED, [24, 9] + [4] * 28 + [1] * 70)
    assert result[:2] == pytest.approx(sigmoid(np.log([5, 2])))
    assert not result[2:].any()


def test_absolute_scores_count_from_the_median_as_far_as_that_can_be_trusted():
    assert normalised(Scale.ABSOLUTE, [0.9] + [0.2] * 29)[0] == pytest.approx(sigmoid(0.9 - 0.1))
    assert normalised(Scale.ABSOLUTE, [0.9] + [0.2] * 29_999)[0] == pytest.approx(sigmoid(0.9 - 0.2), abs=1e-3)


def test_relative_scores_have_no_unit():
    scores = np.random.default_rng(1).normal(size=101)
    result = normalised(Scale.RELATIVE, scores)
    assert normalised(Scale.RELATIVE, 50 * scores - 7) == pytest.approx(result)
    assert np.sort(result)[[50, 90]] == pytest.approx([0, sigmoid(np.log(2))])


def test_one_good_example_beats_two_fair_ones_unless_the_channel_averages():
    examples = ([0.8, 0.5, 0], [0.0, 0.5, 0])
    assert normalised(Scale.ABSOLUTE, *examples, averages=False).argmax() == 0
    assert normalised(Scale.ABSOLUTE, *examples, averages=True).argmax() == 1


def test_a_place_is_filled_in_between_two_shots_of_one_video():
    stems = np.array(list("aaaaabb"))
    scores = np.array([1.0, 0.0, 0.8, 0.1, 0.6, 0.0, 1.0])
    assert smoothed_place(stems, scores) == pytest.approx([1.0, 0.4, 0.8, 0.35, 0.6, 0.0, 1.0])
    assert smoothed_place(stems[:1], scores[:1]) == [1.0]


def example(picture, mask):
    return LoadedExample(Region(picture, mask), lambda: load_detector("haar", None))


@pytest.fixture
def room():
    """A wide picture with a person at its left. Her face is about 95 pixels wide, around (145, 115)."""
    picture = scene(0, (900, 400))
    picture[:, :320] = data.astronaut()[:400, 80:400, ::-1]
    return picture


def test_people_are_taken_out_of_a_place(room):
    mask = example(room, np.ones(room.shape[:2], bool)).scene().mask
    assert not mask[70:, 80:210].any(), "her face and the body below it"
    assert mask[:, 350:].all()


def test_a_person_who_fills_the_marked_region_is_left_in(room):
    marked = np.zeros(room.shape[:2], bool)
    marked[50:300, 60:230] = True
    loaded = example(room, marked)
    assert loaded.faces
    assert np.array_equal(loaded.scene().mask, marked)
