"""Timed Text Markup Language, and its profiles DFXP, iTT, IMSC and EBU-TT."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from shotseek.common.text import quoted
from shotseek.common.xml import Element
from shotseek.indexer.subtitles.captions import Caption, lines_of

DEFAULT_FRAME_RATE = 30
_NUMBER = r"[0-9]{1,18}(?:\.[0-9]{1,18})?"
_OFFSET = re.compile(rf"({_NUMBER})(h|ms|m|s|f|t)?")
_CLOCK = re.compile(rf"([0-9]{{1,4}}):([0-9]{{1,2}}):({_NUMBER})(?:[:;]({_NUMBER}))?")


@dataclass(frozen=True)
class _Rates:
    frames: float
    """A second, as the document counts them."""
    slowdown: float
    """1.001 where 30 frames stand for 29.97."""
    ticks: float
    counts_frames: bool
    """Whether a clock time is a time code, whose seconds are slowed as its frames are."""


def parse_ttml(root: Element) -> list[list[Caption]]:
    """The captions of each language in a document, given its `tt` element."""
    rates = _rates(root)
    by_language: dict[str, list[Caption]] = defaultdict(list)
    for body in root.all("body"):
        for language, caption in _captions(body, 0, math.inf, root.get("lang"), rates):
            by_language[language.casefold()].append(caption)
    return list(by_language.values())


def _rates(root: Element) -> _Rates:
    frames = _positive(root.get("frameRate")) or DEFAULT_FRAME_RATE
    numerator, _, denominator = root.get("frameRateMultiplier").partition(" ")
    slowdown = (_positive(denominator.strip()) or 1) / (_positive(numerator) or 1)
    ticks = _positive(root.get("tickRate")) or (frames / slowdown if root.get("frameRate") else 1)
    # Drop-frame time code keeps up with the clock.
    counts_frames = root.get("timeBase") == "smpte" and root.get("dropMode") in ("", "nonDrop")
    return _Rates(frames, slowdown, ticks, counts_frames)


def _positive(written: str) -> float | None:
    return (float(written) or None) if re.fullmatch(_NUMBER, written) else None


def _captions(
    element: Element, origin: float, limit: float, language: str, rates: _Rates
) -> Iterator[tuple[str, Caption]]:
    """Each paragraph at or under an element, with its language. Times count from the parent's `origin`."""
    start, end = _interval(element, origin, limit, rates)
    language = element.attributes.get("lang", language)
    if element.tag == "p":
        lines = lines_of(_pieces(element, start, None, rates))
        yield language, Caption(start, start if end == math.inf else end, lines)
        return
    for child in element.children:
        if child.tag in ("div", "p"):
            yield from _captions(child, start, end, language, rates)
            if element.get("timeContainer") == "seq":  # each child counts from the end of the one before
                start = _interval(child, start, end, rates)[1]
                if start == math.inf:
                    return


def _pieces(element: Element, origin: float, time: float | None, rates: _Rates) -> Iterator[tuple[str, float | None]]:
    """A paragraph's text, with the time of each span that has one."""
    for piece in element.content:
        if isinstance(piece, str):
            yield piece.replace("\n", " "), time
        elif piece.tag == "br":
            yield "\n", time
        elif piece.tag == "span":
            start = _interval(piece, origin, math.inf, rates)[0]
            yield from _pieces(piece, start, start if piece.get("begin") else time, rates)


def _interval(element: Element, origin: float, limit: float, rates: _Rates) -> tuple[float, float]:
    start = origin + (_seconds(element, "begin", rates) if element.get("begin") else 0)
    if element.get("end"):
        return start, origin + _seconds(element, "end", rates)
    return start, start + _seconds(element, "dur", rates) if element.get("dur") else limit


def _seconds(element: Element, attribute: str, rates: _Rates) -> float:
    written = element.get(attribute).replace(",", ".")
    frame = rates.slowdown / rates.frames
    if offset := _OFFSET.fullmatch(written):
        units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": frame, "t": 1 / rates.ticks}
        return float(offset[1]) * units[offset[2] or "s"]
    if clock := _CLOCK.fullmatch(written):
        seconds = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
        return seconds * (rates.slowdown if rates.counts_frames else 1) + float(clock[4] or 0) * frame
    raise element.error(f"the {attribute} {quoted(written)} is not a time; write it as 00:01:02.500 or 62.5s")
