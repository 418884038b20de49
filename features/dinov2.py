"""Learned appearance: DINOv2's vector for a whole picture, and one for each of its patches."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from safetensors import safe_open

from shotseek.common.arrays import Array, Picture
from shotseek.features.models.catalogue import DINOV2
from shotseek.features.models.runtime import Runtime, cached_graph

PATCH, DIMENSIONS, TRAINED_GRID = 14, 384, 37
MEAN, DEVIATION = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)


@dataclass(frozen=True)
class Appearance:
    whole: Array
    """(384,) the class token."""
    patches: Array
    """(rows, columns, 384)"""


class Dinov2:
    def __init__(self, file: Path, runtime: Runtime) -> None:
        quantised = runtime.device == "cpu"  # the 8-bit products have no CUDA kernel

        def prepare() -> bytes:
            from shotseek.features.models.dinov2_graph import dinov2_graph

            return dinov2_graph(file, quantised)

        self._session = runtime.session(cached_graph(f"dinov2-{DINOV2.sha256[:12]}-{runtime.device}-2", prepare))
        with safe_open(file, "numpy") as weights:
            table = weights.get_tensor("embeddings.position_embeddings")[0, 1:]
        self._trained_places = table.reshape(TRAINED_GRID, TRAINED_GRID, DIMENSIONS)

    def describe(self, picture: Picture, patches: int) -> Appearance:
        """Describe the picture, resized to about `patches` patches in a grid of its own shape."""
        height, width = picture.shape[:2]
        rows = int(np.clip(round((patches * height / width) ** 0.5), 2, patches // 2))
        columns = round(patches / rows)
        shrinking = columns * PATCH < width
        size, method = (columns * PATCH, rows * PATCH), cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
        pixels = (cv2.resize(picture, size, interpolation=method)[..., ::-1] - MEAN) / DEVIATION
        flat = pixels.reshape(rows, PATCH, columns, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(1, rows * columns, -1)
        # OpenCV resizes at most 128 channels at a time; ONNX Runtime would take a sixth of the whole pass for it.
        blocks = np.split(self._trained_places, DIMENSIONS // 128, axis=2)
        places = np.dstack([cv2.resize(block, (columns, rows), interpolation=cv2.INTER_CUBIC) for block in blocks])
        tokens = self._session.run(None, {"patches": flat, "places": places.reshape(1, -1, DIMENSIONS)})[0][0]
        return Appearance(tokens[0], tokens[1:].reshape(rows, columns, DIMENSIONS))
