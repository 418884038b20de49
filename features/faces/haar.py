"""The Viola-Jones detector, for users with no face model."""

from pathlib import Path

import cv2
import numpy as np

from shotseek.common.arrays import Picture
from shotseek.common.boxes import Box
from shotseek.features.faces.face import Face
from shotseek.features.faces.reference.skin import skin_box

MEAN_SHAPE = np.array([[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.34, 0.78], [0.66, 0.78]], np.float32)


class Haar:
    confident = 0.5

    def __init__(self, skin_filter: bool = False) -> None:
        self._skin_filter = skin_filter
        self._cascade = cv2.CascadeClassifier(str(Path(cv2.data.haarcascades) / "haarcascade_frontalface_alt2.xml"))

    def detect(self, picture: Picture) -> list[Face]:
        boxes, votes = self._cascade.detectMultiScale2(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 1.2, 1)
        faces = [
            Face(Box(*map(float, box)), float(count / (count + 4)), (box[:2] + box[2:] * MEAN_SHAPE).astype(np.float32))
            for box, count in zip(np.asarray(boxes), votes, strict=True)
        ]
        if self._skin_filter:
            faces = [face for face in faces if skin_box(picture, face.box)]
        return sorted(faces, key=lambda face: -face.score)
