"""The eight ways in which a stored picture can be turned and mirrored."""

from dataclasses import dataclass

import cv2

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box


@dataclass(frozen=True)
class Turn:
    """How to set a stored picture upright: swap its axes, then mirror it."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    def size(self, width: int, height: int) -> tuple[int, int]:
        """The upright size for a stored one, and the other way round."""
        return (height, width) if self.transpose else (width, height)

    def apply(self, pixels: Array) -> Array:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.mirror_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.mirror_y else pixels

    def stored_box(self, upright: Box, width: int, height: int) -> Box:
        """Where a box of the upright picture lies in the stored one, which has this width and height."""
        upright_width, upright_height = self.size(width, height)
        x = upright_width - upright.x - upright.w if self.mirror_x else upright.x
        y = upright_height - upright.y - upright.h if self.mirror_y else upright.y
        return Box(y, x, upright.h, upright.w) if self.transpose else Box(x, y, upright.w, upright.h)
