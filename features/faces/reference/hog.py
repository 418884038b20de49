"""The sliding-window face detector: a linear template over HOG cells, at every scale (after Dalal and Triggs)."""

import io
import math
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.classical.grid import resized
from shotseek.features.faces.face import Face
from shotseek.features.faces.reference.hog_features import CELL_SIZES, CHANNELS, WINDOW, hog
from shotseek.features.faces.suppression import strongest_apart

PYRAMID_STEP = 2 ** (1 / 5)
"""The ratio of neighbouring pyramid levels. No face is then more than 7% from the size of some level's window."""
LARGEST_ZOOM = PYRAMID_STEP
"""The first level enlarges the picture by this much, which finds faces of 30 pixels."""
MARGIN = 6
"""Pixels of padding around each level, so that a face may fill the picture."""
STRIP_ROWS = 48
"""The rows of windows that are scored at once, which bounds the memory."""
MEAN_SHAPE = np.array([[0.37, 0.35], [0.63, 0.35], [0.5, 0.52], [0.39, 0.65], [0.61, 0.65]], np.float32)
"""(5, 2): the landmarks in a training crop that frames the whole head, in units of its side."""


@dataclass(frozen=True)
class HogSettings:
    cell: int = 3
    """Pixels. Smaller cells are more accurate, and slower."""
    regularisation: float = 0.001
    """λ in λ/2 |w|² + mean hinge loss."""
    threshold: float = -0.5
    """The lowest SVM margin that is reported. It is below 0, because weak detections can still continue a track."""

    def __post_init__(self) -> None:
        if self.cell not in CELL_SIZES:
            raise ShotseekError(f"the cell size must divide the {WINDOW} px window: choose from {CELL_SIZES}")
        if not 0 < self.regularisation < math.inf or not math.isfinite(self.threshold):
            raise ShotseekError("the regularisation must be a number above 0, and the threshold a finite number")


@dataclass(frozen=True)
class HogModel:
    weights: Array
    """(31, cells, cells)"""
    bias: float
    threshold: float
    """The lowest SVM margin of a window that is reported."""

    @property
    def cell(self) -> int:
        return WINDOW // int(self.weights.shape[-1])

    def to_bytes(self) -> bytes:
        """The content of the file that `load` reads."""
        content = io.BytesIO()
        np.savez(content, weights=self.weights, bias=self.bias, threshold=self.threshold)
        return content.getvalue()

    @classmethod
    def load(cls, file: Path) -> "HogModel":
        """Read a file that holds `to_bytes`, and refuse any other."""
        refusal = ShotseekError(f"{file} is not a face detector: make one with `shotseek detector train`")
        try:
            with file.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                model = cls(arrays["weights"].astype(np.float32), float(arrays["bias"]), float(arrays["threshold"]))
        except (KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise refusal from error
        if model.weights.shape not in [(CHANNELS, WINDOW // cell, WINDOW // cell) for cell in CELL_SIZES]:
            raise refusal
        return model


class HogDetector:
    """A `FaceDetector` from a file made by `shotseek detector train`."""

    confident = 0.7  # the logistic function of 0.85, the published threshold on the margin
    clear = np.inf

    def __init__(self, model_file: Path) -> None:
        self._model = HogModel.load(model_file)

    def detect(self, picture: Picture) -> list[Face]:
        found = [np.empty((0, 4))]
        for level, scale in pyramid(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)):
            corners, margins = windows_above(self._model, level, self._model.threshold)
            sides = np.full(len(margins), WINDOW * scale)
            found.append(np.column_stack([(corners - MARGIN) * scale, sides, margins]))
        rows = np.concatenate(found)  # (n, 4): x, y, side and SVM margin
        boxes = rows[:, [0, 1, 2, 2]]
        scores = 1 / (1 + np.exp(-rows[:, 3]))
        return [
            Face(Box(*boxes[index].tolist()), float(scores[index]), boxes[index, :2] + boxes[index, 2:] * MEAN_SHAPE)
            for index in strongest_apart(boxes, scores)
        ]


def pyramid(grey: Array, zoom: float = LARGEST_ZOOM, step: float = PYRAMID_STEP) -> Iterator[tuple[Array, float]]:
    """Each padded level, and the picture's pixels to one of the level's. Sizes start at `zoom` and fall by `step`."""
    height, width = grey.shape
    while min(height, width) * zoom + 2 * MARGIN >= WINDOW:
        level = resized(grey, (round(width * zoom), round(height * zoom)))
        yield np.pad(level, MARGIN, mode="edge"), 1 / zoom
        zoom /= step


def window_margins(model: HogModel, features: Array) -> Array:
    """(rows, columns): the SVM margin of each window of the (31, height, width) HOG cells, by its top left cell."""
    side = model.weights.shape[-1]
    rows = features.shape[1] - side + 1
    columns = features.shape[2] - side + 1
    margins = np.full((rows, columns), model.bias, np.float32)
    template = model.weights.reshape(CHANNELS, -1).T
    for top in range(0, rows, STRIP_ROWS):
        strip = margins[top : top + STRIP_ROWS]
        cells = features[:, top : top + STRIP_ROWS + side - 1]
        # One matrix product scores every cell against every cell of the template. Each window then sums its terms.
        products = (template @ cells.reshape(CHANNELS, -1)).reshape(side, side, *cells.shape[1:])
        for down, right in np.ndindex(side, side):
            strip += products[down, right, down : down + len(strip), right : right + columns]
    return margins


def windows_above(model: HogModel, level: Array, threshold: float) -> tuple[Array, Array]:
    """The (n, 2) top left (x, y) and the (n,) SVM margins of the windows that are local maxima above `threshold`."""
    margins = window_margins(model, hog(level, model.cell))
    is_maximum = margins == cv2.dilate(margins, np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(is_maximum & (margins > threshold))
    return np.column_stack([columns, rows]) * model.cell, margins[rows, columns]
