"""A person's look beyond the face: hair, build and clothes. It helps most where there is no face model."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit
from shotseek.common.boxes import Box
from shotseek.features.dinov2 import Dinov2

FRAMINGS = ((1.6, -0.1), (3.0, 0.5))
"""Square crops of the head and of the bust: each one's side, and its centre's drop below the face's, in face sizes."""
CROP_SIDE = 252
"""The side at which a framing is cut out, in pixels: twice what DINOv2 sees, so that it is averaged down."""
PATCHES = 81
"""DINOv2 sees a framing as 9 × 9 patches."""
MIDDLE = np.s_[2:7, 3:6]
"""The rows and columns of those patches that show the person and not the background."""


def figure(dinov2: Dinov2, picture: Picture, face: Box) -> Array:
    """(1536,): for each framing around the `face`, DINOv2's class token and mean middle patch, each at length 1."""
    pieces = []
    for size, drop in FRAMINGS:
        side = size * max(face.w, face.h)
        left = face.x + (face.w - side) / 2
        top = face.y + (face.h - side) / 2 + drop * face.h
        to_picture = np.array([[side / CROP_SIDE, 0, left], [0, side / CROP_SIDE, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(picture, to_picture, (CROP_SIDE, CROP_SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        appearance = dinov2.describe(crop, PATCHES)
        pieces += [appearance.whole, appearance.patches[MIDDLE].mean((0, 1))]
    return unit(np.array(pieces)).ravel()
