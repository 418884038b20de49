import numpy as np
import pytest

from shotseek import Index
from shotseek.common.boxes import Box
from shotseek.features.likeness import Likeness
from shotseek.features.local.sift import LocalFeatures
from shotseek.features.pictures import decode_jpeg, read_picture
from shotseek.indexer.evidence.channel import SearchContext
from shotseek.indexer.evidence.inverted import margins
from shotseek.indexer.evidence.queries import AlignedFace, ExamplePicture, Faces, Pictures
from shotseek.indexer.extractors.sift.bags import Glocal, RegionalBag
from shotseek.indexer.extractors.sift.descriptors import GEOMETRY, local_rows, unpack_geometry
from shotseek.indexer.extractors.sift.geometry import Pairs, verify
from tests.clips import scene


@pytest.fixture(scope="module")
def state(demo):
    return Index(demo.index)._session.current()


def test_every_channel_scores_every_owner_and_knows_its_own_picture(state, demo):
    index, tracks = state.index, state.cast.tracks
    context = SearchContext(index, state.cast, state.models, expand=False)
    pictures = Pictures([ExamplePicture(read_picture(demo.folder / "examples/motorcycle.jpg"))])
    crop = decode_jpeg(tracks.crops([0])[0])
    faces = Faces([AlignedFace(crop, crop, Box(0, 0, *crop.shape[:2]))])
    by_face = [channel for channel in state.channels.values() if Faces in channel.accepts]
    by_picture = [channel for channel in state.channels.values() if Pictures in channel.accepts]
    assert state.channels.keys() - {channel.name for channel in by_face + by_picture} == {"text"}
    for channel in by_face:
        (matches,) = channel.score(faces, context)
        assert len(matches.scores) == len(tracks.faces["time"])
        assert matches.scores[0] >= np.quantile(matches.scores, 0.75), channel.name
    for channel in by_picture:
        (matches,) = channel.score(pictures, context)
        assert len(matches.scores) == len(index.catalogue.keyframes["time"])
        best = index.catalogue.shots["id"][index.catalogue.keyframes["shot"][np.nanargmax(matches.scores)]]
        assert best in (b"at-home_2", b"at-home_6"), channel.name


def test_stored_descriptors_have_the_published_sizes(state):
    sizes = {("faces", "points"): 1937, ("faces", "lbp"): 750, ("classical", "colour"): 225, ("classical", "lbp"): 750}
    for (extractor, kind), size in sizes.items():
        assert next(state.extractors[extractor].vectors(state.index, kind)).values.shape[1] == size
    assert [len(state.index.files(name).learned["words"]) for name in ("bow", "glocal")] == [738, 2048]


def test_histogram_intersection_by_hand():
    wanted, held = np.zeros((1, 9, 2)), np.zeros((3, 9, 2))
    wanted[0, 0] = held[0, 0] = held[1, 8] = [1, 1]
    held[2, 0] = [4, 0]
    # The same; the same words elsewhere, so only the frame's half agrees; one of the two words.
    assert RegionalBag.similarity(wanted, held) == pytest.approx([1, 0.5, 0.5])


def test_dice_by_hand():
    wanted, held = np.zeros((1, 9, 4)), np.zeros((1, 9, 4))
    wanted[0, 0], held[0, 3] = [5, 1, 1, 0], [1, 0, 0, 7]
    assert Glocal.similarity(wanted, held) == pytest.approx([2 * 1 / (3 + 2)])


def test_a_feature_that_recurs_everywhere_has_no_vote():
    distances = np.array([[10, 10, 10], [10, 30, 30], [5, 30, np.inf]])
    assert margins(distances, 100).tolist() == [[0, 0, 0], [20, 0, 0], [15, 0, 0]]


def test_a_features_geometry_survives_packing():
    x, y, blur, angle = np.random.default_rng(0).uniform([0, 0, 0.9, 0], [640, 360, 100, 7], (500, 4)).T
    features = LocalFeatures(x + 1j * y, blur * np.exp(1j * angle), np.zeros((500, 128)))
    place, shape = unpack_geometry(local_rows(features, 640)[GEOMETRY])
    assert abs(place * 640 - features.place).max() < 0.5
    assert abs(shape * 640 / features.shape - 1).max() < 0.08


@pytest.mark.parametrize("seed", range(20))
def test_verification_finds_the_placing_among_twice_as_many_false_matches(seed):
    random = np.random.default_rng(seed)
    source, target = random.random((2, 2, 60)) + 1j * random.random((2, 2, 60))
    turn = random.uniform(0.1, 0.6, (2, 60)) * np.exp(2j * np.pi * random.random((2, 60)))
    true_turn, shift = turn[0, 0], 0.5 + 0.3j
    turn[0, ::3], target[0, ::3] = true_turn, source[0, ::3] * true_turn + shift
    scores, maps = verify(Pairs(np.ones((2, 60)), source, target, turn))
    assert scores[0] > 15 > 3 > scores[1]
    assert maps[0] == pytest.approx([true_turn, 1j * true_turn, shift], abs=0.01)


def test_likeness_tells_a_copy_from_the_same_design_in_other_colours():
    target, whole = scene(1, (96, 96)), np.array([1, 1j, 0])
    likeness = Likeness(target, np.ones((96, 96), bool))
    copy, recoloured, other = (
        likeness.factor(each.copy(), whole) for each in (target, target[..., ::-1], scene(2, (96, 96)))
    )
    assert copy > 1.5 * recoloured > 1.5 * other >= 1.5
