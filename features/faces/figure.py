"""A person's look beyond the face: hair, build and clothes. It helps most where there is no face model."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.common.boxes import Box
from shotseek.features.dinov2 import Dinov2

FRAMINGS = ((1.6, -0.1), (3.0, 0.5))  # the head and the bust: their side, and their centre's drop, in face sizes
SIDE, PATCHES = 252, 81
MIDDLE = slice(2, 7), slice(3, 6)  # of the 9 × 9 patches, those that are the person and not the background


def figure(dinov2: Dinov2, picture: Picture, face: Box) -> Array:
    """(1536,): for each framing, DINOv2's class token and the mean of its middle patches."""
    pieces = []
    for size, drop in FRAMINGS:
        side = size * max(face.w, face.h)
        left, top = face.x + (face.w - side) / 2, face.y + (face.h - side) / 2 + drop * face.h
        back = np.array([[side / SIDE, 0, left], [0, side / SIDE, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(picture, back, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        appearance = dinov2.describe(crop, PATCHES)
        pieces += [appearance.whole, appearance.patches[MIDDLE].mean((0, 1))]
    return unit(np.array(pieces)).ravel()
