"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from decimal import Decimal
from pathlib import Path

from shotseek.indexer.media.timecode import NO_TIMECODE, source_timecode
from shotseek.search.results import Hit
from shotseek.search.reuse.stretches import Reuse
from shotseek.search.tagging.tags import Tag, Total

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
HIT_COLUMNS = (
    "rank,shot,score,path,start,end,time,timecode,confident,x,y,w,h,probability,"
    "in,out,in_timecode,out_timecode,frame_rate"
)


def table_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    None is an empty cell, and a float is rounded to the thousandth.
    """
    text = io.StringIO()
    text.write(",".join(header) + "\r\n")
    # All text is quoted, so that a spreadsheet that splits on semicolons or tabs starts no cell inside a name.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="backslashreplace").decode()


def hits_csv(hits: Sequence[Hit]) -> str:
    """A video without a time code of its own gets one that starts at zero."""
    return table_csv(HIT_COLUMNS.split(","), map(_hit_row, hits))


def tags_csv(tags: Iterable[Tag]) -> str:
    rows = ([each.shot, each.path, each.name, each.time, *each.box, each.probability] for each in tags)
    return table_csv(("shot", "path", "name", "time", "x", "y", "w", "h", "probability"), rows)


def totals_csv(totals: Iterable[Total]) -> str:
    return table_csv([field.name for field in fields(Total)], map(astuple, totals))


def reuse_csv(found: Iterable[Reuse]) -> str:
    return table_csv([field.name for field in fields(Reuse)], map(astuple, found))


def _hit_row(hit: Hit) -> list[object]:
    def timecode(seconds: float) -> str | None:
        return source_timecode(hit.first_timecode or NO_TIMECODE, hit.frame_rate, seconds) if hit.frame_rate else None

    rate = hit.frame_rate
    # As in an edit list, the points are the nearest frames, and the out is the first frame that is left out.
    points = [round(seconds * rate) / rate if rate else seconds for seconds in (hit.in_, hit.out)]
    where = [hit.path, hit.start, hit.end, hit.time, timecode(hit.time), hit.confident, *(hit.box or [None] * 4)]
    return [
        hit.rank,
        hit.shot,
        Decimal(f"{hit.score:.6f}"),
        *where,
        hit.probability,
        *points,
        *map(timecode, points),
        rate,
    ]


def _cell(value: object) -> object:
    if isinstance(value, str | Path):
        return f"'{value}" if str(value).lstrip().startswith(FORMULA_STARTS) else str(value)
    return round(value, 3) if type(value) is float else value
