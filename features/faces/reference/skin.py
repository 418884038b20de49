"""The skin filter of Pitas's group."""

import cv2
import numpy as np

from shotseek.common.arrays import Picture
from shotseek.common.boxes import Box


def skin_box(picture: Picture, box: Box) -> Box | None:
    x, y, w, h = (max(round(side), 0) for side in box)
    hue, saturation, value = cv2.split(
        cv2.cvtColor(picture[y : y + h, x : x + w].astype(np.float32) / 255, cv2.COLOR_BGR2HSV)
    )
    skin = (np.radians(hue) < 1) & (saturation > 0.23) & (saturation < 0.68) & (value > 0.27)
    return box if skin.mean() > 0.1 or saturation.mean() < 0.1 else None
