from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.plots import precision_recall_svg
from shotseek.eval.box_files import read_true_boxes
from shotseek.eval.detection import Detection, score_detections

A, B, C = (Box(x, 0, 10, 10) for x in (0, 20, 40))


def test_ap_by_hand():
    right, repeat, elsewhere, late = ("a", A, 0.9), ("a", A, 0.8), ("b", B, 0.7), ("a", B, 0.6)
    score = score_detections([Detection(*row) for row in (late, repeat, right, elsewhere)], {"a": [A, B, C]})
    assert score.ap == pytest.approx((1 + 2 / 4) / 3)
    assert (score.faces, score.found, score.false_positives) == (3, 2, 2)
    assert score_detections([], {"a": [A]}).ap == 0


def test_the_curve_agrees_with_scikit_learn_under_ties():
    rng = np.random.default_rng(0)
    right, scores = rng.random(200) < 0.5, rng.integers(20, size=200)
    detections = [Detection(str(number), A, score) for number, score in enumerate(scores)]
    ours = score_detections(detections, {str(number): [A] for number in np.flatnonzero(right)})
    precision, recall, _ = precision_recall_curve(right, scores)
    assert ours.precision == pytest.approx(precision[-2::-1])
    assert ours.recall == pytest.approx(recall[-2::-1])


def test_box_files(tmp_path):
    file = tmp_path / "boxes.txt"
    file.write_text("Image;Left;Top;Right;Bottom\r\n\r\nC:\\set\\A.jpg;0;0;10;10\r\na.jpg;20;0;30,0;10\r\n")
    assert read_true_boxes(file) == {"a.jpg": [A, B]}
    file.write_text("a.jpg 20 0 10 10\n")
    with pytest.raises(ShotseekError, match=r"line 1: .* not a width and height"):
        read_true_boxes(file)


def test_plot_labels_stay_text():
    curves = {"<b>&\0": (np.array([0.5, 1]), np.array([1, 0.5])), "empty": (np.zeros(0), np.zeros(0))}
    svg = ElementTree.fromstring(precision_recall_svg(curves))
    assert "<b>&\ufffd" in [text.text for text in svg.findall("{*}text")]
    assert [line.get("points") for line in svg.findall("{*}polyline")] == ["56,16 258,16 460,166", ""]
