"""Names and corrections outlive all that happens to an index.

The people are one face in different tints, which the test's own ONNX model tells apart.
"""

import json
import shutil

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from skimage import data

from shotseek import Index, ShotseekError, check_index, remove_files
from tests.archives import build
from tests.clips import scene, write_video

TINTS = {"r": (0.3, 0.7, 1.1), "g": (0.4, 1.1, 0.3), "b": (1.5, 0.7, 0.3)}


def write_model(path):
    """Its embedding is the crop's hue."""
    weights = (np.eye(3) - 1 / 3) @ np.linalg.qr(np.random.default_rng(0).normal(size=(32, 3)))[0].T
    graph = helper.make_graph(
        [
            helper.make_node("GlobalAveragePool", ["crop"], ["mean"]),
            helper.make_node("Flatten", ["mean"], ["colour"]),
            helper.make_node("MatMul", ["colour", "weights"], ["hue"]),
        ],
        "hue",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, [1, 3, 112, 112])],
        [helper.make_tensor_value_info("hue", TensorProto.FLOAT, [1, 32])],
        [numpy_helper.from_array(weights.astype(np.float32), "weights")],
    )
    path.parent.mkdir()
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def portrait(person, seed):
    face = cv2.resize(data.astronaut()[40:200, 145:305, ::-1], (96, 96), interpolation=cv2.INTER_AREA)
    picture, left = scene(seed, (200, 120)), 10 + 80 * (seed % 2)
    picture[12:108, left : left + 96] = (face * TINTS[person]).clip(0, 255)
    return picture


def scenes(path, people, seed, **settings):
    """A video with a shot for each letter."""
    return write_video(
        path, [portrait(person, at) for at, person in enumerate(people, seed) for _ in range(15)], **settings
    )


def cast_of(index):
    """The name in each shot."""
    people = Index(index).people
    names = {person.person: person.name for person in people.ranked()}
    return {track.shot: names[track.person] for track in people.tracks()}


def together(index):
    people = Index(index).people
    return sorted([track.shot for track in people.tracks(person.person)] for person in people.ranked())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("cast") / "home"
    write_model(home.parent / "own/hue.onnx")
    (home / "media").mkdir(parents=True)
    scenes(home / "media/a.mp4", "rgb", 0)
    scenes(home / "media/b.mp4", "grb", 10)
    build(home / "media", home / "index", face_model=home.parent / "own")
    shutil.rmtree(home.parent / "own")  # the index keeps a copy
    return home


@pytest.fixture
def places(original, tmp_path):
    home = shutil.copytree(original, tmp_path / "home")
    build(home / "media", home / "index")
    return home / "media", home / "index"


def test_a_face_model_of_ones_own_decides_who_is_who(places, tmp_path):
    _, index = places
    assert together(index) == [["a_1", "b_2"], ["a_2", "b_1"], ["a_3", "b_3"]]
    cv2.imwrite(tmp_path / "example.png", portrait("g", 50))
    assert {hit.shot for hit in Index(index).find(tmp_path / "example.png", type="person", top=2)} == {"a_2", "b_1"}


def test_corrections_outlive_everything(places):
    media, index = places
    people = Index(index).people
    people.name("a_1.1", "Ruby")
    people.merge("a_2.1", "ruby")
    people.name("a_3.1", "Skye")
    people.split("b_3.1")
    people.name("b_3.1", "Skye's twin")
    expected = dict.fromkeys(["a_1", "a_2", "b_1", "b_2"], "Ruby") | {"a_3": "Skye", "b_3": "Skye's twin"}
    for change in (
        lambda: people.cluster("finch"),
        people.cluster,
        lambda: build(media, index, resolution=176, detector="haar", faces_per_track=1),
        lambda: (shutil.rmtree(index / "derived"), check_index(index)),
        lambda: (scenes(media / "a.mp4", "rgb", 0, options={"crf": "26"}), build(media, index)),
        lambda: (shutil.rmtree(index / "parts"), check_index(index), build(media, index)),
        lambda: (remove_files(media / "b.mp4", index), build(media, index)),
    ):
        change()
        assert cast_of(index) == expected
    assert {hit.shot for hit in Index(index).find(person="RUBY", top=4)} == {"a_1", "a_2", "b_1", "b_2"}


