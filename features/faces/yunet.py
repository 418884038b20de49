"""The YuNet face detector, on ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.features.faces.face import Face
from shotseek.features.models.catalogue import YUNET
from shotseek.features.models.runtime import Runtime, cached_graph

STRIDES = (8, 16, 32)
WEAKEST = 0.45  # profiles score about this; below it come ears, hands and lamps
OVERLAP = 0.3
SMALLEST_VIEW = 160  # pixels; thumbnails are enlarged to this, which steadies their landmarks
CLOSE_UP_VIEW = 96  # pixels; YuNet misses a face that fills the picture unless it sees it small, with a margin
CLOSE_UP_SHARE = 0.45  # of the picture's shorter side


class YuNet:
    confident = 0.7

    def __init__(self, file: Path, runtime: Runtime | None = None) -> None:
        def prepare() -> bytes:
            from shotseek.features.models.zoo_graphs import runnable_graph

            return runnable_graph(file)

        self._session = (runtime or Runtime()).session(cached_graph(f"yunet-{YUNET.sha256[:12]}-1", prepare))

    def detect(self, picture: Picture) -> list[Face]:
        shorter, longer = sorted(picture.shape[:2])
        found = self._look(picture, max(1, SMALLEST_VIEW / longer), margin=0)
        if not (found[:, 0] >= self.confident).any():
            close = self._look(picture, CLOSE_UP_VIEW / longer, margin=CLOSE_UP_VIEW // 3)
            found = np.vstack([found, close[close[:, 4] > CLOSE_UP_SHARE * shorter]])
        kept = cv2.dnn.NMSBoxes(found[:, 1:5].tolist(), found[:, 0].tolist(), WEAKEST, OVERLAP)
        return [Face(Box(*row[1:5].tolist()), float(row[0]), row[5:].reshape(5, 2)) for row in found[list(kept)]]

    def _look(self, picture: Picture, scale: float, margin: int) -> Array:
        """(n, 15): score, box and five landmarks of each candidate, in the picture's own pixels."""
        if scale != 1:
            size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        height, width = picture.shape[:2]
        canvas = np.zeros((1, 3, *(-(-(side + 2 * margin) // 32) * 32 for side in (height, width))), np.float32)
        canvas[0, :, margin : margin + height, margin : margin + width] = cv2.split(picture)
        outputs = self._session.run(None, {"input": canvas})
        candidates = []
        for level, stride in enumerate(STRIDES):
            classes, objects, boxes, landmarks = (output[0] for output in outputs[level::3])
            scores = np.sqrt((classes * objects).clip(0, 1))[:, 0]
            cells = np.flatnonzero(scores > WEAKEST)
            origins = np.stack(np.divmod(cells, canvas.shape[3] // stride)[::-1], 1) * stride - margin
            sizes = np.exp(boxes[cells, 2:]) * stride
            corners = origins + boxes[cells, :2] * stride - sizes / 2
            points = np.tile(origins, 5) + landmarks[cells] * stride
            candidates.append(np.column_stack([scores[cells], np.hstack([corners, sizes, points]) / scale]))
        return np.vstack(candidates).astype(np.float32)
