"""Face identity from a learned model: SFace, or any ONNX model that takes an aligned 112×112 crop."""

from pathlib import Path

import numpy as np
import onnxruntime

from shotseek.common.arrays import Array, Picture, unit
from shotseek.common.errors import ShotseekError
from shotseek.features.faces.face import CROP_SIDE
from shotseek.features.models.catalogue import SFACE
from shotseek.features.models.runtime import Runtime, cached_graph


class FaceEmbedder:
    def __init__(self, session: onnxruntime.InferenceSession, mean: float, deviation: float) -> None:
        self._session, self._mean, self._deviation = session, mean, deviation

    def embed(self, crop: Picture) -> Array:
        """A unit vector for the aligned crop."""
        pixels = (crop[None, ..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) - self._mean) / self._deviation
        return unit(self._session.run(None, {self._session.get_inputs()[0].name: pixels})[0].ravel())


def sface(file: Path, runtime: Runtime) -> FaceEmbedder:
    def prepare() -> bytes:
        from shotseek.features.models.zoo_graphs import runnable_graph

        return runnable_graph(file)

    return FaceEmbedder(runtime.session(cached_graph(f"sface-{SFACE.sha256[:12]}-2", prepare)), 0, 1)


def own_model(file: Path, runtime: Runtime) -> FaceEmbedder:
    """A user's model. It gets RGB from -1 to 1, as ArcFace does, unless its graph begins by scaling the pixels."""
    import onnx

    try:
        opening = {node.op_type for node in onnx.load(file).graph.node[:4]}
        embedder = FaceEmbedder(runtime.session(file), *((0, 1) if {"Sub", "Mul"} <= opening else (127.5, 127.5)))
        embedder.embed(np.zeros((CROP_SIDE, CROP_SIDE, 3), np.uint8))
    except Exception as error:  # protobuf and ONNX Runtime share no base class
        raise ShotseekError(f"{file} is not an ONNX face model with one (1, 3, 112, 112) input") from error
    return embedder
