"""Who is on screen when, as a picture: a row for each person, along the videos laid end to end."""

from collections.abc import Sequence
from itertools import accumulate

import cv2

from shotseek.common.arrays import Picture
from shotseek.common.clock import clock
from shotseek.common.errors import ShotseekError
from shotseek.drawing.canvas import CONFIDENT_COLOUR, GAP, LINE_HEIGHT, blank_sheet, caption, check_count, paste
from shotseek.features.pictures import decode_jpeg
from shotseek.people import People
from shotseek.records import Appearance, File, Person

FACE_SIDE = 48
"""All sizes here are in pixels."""
NAME_WIDTH = 280
TIME_WIDTH = 1200
HEAD_HEIGHT = 2 * LINE_HEIGHT + 2 * GAP
BAR_HEIGHT = 24
LEAST_TICK_SPACING = 90
TICK_SECONDS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 36000)
LANE_COLOUR = (52, 46, 42)
TICK_COLOUR = (84, 78, 72)


def cast_timeline(
    people: People, cast: Sequence[Person], appearances: Sequence[Appearance], files: Sequence[File]
) -> Picture:
    check_count(len(cast))
    videos = [file for file in files if not file.still]
    if not videos:
        raise ShotseekError("a timeline needs a video, and these are all stills: use --sheet")
    scale = TIME_WIDTH / sum(video.duration for video in videos)
    starts = accumulate((video.duration for video in videos), initial=0.0)
    lefts = {video.path: GAP + NAME_WIDTH + start * scale for video, start in zip(videos, starts, strict=False)}
    row_height = FACE_SIDE + GAP
    sheet = blank_sheet(NAME_WIDTH + TIME_WIDTH + GAP, HEAD_HEIGHT + len(cast) * row_height)
    tops = {person.person: HEAD_HEIGHT + row * row_height for row, person in enumerate(cast)}

    def draw_bar(top: int, left: float, width: float, colour: tuple[int, int, int]) -> None:
        corner = round(left), top + (FACE_SIDE - BAR_HEIGHT) // 2
        cv2.rectangle(sheet, (*corner, max(2, round(width)), BAR_HEIGHT), colour, cv2.FILLED)

    for person in cast:
        top = tops[person.person]
        face = cv2.resize(
            decode_jpeg(people.face(person.portrait)), (FACE_SIDE, FACE_SIDE), interpolation=cv2.INTER_AREA
        )
        paste(sheet, face, GAP, top)
        caption(sheet[top:, FACE_SIDE + 2 * GAP : NAME_WIDTH], person.person, clock(person.seconds))
        draw_bar(top, GAP + NAME_WIDTH, TIME_WIDTH, LANE_COLOUR)
    for video in videos:
        _draw_axis(sheet, video, lefts[video.path], scale)
    for each in appearances:
        if each.person in tops and each.path in lefts:
            draw_bar(
                tops[each.person],
                lefts[each.path] + each.start * scale,
                (each.end - each.start) * scale,
                CONFIDENT_COLOUR,
            )
    return sheet


def _draw_axis(sheet: Picture, video: File, left: float, scale: float) -> None:
    right = round(left + video.duration * scale)
    if right - left < 2 * GAP:  # too narrow to be named
        return
    caption(sheet[:, round(left) + 4 : right], video.path.name, "")
    step = next((each for each in TICK_SECONDS if each * scale >= LEAST_TICK_SPACING), TICK_SECONDS[-1])
    for second in range(0, int(video.duration) + 1, step):
        x = round(left + second * scale)
        cv2.line(sheet, (x, GAP if second == 0 else LINE_HEIGHT + GAP), (x, len(sheet)), TICK_COLOUR)
        if right - x >= LEAST_TICK_SPACING / 2:
            caption(sheet[:, x + 4 : right], "", clock(second).removesuffix(".0"))
