"""Hits and people as sheets of pictures. Sizes are in pixels."""

from collections.abc import Sequence
from math import ceil

import cv2

from shotseek.common.arrays import Picture
from shotseek.common.clock import clock
from shotseek.drawing.canvas import (
    CONFIDENT_COLOUR,
    GAP,
    LINE_HEIGHT,
    UNCERTAIN_COLOUR,
    blank_sheet,
    caption,
    check_count,
    paste,
)
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.people import People
from shotseek.records import Person
from shotseek.search.results import Hit

TILE_WIDTH = 320
"""The width of the space for one hit's thumbnail."""
TILE_HEIGHT = 200
"""The height of that space, without the caption."""
HITS_PER_ROW = 5
"""The number of columns on a sheet of hits."""
FACE_SIDE = 112
"""The side of the face crops that the index stores."""
FACES_PER_ROW = 10
"""The most faces shown of one person, the portrait included."""
NAME_WIDTH = 220
"""The width of the caption to the left of a person's faces."""


def hit_sheet(index: Snapshot, hits: Sequence[Hit]) -> Picture:
    """With each match outlined: green if it is confident, else amber."""
    check_count(len(hits))
    cell_width = TILE_WIDTH + GAP
    cell_height = TILE_HEIGHT + 2 * LINE_HEIGHT + 2 * GAP
    columns = min(len(hits), HITS_PER_ROW)
    rows = ceil(len(hits) / HITS_PER_ROW)
    sheet = blank_sheet(columns * cell_width, rows * cell_height)
    shots = [index.shot_number(hit.shot) for hit in hits]
    thumbnails = index.thumbnails(
        [index.catalogue.keyframe_near(shot, hit.time) for shot, hit in zip(shots, hits, strict=True)]
    )
    for position, hit in enumerate(hits):
        file = index.source_of(shots[position])
        thumbnail = decode_jpeg(thumbnails[position])
        scale = min(TILE_WIDTH / file.width, TILE_HEIGHT / file.height)
        width = max(1, round(file.width * scale))
        height = max(1, round(file.height * scale))
        tile = cv2.resize(thumbnail, (width, height), interpolation=cv2.INTER_AREA)
        colour = CONFIDENT_COLOUR if hit.confident else UNCERTAIN_COLOUR
        for box in hit.boxes or filter(None, [hit.box]):
            cv2.rectangle(tile, [round(side) for side in box.scaled(scale)], colour, 2)

        row, column = divmod(position, HITS_PER_ROW)
        left = GAP + column * cell_width
        top = GAP + row * cell_height
        paste(sheet, tile, left + (TILE_WIDTH - width) // 2, top + (TILE_HEIGHT - height) // 2)
        title = f"{hit.rank}.  {hit.score:.3f}  {hit.shot}"
        where = hit.path.name if file.still else f"{hit.timecode or clock(hit.time)}  {hit.path.name}"
        caption(sheet[top + TILE_HEIGHT :, left : left + TILE_WIDTH], title, where)
    return sheet


def cast_sheet(people: People, cast: Sequence[Person]) -> Picture:
    """A row for each person: their best face, then others from across the collection."""
    check_count(len(cast))
    cell_side = FACE_SIDE + GAP
    sheet = blank_sheet(NAME_WIDTH + FACES_PER_ROW * cell_side, len(cast) * cell_side)
    for row, person in enumerate(cast):
        others = [track.track for track in people.tracks(person.person) if track.track != person.portrait]
        stride = max(1, ceil(len(others) / (FACES_PER_ROW - 1)))
        top = GAP + row * cell_side
        screen_time = f"{clock(person.seconds)}, shots: {person.shots}"
        caption(sheet[top + LINE_HEIGHT :, GAP:NAME_WIDTH], person.person, screen_time)
        for column, track in enumerate([person.portrait, *others[::stride]]):
            paste(sheet, decode_jpeg(people.face(track)), GAP + NAME_WIDTH + column * cell_side, top)
    return sheet
