"""Hits as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from shotseek.search.results import Hit

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def hits_csv(hits: Sequence[Hit]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    text.write("rank,shot,score,path,start,end,time,timecode,confident,x,y,w,h,probability\r\n")
    # All text is quoted, so that a spreadsheet that splits on semicolons or tabs starts no cell inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for hit in hits:
        shot, path = (
            f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell for cell in (hit.shot, str(hit.path))
        )
        times = (round(time, 3) for time in (hit.start, hit.end, hit.time))
        row = [hit.rank, shot, round(hit.score, 6), path, *times, hit.timecode, hit.confident, *(hit.box or [""] * 4)]
        writer.writerow([*row, "" if hit.probability is None else round(hit.probability, 3)])
    return text.getvalue().encode(errors="backslashreplace").decode()
