import cv2
import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from skimage import data

from shotseek.common.arrays import unit
from shotseek.common.boxes import overlaps
from shotseek.features.dinov2 import DEVIATION, MEAN, Dinov2
from shotseek.features.faces.embedding import sface
from shotseek.features.faces.face import TEMPLATE, Face, align
from shotseek.features.faces.yunet import YuNet
from shotseek.features.models.catalogue import DINOV2, SFACE, YUNET, require_model
from shotseek.features.models.runtime import Runtime

ASTRONAUT = np.ascontiguousarray(data.astronaut()[..., ::-1])


@pytest.fixture(scope="module")
def yunet(models):
    return YuNet(models / YUNET.file)


def test_yunet_agrees_with_opencv(yunet, models):
    theirs = cv2.FaceDetectorYN.create(str(models / YUNET.file), "", (512, 512)).detect(ASTRONAUT)[1][0]
    ours = yunet.detect(ASTRONAUT)[0]
    assert [*ours.box, *ours.landmarks.ravel(), ours.score] == pytest.approx(theirs, abs=0.01)


def test_yunet_finds_a_tight_close_up_and_a_face_of_20_pixels(yunet):
    box = yunet.detect(ASTRONAUT)[0].box
    x, y, w, h = map(round, box)
    close_up = cv2.resize(ASTRONAUT[y : y + h, x : x + w], None, fx=6, fy=6)
    assert overlaps(yunet.detect(close_up)[0].box, (0, 0, 6 * w, 6 * h)) > 0.6
    scale, frame = 20 / h, np.full((360, 640, 3), 90, np.uint8)
    small = cv2.resize(ASTRONAUT, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    frame[: len(small), : len(small)] = small
    found = yunet.detect(frame)[0]
    assert found.score >= yunet.confident
    assert overlaps(found.box, box.scaled(scale)) > 0.5


def test_the_rewritten_sface_agrees_with_opencv(yunet, models):
    graph = onnx.load(models / SFACE.file)
    del graph.graph.input[1:]
    file = np.frombuffer(graph.SerializeToString(), np.uint8)
    crop = align(ASTRONAUT, yunet.detect(ASTRONAUT)[0])
    theirs = cv2.FaceRecognizerSF.create("onnx", file, np.empty(0, np.uint8)).feature(crop)[0]
    assert sface(models / SFACE.file, Runtime()).embed(crop) == pytest.approx(unit(theirs), abs=1e-3)


def test_alignment_undoes_a_turn_and_a_zoom():
    crop = cv2.GaussianBlur(ASTRONAUT[60:172, 170:282], (0, 0), 2)
    move = cv2.getRotationMatrix2D((0, 0), -20, 2) + np.array([[0, 0, 150], [0, 0, 40]])
    face = Face((0, 0, 1, 1), 1, cv2.transform(TEMPLATE[None], move)[0])
    assert cv2.absdiff(align(cv2.warpAffine(crop, move, (400, 400)), face), crop)[2:-2, 2:-2].mean() < 1


def plain_dinov2(weights, picture):
    """The network as its paper gives it, in NumPy, on a picture of 14 × 14 pixel patches."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].reshape(len(weights[f"{name}.bias"]), -1).T + weights[f"{name}.bias"]

    def norm(x, name):
        normal = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return normal * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    pixels, side = (picture[..., ::-1] - MEAN) / DEVIATION, len(picture) // 14
    cells = [pixels[y : y + 14, x : x + 14] for y in range(0, 14 * side, 14) for x in range(0, 14 * side, 14)]
    places = weights["embeddings.position_embeddings"][0]
    grid = [
        cv2.resize(plane, (side, side), interpolation=cv2.INTER_CUBIC) for plane in places[1:].T.reshape(-1, 37, 37)
    ]
    x = linear(np.array([cell.transpose(2, 0, 1).ravel() for cell in cells]), "embeddings.patch_embeddings.projection")
    x = np.vstack([weights["embeddings.cls_token"][0] + places[:1], x + np.reshape(grid, (384, -1)).T])
    for at in (f"encoder.layer.{layer}" for layer in range(12)):
        q, k, v = (
            linear(norm(x, f"{at}.norm1"), f"{at}.attention.attention.{role}").reshape(-1, 6, 64).swapaxes(0, 1)
            for role in ("query", "key", "value")
        )
        attended = (softmax(q @ k.swapaxes(1, 2) / 8, axis=2) @ v).swapaxes(0, 1).reshape(-1, 384)
        x = x + linear(attended, f"{at}.attention.output.dense") * weights[f"{at}.layer_scale1.lambda1"]
        hidden = linear(norm(x, f"{at}.norm2"), f"{at}.mlp.fc1")
        hidden = hidden * (1 + erf(hidden / 2**0.5)) / 2
        x = x + linear(hidden, f"{at}.mlp.fc2") * weights[f"{at}.layer_scale2.lambda1"]
    return norm(x, "layernorm")


def test_the_quantised_dinov2_graph_agrees_with_the_plain_network(models):
    file, picture = require_model(DINOV2, models), cv2.resize(ASTRONAUT, (140, 140), interpolation=cv2.INTER_AREA)
    ours = Dinov2(file, Runtime()).describe(picture, 100)
    tokens = np.vstack([ours.whole, ours.patches.reshape(-1, 384)])
    cosines = (unit(tokens) * unit(plain_dinov2(load_file(file), picture))).sum(1)
    assert min(cosines[0], cosines.mean()) > 0.97
