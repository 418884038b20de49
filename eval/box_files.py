"""Files of face boxes: `file x1 y1 x2 y2` for the truth; detections add a score."""

from collections import defaultdict
from pathlib import Path

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.tables import Columns, line_error, number, read_rows, text
from shotseek.common.text import file_key
from shotseek.eval.detection import Detection

TRUTH: Columns = {
    "file|image|filename|path": text,
    "x1|left|xmin": number,
    "y1|top|ymin": number,
    "x2|right|xmax": number,
    "y2|bottom|ymax": number,
}


def read_true_boxes(path: Path) -> dict[str, list[Box]]:
    """The faces of each picture, by its `file_key`. A repeated row counts once."""
    truth: dict[str, dict[Box, None]] = defaultdict(dict)
    for line, (file, x1, y1, x2, y2) in read_rows(path, TRUTH):
        if x2 <= x1 or y2 <= y1:
            raise line_error(path, line, "the box is empty; give two corners (x1 y1 x2 y2), not a width and height")
        truth[file_key(file)][Box(x1, y1, x2 - x1, y2 - y1)] = None
    if not truth:
        raise ShotseekError(f"{path} has no boxes: write one face a line, as: file x1 y1 x2 y2")
    return {file: list(boxes) for file, boxes in truth.items()}


def detection_line(detection: Detection) -> str:
    """The detection as a row, `file x1 y1 x2 y2 score`. The file's name is quoted as in CSV if it needs to be."""
    file, (x, y, w, h), score = detection
    if len(file.split()) > 1 or '"' in file:
        file = '"' + file.replace('"', '""') + '"'
    return f"{file} {x:.0f} {y:.0f} {x + w:.0f} {y + h:.0f} {score:.4f}"
