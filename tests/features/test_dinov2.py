"""Our DINOv2 graph against the published implementation.

The expected values are `last_hidden_state` of `AutoModel.from_pretrained("facebook/dinov2-small")`, from transformers
5.27.1 on torch 2.13.0, in float32 on the CPU. Its input was `synthetic_picture()` at its own size, as RGB from 0 to 1,
normalised by ImageNet's mean (0.485, 0.456, 0.406) and standard deviation (0.229, 0.224, 0.225). Every 32nd of a
token's 384 values is kept. The grid is 8 × 12 patches, so the position embeddings are resized differently on each axis.
"""

import numpy as np
import pytest

from shotseek.common.arrays import unit
from shotseek.features import dinov2
from shotseek.features.models.dinov2_graph import dinov2_graph
from shotseek.features.models.runtime import Runtime

ROWS = 8
COLUMNS = 12
KEPT_VALUES = np.s_[::32]

CLASS_TOKEN = [-0.2680, -0.6566, -0.9140, 2.0126, 3.6404, -3.7517, 2.3892, -0.7257, 0.7488, -5.0788, -0.5042, 2.6418]
PATCH_TOKENS = {
    (0, 0): [0.1491, -2.1298, 0.0834, 3.0117, 1.1003, -1.2939, 2.9778, -1.5611, -0.4259, -2.7347, 2.3730, 1.7947],
    (0, 11): [0.1821, -1.8071, -0.9399, 2.4814, 0.4640, -1.6446, 2.7317, -0.7050, 0.0666, 3.0589, 2.2155, 1.3084],
    (2, 6): [-1.9981, 2.7317, 0.9931, -0.6415, 0.6837, -4.8040, 1.4404, -0.0623, 2.4538, -1.8846, -1.4109, 1.8478],
    (3, 4): [0.9578, 0.1240, 1.7694, 1.2680, 1.0907, -2.9415, 2.1819, -0.4848, -0.2339, 1.5346, -0.1059, 0.6501],
    (4, 9): [1.8311, -1.8379, 0.6557, 2.2716, -0.1137, -1.4893, 1.4188, -2.0658, -2.8062, 3.5477, 0.0006, -0.2687],
    (7, 0): [1.0470, -4.0777, -1.0665, 2.4253, 0.1907, -1.0528, 3.1289, -0.9752, 1.0392, -0.7331, 2.4828, 2.9720],
    (7, 11): [0.5548, -0.2089, -0.8369, 3.7250, 0.2029, -0.2854, 2.4549, -1.5029, -0.0434, 1.1514, 1.7467, 1.8691],
}
EXPECTED = np.array([CLASS_TOKEN, *PATCH_TOKENS.values()])


def synthetic_picture():
    """(112, 168, 3) BGR: a disc and a rectangle on colour ramps, with noise from NumPy's frozen legacy generator."""
    y, x = np.mgrid[: 14 * ROWS, : 14 * COLUMNS]
    picture = np.dstack([x, y * 3 // 2, np.full_like(x, 40)])
    picture[(x - 56) ** 2 + (y - 50) ** 2 < 35**2] = (20, 30, 190)
    picture[30:90, 110:150] = (180, 170, 20)
    noise = np.random.RandomState(0).randint(0, 64, picture.shape)
    return (picture + noise).astype(np.uint8)


def our_values(file):
    """Our values for the entries of EXPECTED."""
    appearance = dinov2.Dinov2(file, Runtime()).describe(synthetic_picture(), ROWS * COLUMNS)
    assert appearance.patches.shape == (ROWS, COLUMNS, 384)
    tokens = [appearance.whole, *(appearance.patches[row, column] for row, column in PATCH_TOKENS)]
    return np.array([token[KEPT_VALUES] for token in tokens])


def test_the_float_graph_agrees_with_transformers(dinov2_file, monkeypatch):
    # Only CUDA is given the float graph, so it is put in place of the CPU's own here.
    monkeypatch.setattr(dinov2, "cached_graph", lambda name, prepare: dinov2_graph(dinov2_file, quantised=False))
    assert our_values(dinov2_file) == pytest.approx(EXPECTED, abs=1e-3)


def test_the_8_bit_graph_stays_close_to_transformers(dinov2_file, monkeypatch):
    # A graph that an earlier run left in the user's cache would hide a fault in building it.
    monkeypatch.setattr(dinov2, "cached_graph", lambda name, prepare: prepare())
    ours = our_values(dinov2_file)
    cosines = (unit(ours) * unit(EXPECTED)).sum(axis=1)
    assert cosines[0] > 0.97
    assert cosines.mean() > 0.97
    assert cosines.min() > 0.9
    assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(EXPECTED), rel=0.05)
