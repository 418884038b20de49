"""Learned appearance: DINOv2's vector for a whole picture, and one for each of its patches."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from safetensors import safe_open

from shotseek.common.arrays import Array, Picture
from shotseek.features.models.catalogue import DINOV2
from shotseek.features.models.runtime import Runtime, cached_graph

PATCH_SIDE = 14
"""The side of one of the network's square patches, in pixels."""
DIMENSIONS = 384
"""The length of a token in DINOv2-small."""
TRAINED_GRID = 37
"""The published position embeddings are for a square grid with this many patches a side."""
MEAN = np.array([123.675, 116.28, 103.53], np.float32)
"""ImageNet's mean R, G and B, from 0 to 255, by which the network's input is normalised."""
DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)
"""ImageNet's standard deviations of R, G and B, on the same scale."""
MAX_RESIZE_CHANNELS = 128
"""OpenCV resizes at most this many channels in one call."""


@dataclass(frozen=True)
class Appearance:
    whole: Array
    """(384,) the class token."""
    patches: Array
    """(rows, columns, 384) the patch tokens."""


class Dinov2:
    """DINOv2-small from its safetensors `file`. It runs in 8 bits on the CPU, and in float on CUDA."""

    def __init__(self, file: Path, runtime: Runtime) -> None:
        quantised = runtime.device == "cpu"  # the 8-bit products have no CUDA kernel

        def prepare() -> bytes:
            from shotseek.features.models.dinov2_graph import dinov2_graph

            return dinov2_graph(file, quantised)

        self._session = runtime.session(cached_graph(f"dinov2-{DINOV2.sha256[:12]}-{runtime.device}-2", prepare))
        with safe_open(file, "numpy") as weights:
            table = weights.get_tensor("embeddings.position_embeddings")[0, 1:]
        self._trained_positions = table.reshape(TRAINED_GRID, TRAINED_GRID, DIMENSIONS)

    def describe(self, picture: Picture, patches: int) -> Appearance:
        """Describe the picture, resized to a grid of about `patches` patches that keeps its aspect ratio."""
        height, width = picture.shape[:2]
        rows = int(np.clip(round((patches * height / width) ** 0.5), 2, patches // 2))
        columns = round(patches / rows)
        inputs = {
            "patches": _flat_patches(picture, rows, columns),
            "places": self._position_embeddings(rows, columns),
        }
        tokens = self._session.run(None, inputs)[0][0]  # (1 + rows × columns, 384)
        return Appearance(tokens[0], tokens[1:].reshape(rows, columns, DIMENSIONS))

    def _position_embeddings(self, rows: int, columns: int) -> Array:
        """(1, rows × columns, 384): the trained position embeddings, resized to this grid.

        OpenCV does the resizing, because inside the graph it would take a sixth of the whole forward pass.
        """
        blocks = np.split(self._trained_positions, DIMENSIONS // MAX_RESIZE_CHANNELS, axis=2)
        resized = [cv2.resize(block, (columns, rows), interpolation=cv2.INTER_CUBIC) for block in blocks]
        return np.dstack(resized).reshape(1, -1, DIMENSIONS)


def _flat_patches(picture: Picture, rows: int, columns: int) -> Array:
    """(1, rows × columns, 3 × 14 × 14): the picture resized to the grid, as normalised RGB, one patch to a row."""
    size = (columns * PATCH_SIDE, rows * PATCH_SIDE)
    is_shrinking = size[0] < picture.shape[1]
    resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if is_shrinking else cv2.INTER_CUBIC)
    pixels: Array = (resized[..., ::-1] - MEAN) / DEVIATION
    patches = pixels.reshape(rows, PATCH_SIDE, columns, PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
    return patches.reshape(1, rows * columns, -1)
