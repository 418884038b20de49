import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from skimage import data

from shotseek.common.boxes import Box, overlaps
from shotseek.common.errors import ShotseekError
from shotseek.detectors import HogSettings, detect_faces, score_detector, train_detector
from shotseek.features.faces.detectors import load_detector
from shotseek.features.faces.reference.hog import HogModel, window_margins
from shotseek.features.faces.reference.hog_features import cell_histograms, hog
from shotseek.features.faces.reference.skin import filtered_box, possible_skin, published_skin
from shotseek.features.faces.suppression import strongest_apart

ASTRONAUT = data.astronaut()[:300, 80:400, ::-1].copy()
FACE = Box(98, 65, 92, 112)
EYES = np.array([[124, 101], [166, 104]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Faces, scenes, a test picture with its boxes, and a detector trained on them."""
    folder = tmp_path_factory.mktemp("detector")
    crops = [(face * 255).astype(np.uint8) for face in data.lfw_subset()[:100]]
    scenes = [data.coffee(), data.rocket(), data.brick(), data.coins()]
    for name, pictures in {"faces": crops, "scenes": scenes, "test": [ASTRONAUT]}.items():
        (folder / name).mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(folder / name / f"Picture {number}.png", picture)
    (folder / "boxes.csv").write_text("file,x1,y1,x2,y2\npicture 0.PNG,98,65,190,177\n")
    train_detector(folder / "faces", folder / "scenes", folder / "hog.npz", HogSettings(cell=4))
    return folder


@pytest.fixture(params=["yunet", "haar", "haar-skin", "hog"])
def detector(request):
    if request.param == "hog":
        return load_detector(str(request.getfixturevalue("folder") / "hog.npz"), None)
    models = request.getfixturevalue("shared") / "models" if request.param == "yunet" else None
    return load_detector(request.param, models)


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize("scale", [1, 0.5])
def test_every_detector_finds_the_face_first(detector, colour, scale):
    picture = cv2.resize(ASTRONAUT if colour else ASTRONAUT[..., [1, 1, 1]], None, fx=scale, fy=scale)
    faces = detector.detect(picture)
    scores = [face.score for face in faces]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert scores[0] >= detector.confident
    assert overlaps(faces[0].box, FACE.scaled(scale))[0, 0] > 0.4
    assert faces[0].landmarks.shape == (5, 2)
    assert faces[0].landmarks[:2] / scale == pytest.approx(EYES, abs=12)


@pytest.mark.parametrize("shape", [(1, 1), (3, 400), (17, 17), (22, 22), (120, 160)])
def test_no_detector_sees_a_face_in_a_blank_picture(detector, shape):
    assert not [f for f in detector.detect(np.full((*shape, 3), 90, np.uint8)) if f.score >= detector.confident]


@pytest.mark.parametrize("roll", [-15, 15])
def test_haar_landmarks_follow_a_tilted_face(roll):
    matrix = cv2.getRotationMatrix2D((145, 120), roll, 1)
    face = load_detector("haar", None).detect(cv2.warpAffine(ASTRONAUT, matrix, (320, 300)))[0]
    assert face.landmarks[:2] == pytest.approx(EYES @ matrix[:, :2].T + matrix[:, 2], abs=9)
    assert np.sign(face.landmarks[0, 1] - face.landmarks[1, 1]) == np.sign(roll)


def test_suppression_removes_a_weaker_box_inside_a_face():
    boxes = np.array([[10, 10, 5, 5], [0, 0, 40, 40], [35, 0, 40, 40]])
    assert strongest_apart(boxes, np.array([0.7, 0.9, 0.5])) == [1, 2]


def test_dark_skin_passes_our_test_but_not_the_published_one():
    light, dark, leaf, sky = range(4)
    pixels = np.array([[[140, 170, 225], [28, 36, 58], [40, 140, 50], [230, 160, 90]]], np.uint8)
    assert np.flatnonzero(published_skin(pixels)).tolist() == [light]
    assert possible_skin(pixels)[0, [light, dark, leaf, sky]].tolist() == [True, True, False, False]


def test_the_skin_filter_shrinks_drops_or_abstains():
    picture = np.full((100, 100, 3), (40, 140, 50), np.uint8)
    picture[:, 70:], picture[:10], picture[90:] = (230, 60, 90), (200, 30, 200), (200, 200, 0)
    picture[20:50, 30:50] = 140, 170, 225
    assert filtered_box(picture, Box(20, 15, 40, 40)) == Box(30, 20, 20, 30)
    assert filtered_box(picture, Box(60, 60, 30, 30)) is None
    assert filtered_box(picture[..., [1, 1, 1]], Box(60, 60, 30, 30)) == Box(60, 60, 30, 30)


def test_hog_of_a_ramp_by_hand():
    ramp = np.tile(np.arange(0, 240, 10, dtype=np.uint8), (24, 1))
    assert cell_histograms(ramp, 4)[:, 2, 2] == pytest.approx([20] + [0] * 17)
    assert cell_histograms(ramp[:, ::-1].copy(), 4)[9, 2, 2] == pytest.approx(20)
    # Each of the four normalisations gives 1/2, which is clipped to 0.2; their sum is halved.
    assert hog(ramp, 4)[[0, 9, 18], 2, 2] == pytest.approx([0.4, 0, 0.4])


def test_window_margins_agree_with_opencv_correlation():
    rng = np.random.default_rng(0)
    features, weights = rng.random((31, 70, 20), np.float32), rng.standard_normal((31, 6, 6), np.float32)
    expected = sum(cv2.matchTemplate(*pair, cv2.TM_CCORR) for pair in zip(features, weights, strict=True)) + 2
    assert window_margins(HogModel(weights, 2, 0), features) == pytest.approx(expected, abs=1e-3)


def test_commands_train_run_and_score(folder, cli, tmp_path):
    model, plot = tmp_path / "model", tmp_path / "curves.svg"
    cli("detector", "train", folder / "faces", folder / "scenes", "--out", model, "--cell", 9, "--threshold", -0.25)
    assert (HogModel.load(model).cell, HogModel.load(model).threshold) == (9, -0.25)
    *_, x1, y1, x2, y2, _ = cli("detector", "run", folder / "test", "--detector", "haar").stdout.splitlines()[0].split()
    assert [int(x1), int(y1), int(x2), int(y2)] == pytest.approx([98, 65, 190, 177], abs=15)
    options = "--detector", "haar", "--detector", folder / "hog.npz", "--json", "--plot", plot
    lines = cli("detector", "score", folder / "test", folder / "boxes.csv", *options).stdout.splitlines()
    assert [json.loads(line)["ap"] for line in lines] == [1, 1]
    assert len(ElementTree.parse(plot).findall("{*}polyline")) == 2


def test_bad_input_is_refused(folder, tmp_path):
    np.savez(tmp_path / "pickled.npz", weights=np.array([{}]), bias=0, threshold=0)
    np.savez(tmp_path / "misshapen.npz", weights=np.zeros(3), bias=0, threshold=0)
    for file in folder / "boxes.csv", *tmp_path.iterdir():
        with pytest.raises(ShotseekError, match="not a face detector"):
            load_detector(str(file), None)
    with pytest.raises(ShotseekError, match="exists and is not a detector"):
        train_detector(folder / "faces", folder / "scenes", folder / "boxes.csv")
    with pytest.raises(ShotseekError, match="has no pictures"):
        train_detector(tmp_path, folder / "scenes", tmp_path / "new.npz")
    with pytest.raises(ShotseekError, match="must divide"):
        HogSettings(cell=5)
    (tmp_path / "boxes.txt").write_text("other.jpg 1 1 9 9\n")
    with pytest.raises(ShotseekError, match=r"names 'other\.jpg'"):
        score_detector(folder / "test", tmp_path / "boxes.txt", "haar")


def test_the_api_looks_for_models_where_the_environment_says(tmp_path, monkeypatch):
    cv2.imwrite(tmp_path / "a.png", ASTRONAUT)
    (tmp_path / "boxes.txt").write_text("a.png 98 65 190 177\n")
    monkeypatch.setenv("SHOTSEEK_MODELS", str(tmp_path / "absent"))
    for call in lambda: detect_faces([tmp_path]), lambda: score_detector(tmp_path, tmp_path / "boxes.txt"):
        with pytest.raises(ShotseekError, match="absent is not a folder"):
            call()
