"""SigLIP: vectors for pictures and for texts, in one space. A picture's is near those of the texts that describe it."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from shotseek.common.arrays import Array, Picture, unit
from shotseek.features.models.catalogue import Model
from shotseek.features.models.runtime import Runtime, cached_graph

SIGLIP = Model(
    "siglip",
    "description",
    "google/siglip-base-patch16-224",
    "model.safetensors",
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    "Apache-2.0",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    megabytes=813,
    subfolder="siglip",
)
SIGLIP_TOKENIZER = SIGLIP.companion(
    "tokenizer", "tokenizer.json", "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
)
DIMENSIONS = 768
GRID = 14
"""Every picture is squashed to a square of so many patches a side."""
PATCH_SIDE = 16
TEXT_TOKENS = 64
"""Every text is padded to this length, as in training. It is about 45 English words."""
PADDING = 1
"""The token that ends a text, and pads it."""

Files = Callable[[Model], Path]
"""Finds a model's verified file. The weights are asked for only to prepare a graph, since verifying them is slow."""


class PictureTower:
    def __init__(self, files: Files, runtime: Runtime) -> None:
        self._session = _session("pictures", files, runtime)

    def embed(self, picture: Picture) -> Array:
        """(768,), at length 1."""
        side = GRID * PATCH_SIDE
        is_shrinking = min(picture.shape[:2]) > side
        square = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA if is_shrinking else cv2.INTER_CUBIC)
        pixels = square[..., ::-1].astype(np.float32) / 127.5 - 1
        patches = pixels.reshape(GRID, PATCH_SIDE, GRID, PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
        return unit(self._session.run(None, {"patches": patches.reshape(1, GRID * GRID, -1)})[0].ravel())


class TextTower:
    def __init__(self, files: Files, runtime: Runtime) -> None:
        from tokenizers import Tokenizer

        self._session = _session("text", files, runtime)
        self._tokenizer = Tokenizer.from_file(str(files(SIGLIP_TOKENIZER)))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def tokens(self, text: str) -> list[int]:
        """Without the end, and however many they are. Letter case and punctuation are dropped."""
        unicode = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(unicode, add_special_tokens=False).ids)

    def embed(self, text: str) -> Array:
        """(768,), at length 1, for as much of the text as fits."""
        tokens = self.tokens(text)[: TEXT_TOKENS - 1]
        padded = np.array([tokens + [PADDING] * (TEXT_TOKENS - len(tokens))], np.int64)
        return unit(self._session.run(None, {"tokens": padded})[0].ravel())


def _session(tower: str, files: Files, runtime: Runtime) -> onnxruntime.InferenceSession:
    def prepare() -> bytes:
        from shotseek.features.models.siglip_graph import picture_graph, text_graph

        graph = text_graph if tower == "text" else picture_graph
        return graph(files(SIGLIP), quantised=runtime.device == "cpu")  # the 8-bit products have no CUDA kernel

    return runtime.session(cached_graph(f"siglip-{tower}-{SIGLIP.sha256[:12]}-{runtime.device}-1", prepare))
