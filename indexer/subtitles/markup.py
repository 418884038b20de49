"""The text of a caption without its markup: the tags of SRT and WebVTT, and the overrides of ASS."""

import html
import re
from collections.abc import Iterator

from shotseek.indexer.subtitles.captions import Line, lines_of

TIME = r"-?(?:[0-9]{1,4}:)?[0-9]{1,4}:[0-9]{1,2}(?:[.,:][0-9]{1,9})?"
"""Hours and the fraction are optional, and tools differ on the sign before the fraction."""

_WORD_TIME = re.compile(rf"<({TIME})>")
_LINE_BREAK = re.compile(r"<br ?/?>|\[br\]|\\N", re.IGNORECASE)
# Only tags that players know: <laughs> is text.
_TAG = re.compile(
    r"</?(?:[bcipsuv]|div|em|font|lang|ruby|span|strong)(?:[ .][^<>\n]*)?>|<rt>[^<]*(?:</rt>)?", re.IGNORECASE
)
_OVERRIDE = re.compile(r"\{\\[^{}]*\}")
_ENTITY = re.compile(r"&#?\w{1,10};")
_BRACES = re.compile(r"(\{[^{}]*\})")
_DRAWING_MODE = re.compile(r"\\p([0-9])")


def seconds_of(time: str) -> float:
    """For text that matches `TIME`."""
    whole, _, fraction = time.replace(",", ".").partition(".")
    fields = whole.lstrip("-").split(":")
    if len(fields) == 4:
        fraction = fields.pop()
    seconds = sum(int(field) * 60**place for place, field in enumerate(reversed(fields))) + float(f"0.{fraction}")
    return float(-seconds if time.startswith("-") else seconds)


def tagged_lines(text: str) -> tuple[Line, ...]:
    """Of an SRT, WebVTT or SBV caption. WebVTT may put a time before each word."""
    text = _TAG.sub("", _OVERRIDE.sub("", _LINE_BREAK.sub("\n", text))).replace("\\h", " ")
    texts_and_times = _WORD_TIME.split(text)
    texts = [_ENTITY.sub(lambda entity: html.unescape(entity[0]), piece) for piece in texts_and_times[::2]]
    times = [None, *map(seconds_of, texts_and_times[1::2])]
    return lines_of(zip(texts, times, strict=True))


def styled_lines(text: str) -> tuple[Line, ...]:
    """Of an ASS or SSA event, in which all that stands in braces is a style or a remark."""
    return lines_of([(re.sub(r"\\[Nn]", "\n", "".join(_written(text))).replace("\\h", " "), None)])


def _written(text: str) -> Iterator[str]:
    """What follows \\p1 is the outline of a shape, until \\p0."""
    is_drawing = False
    for number, piece in enumerate(_BRACES.split(text)):
        if number % 2 == 0 and not is_drawing:
            yield piece
        elif number % 2 and (modes := _DRAWING_MODE.findall(piece)):
            is_drawing = modes[-1] != "0"
