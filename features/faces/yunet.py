"""The YuNet face detector, on ONNX Runtime."""

import math
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.features.faces.face import Face
from shotseek.features.models.catalogue import YUNET
from shotseek.features.models.runtime import Runtime, cached_graph

STRIDES = (8, 16, 32)
"""The pixels between cells in each of the network's three output grids."""
MIN_SCORE = 0.45
"""The weakest detection reported. Profiles score about this; below it come ears, hands and lamps."""
NMS_OVERLAP = 0.3
"""The IoU above which the weaker of two detections is suppressed."""
MIN_SIDE = 160
"""A thumbnail is enlarged to this many pixels on its longer side, which steadies its landmarks."""
CLOSE_UP_SIDE = 96
"""YuNet misses a face that fills the picture, so a second pass sees it this many pixels long, with a margin."""
CLOSE_UP_SHARE = 0.45
"""That second pass keeps only faces taller than this share of the picture's shorter side."""

# The columns of an array of candidates.
_SCORE = 0
_BOX = slice(1, 5)
_HEIGHT = 4
_LANDMARKS = slice(5, 15)


class YuNet:
    """A `FaceDetector` from the OpenCV Zoo's `file`. Without a `runtime`, it runs on one CPU thread."""

    confident = 0.7
    clear = 0.87

    def __init__(self, file: Path, runtime: Runtime | None = None) -> None:
        def prepare() -> bytes:
            from shotseek.features.models.zoo_graphs import runnable_graph

            return runnable_graph(file)

        self._session = (runtime or Runtime()).session(cached_graph(f"yunet-{YUNET.sha256[:12]}-1", prepare))

    def detect(self, picture: Picture) -> list[Face]:
        shorter, longer = sorted(picture.shape[:2])
        found = self._candidates(picture, max(1, MIN_SIDE / longer), margin=0)
        if not (found[:, _SCORE] >= self.confident).any():
            close_ups = self._candidates(picture, CLOSE_UP_SIDE / longer, margin=CLOSE_UP_SIDE // 3)
            is_large = close_ups[:, _HEIGHT] > CLOSE_UP_SHARE * shorter
            found = np.vstack([found, close_ups[is_large]])
        kept = cv2.dnn.NMSBoxes(found[:, _BOX].tolist(), found[:, _SCORE].tolist(), MIN_SCORE, NMS_OVERLAP)
        return [
            Face(Box(*row[_BOX].tolist()), float(row[_SCORE]), row[_LANDMARKS].reshape(5, 2))
            for row in found[list(kept)]
        ]

    def _candidates(self, picture: Picture, scale: float, margin: int) -> Array:
        """(n, 15): the score, box and five landmarks of each candidate, in the picture's own pixels.

        The network sees the picture resized by `scale`, inside `margin` pixels of black.
        """
        if scale != 1:
            size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        height, width = picture.shape[:2]
        canvas = np.zeros((1, 3, _padded(height, margin), _padded(width, margin)), np.float32)
        canvas[0, :, margin : margin + height, margin : margin + width] = cv2.split(picture)
        outputs = self._session.run(None, {"input": canvas})
        candidates = []
        for level, stride in enumerate(STRIDES):
            # Each output has one row for each cell of this level's grid, and its lengths are in strides.
            class_scores, objectness, boxes, landmarks = (output[0] for output in outputs[level :: len(STRIDES)])
            scores = np.sqrt((class_scores * objectness).clip(0, 1))[:, 0]
            cells = np.flatnonzero(scores > MIN_SCORE)
            rows, columns = np.divmod(cells, canvas.shape[3] // stride)
            origins = np.stack([columns, rows], axis=1) * stride - margin
            sizes = np.exp(boxes[cells, 2:]) * stride
            corners = origins + boxes[cells, :2] * stride - sizes / 2
            points = np.tile(origins, 5) + landmarks[cells] * stride
            geometry = np.hstack([corners, sizes, points]) / scale
            candidates.append(np.column_stack([scores[cells], geometry]))
        return np.vstack(candidates).astype(np.float32)


def _padded(side: int, margin: int) -> int:
    """The side with both margins, rounded up to a multiple of the largest stride, as the network needs."""
    return math.ceil((side + 2 * margin) / STRIDES[-1]) * STRIDES[-1]
