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
    """Runs a model whose input is (RGB - `mean`) / `deviation`, with RGB from 0 to 255."""

    def __init__(self, session: onnxruntime.InferenceSession, mean: float, deviation: float) -> None:
        self._session = session
        self._mean = mean
        self._deviation = deviation

    def embed(self, crop: Picture) -> Array:
        """The (d,) unit embedding of an aligned (112, 112, 3) BGR crop."""
        return unit(self.output(crop))

    def output(self, crop: Picture) -> Array:
        """The embedding at the length that the model gives it. SFace's is short where it sees little of a face."""
        rgb = crop[None, ..., ::-1].transpose(0, 3, 1, 2).astype(np.float32)  # (1, 3, 112, 112)
        pixels = (rgb - self._mean) / self._deviation
        input_name = self._session.get_inputs()[0].name
        return np.asarray(self._session.run(None, {input_name: pixels})[0].ravel())


def sface(file: Path, runtime: Runtime) -> FaceEmbedder:
    """SFace from the OpenCV Zoo's `file`. Its graph scales the pixels itself."""

    def prepare() -> bytes:
        from shotseek.features.models.zoo_graphs import runnable_graph

        return runnable_graph(file)

    graph = cached_graph(f"sface-{SFACE.sha256[:12]}-2", prepare)
    return FaceEmbedder(runtime.session(graph), mean=0, deviation=1)


def own_model(file: Path, runtime: Runtime) -> FaceEmbedder:
    """The user's ONNX `file`. It gets RGB from -1 to 1, as ArcFace does, unless it begins by scaling the pixels."""
    import onnx

    try:
        first_operators = {node.op_type for node in onnx.load(file).graph.node[:4]}
        session = runtime.session(file)
        if {"Sub", "Mul"} <= first_operators:
            embedder = FaceEmbedder(session, mean=0, deviation=1)
        else:
            embedder = FaceEmbedder(session, mean=127.5, deviation=127.5)
        # A trial run finds an unsuitable model now, and not in the middle of indexing.
        embedder.embed(np.zeros((CROP_SIDE, CROP_SIDE, 3), np.uint8))
    except Exception as error:  # protobuf and ONNX Runtime share no base class
        raise ShotseekError(f"{file} is not an ONNX face model with one (1, 3, 112, 112) input") from error
    return embedder
