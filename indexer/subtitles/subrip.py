"""SubRip (SRT), and WebVTT and SBV, which are built alike: a line of times, then the caption's lines.

Libraries lose cues to the ways in which these files are really written. Here, only lines of times divide the text.
"""

import re

from shotseek.indexer.subtitles.captions import Caption
from shotseek.indexer.subtitles.markup import TIME, seconds_of, tagged_lines

_ARROW_TIMES = re.compile(rf"({TIME})\s*(?:-+ ?>|→|[–—]>)\s*({TIME})(?:\s.*)?")
_SBV_TIMES = re.compile(r"([0-9]{1,4}:[0-9]{2}:[0-9]{2}\.[0-9]{1,3}), ?([0-9]{1,4}:[0-9]{2}:[0-9]{2}\.[0-9]{1,3})")
_NOT_SPOKEN = re.compile(r"(NOTE|STYLE|REGION|WEBVTT)(\s|$)")


def parse_subrip(content: str) -> tuple[list[Caption], list[int]]:
    """The captions, and the numbers of the lines whose times are malformed.

    A caption with such times is kept, at the moment when the one before it ends.
    """
    lines = [line.strip().strip("\ufeff\x1a") for line in content.splitlines()]
    is_webvtt = next(filter(None, lines), "").startswith("WEBVTT")
    firsts = [number for number, line in enumerate(lines) if _times(line) or _is_meant_as_times(line)]
    if not firsts:
        return [], []
    captions: list[Caption] = []
    malformed = []
    counter = _last_number(lines[: firsts[0]])
    for first, stop in zip(firsts, [*firsts[1:], len(lines)], strict=True):
        body = lines[first + 1 : stop]
        if stop < len(lines):
            body, counter = _without_next_name(body, counter, is_webvtt)
        if is_webvtt:
            body = _without_notes(body)
        times = _times(lines[first])
        if times is None:
            malformed.append(first + 1)
            times = (captions[-1].end, captions[-1].end) if captions else (0.0, 0.0)
        start, end = times
        captions.append(Caption(start, end, tagged_lines("\n".join(body))))
    return captions, malformed


def _times(line: str) -> tuple[float, float] | None:
    match = _ARROW_TIMES.fullmatch(line) or _SBV_TIMES.fullmatch(line)
    return (seconds_of(match[1]), seconds_of(match[2])) if match else None


def _is_meant_as_times(line: str) -> bool:
    return "-->" in line and re.search(r"[0-9]:[0-9]", line) is not None


def _last_number(lines: list[str]) -> int | None:
    last = next(filter(None, reversed(lines)), "")
    return int(last) if re.fullmatch(r"[0-9]{1,9}", last) else None


def _without_next_name(body: list[str], counter: int | None, is_webvtt: bool) -> tuple[list[str], int | None]:
    """The next caption's number or name stands before its times, and so at the end of this one's lines.

    Returns the lines without it, and the next caption's number. A last line such as "1984" is no such number.
    """
    filled = [place for place, line in enumerate(body) if line]
    if not filled:
        return body, counter
    last = filled[-1]
    stands_apart = last > 0 and not body[last - 1]
    touches_times = last == len(body) - 1
    number = _last_number(body)
    if number is None:
        return (body[:last] if is_webvtt and stands_apart and touches_times else body), counter
    is_next_in_turn = counter is not None and number == counter + 1
    if (stands_apart and touches_times) or (is_next_in_turn and (stands_apart or touches_times)):
        return body[:last], number
    return body, counter


def _without_notes(body: list[str]) -> list[str]:
    """WebVTT's comments and styles are blocks of their own, after the caption's."""
    has_text = False
    for place, line in enumerate(body):
        if has_text and not body[place - 1] and _NOT_SPOKEN.match(line):
            return body[:place]
        has_text = has_text or bool(line) or place == 0
    return body
