"""Our SigLIP graphs against the published implementation.

The expected values are the first of `pooler_output`, at length 1, from both towers of
`AutoModel.from_pretrained("google/siglip-base-patch16-224")` under transformers on torch 2.13.0, in float32.
"""

import numpy as np
import pytest

from shotseek.features import siglip
from shotseek.features.models.catalogue import require_model
from shotseek.features.models.runtime import Runtime
from shotseek.features.models.siglip_graph import picture_graph, text_graph

TEXT = "A rocket, lifting off!"
OF_PICTURE = [0.0071, -0.0098, 0.0158, -0.0115, -0.0061, 0.0079]
OF_TEXT = [0.0060, 0.0272, -0.0369, -0.0066, -0.0053, -0.0151]


def vectors():
    def files(model):
        return require_model(model, None)

    y, x = np.mgrid[:224, :224]
    picture = np.dstack([x, y, x * y % 256]).astype(np.uint8)
    text_tower = siglip.TextTower(files, Runtime())
    assert text_tower.tokens(TEXT) == [262, 266, 10379, 10382, 482]
    return siglip.PictureTower(files, Runtime()).embed(picture), text_tower.embed(TEXT)


def test_both_towers_agree_with_transformers_in_float_and_nearly_in_8_bits(description_model, monkeypatch):
    quantised = vectors()

    def in_float(name, _):
        return (text_graph if "text" in name else picture_graph)(require_model(siglip.SIGLIP, None), quantised=False)

    monkeypatch.setattr(siglip, "cached_graph", in_float)
    exact = vectors()
    assert exact[0][:6] == pytest.approx(OF_PICTURE, abs=2e-4)
    assert exact[1][:6] == pytest.approx(OF_TEXT, abs=2e-4)
    assert exact[0] @ quantised[0] > 0.98
    assert exact[1] @ quantised[1] > 0.99