def test_new_tracks_take_the_name_and_keep_it_when_the_named_ones_go(places):
    media, index = places
    Index(index).people.name("a_1.1", "Ruby")
    build(scenes(media / "c.mp4", "brg", 20), index)
    assert cast_of(index)["c_2"] == "Ruby"
    remove_files([media / "a.mp4", media / "b.mp4"], index)
    assert cast_of(index) == {"c_1": None, "c_2": "Ruby", "c_3": None}


def test_other_footage_in_a_files_place_does_not_inherit_its_names(places):
    media, index = places
    Index(index).people.name("a_1.1", "Ruby")
    build(scenes(media / "a.mp4", "bgr", 30), index)
    new = [shot.shot for shot in Index(index).shots() if shot.path == media / "a.mp4"]
    assert {shot for shot, name in cast_of(index).items() if name} == {"a_1", "b_2", new[2]}


@pytest.mark.parametrize("named_at", [95, 80])
def test_a_photo_that_is_saved_again_keeps_its_name_in_any_index(tmp_path, named_at):
    photo, index, other = tmp_path / "p.jpg", tmp_path / "index", tmp_path / "other"
    for quality in 95, 80, 70:
        cv2.imwrite(photo, portrait("r", 1), [cv2.IMWRITE_JPEG_QUALITY, quality])
        assert build(photo, index).indexed == 1
        if quality == named_at:
            Index(index).people.name("p.1", "Ruby")
    assert cast_of(index) == {"p": "Ruby"}
    build(photo, other)
    shutil.copy(index / "people.json", other)
    assert cast_of(other) == {"p": "Ruby"}
    remove_files(photo, index)
    build(photo, index)
    assert cast_of(index) == {"p": "Ruby"}


def test_splitting_off_every_track_does_not_lose_the_name(places):
    _, index = places
    Index(index).people.name("a_1.1", "Ruby")
    with pytest.raises(ShotseekError, match="all the tracks of Ruby"):
        Index(index).people.split("a_1.1", "b_2.1")
    assert cast_of(index)["a_1"] == "Ruby"


@pytest.mark.parametrize(
    "person",
    [
        "Ruby",
        {"name": 5, "anchors": []},
        {"name": "Ruby", "anchors": "abcdef"},
        {"name": "Ruby", "anchors": [["a", "0.5", 0, 0, 1, 1]]},
        {"name": "Ruby", "anchors": [[["a"], 0.5, 0, 0, 1, 1]]},
        {"name": "Ruby", "anchors": [["a", None, 0, 0, 1, 1]]},
        {"name": "Ruby", "anchors": [["a", 10**400, 0, 0, 1, 1]]},
        {"name": "Ruby", "anchors": [["a", 0, 0]]},
    ],
)
def test_a_wrong_type_among_the_edits_is_named(original, tmp_path, person):
    index = shutil.copytree(original / "index", tmp_path / "index")
    (index / "people.json").write_text(json.dumps({"people": [person]}))
    for attempt in Index, check_index:
        with pytest.raises(ShotseekError, match=r"people\.json is damaged \("):
            attempt(index)


@pytest.mark.parametrize("name", ["", " ", "x" * 201, "a\x1b[2J", "\udcff", "a_2.1"])
def test_what_cannot_be_a_name(original, name):
    with pytest.raises(ShotseekError, match="a name needs"):
        Index(original / "index").people.name("a_1.1", name)


def test_damaged_edits_are_never_overwritten(places):
    media, index = places
    (index / "people.json").write_text('{"people": [{"name": "Ru')
    for attempt in Index, check_index, lambda at: remove_files(media, at):
        with pytest.raises(ShotseekError, match=r"people\.json is damaged"):
            attempt(index)
    assert (index / "people.json").read_text().endswith("Ru")
