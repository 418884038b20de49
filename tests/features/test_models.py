import cv2
import numpy as np
import onnx
import pytest
from skimage import data

from shotseek.common.arrays import unit
from shotseek.common.boxes import overlaps
from shotseek.features.faces.embedding import sface
from shotseek.features.faces.face import TEMPLATE, Face, align
from shotseek.features.faces.yunet import YuNet
from shotseek.features.models.catalogue import SFACE, YUNET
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
