"""What all sheets are drawn with. Sizes are in pixels."""

import cv2
import numpy as np

from shotseek.common.arrays import Picture
from shotseek.common.errors import ShotseekError

GAP = 8
"""The space between pictures, and around the sheet."""
LINE_HEIGHT = 20
"""The height of each of a caption's two lines."""
MAX_ENTRIES = 500
"""The most hits or people on one sheet, which bounds the picture's size."""

BACKGROUND_COLOUR = (28, 24, 22)
"""Near black. All colours here are BGR."""
TITLE_COLOUR = (240, 240, 240)
"""White, for a caption's first line."""
DETAIL_COLOUR = (170, 170, 170)
"""Grey, for its second line."""
CONFIDENT_COLOUR = (110, 220, 80)
"""Green, for the box of a confident match."""
UNCERTAIN_COLOUR = (40, 180, 255)
"""Amber, for the box of any other match."""


def check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise ShotseekError(f"a sheet holds {MAX_ENTRIES} at most: ask for fewer with --top")


def blank_sheet(width: int, height: int) -> Picture:
    return np.full((height + GAP, width + GAP, 3), BACKGROUND_COLOUR, np.uint8)


def paste(sheet: Picture, picture: Picture, left: int, top: int) -> None:
    sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture


def caption(area: Picture, title: str, detail: str) -> None:
    for line, (text, colour) in enumerate([(title, TITLE_COLOUR), (detail, DETAIL_COLOUR)], 1):
        # A file name may hold bytes that are not Unicode, which OpenCV cannot take.
        drawable = text.encode(errors="replace").decode()
        cv2.putText(area, drawable, (0, line * LINE_HEIGHT), colour, cv2.FontFace("sans"), 15)
