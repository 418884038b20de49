"""The part of a picture that a query is about."""

from dataclasses import dataclass

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box


@dataclass(frozen=True, eq=False)
class Region:
    picture: Picture
    mask: Array
    """(height, width) bool, never empty. All True when the whole picture is meant."""

    @property
    def box(self) -> Box:
        """The tightest box around the mask, in whole pixels."""
        return Box(*cv2.boundingRect(self.mask.astype(np.uint8)))
