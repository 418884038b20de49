"""SMPTE time codes: HH:MM:SS:FF, with a semicolon before the frames where frame numbers are dropped."""

import re

TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)([:;.])(\d{1,3})")
"""Hours, minutes, seconds, the separator and frames. Any separator but a colon means drop-frame."""
NO_TIMECODE = "00:00:00:00"
"""Editing programs start a file that has none at this."""


def is_timecode(text: str) -> bool:
    return TIMECODE.fullmatch(text) is not None


def is_drop_frame(timecode: str, frame_rate: float) -> bool:
    return round(frame_rate) % 30 == 0 and round(frame_rate) > 0 and timecode.count(":") < 3


def frames_since_midnight(timecode: str, frame_rate: float) -> int:
    """The real frames before the one with this time code."""
    hours, minutes, seconds, frames = map(int, re.split("[:;.]", timecode))
    minutes += 60 * hours
    numbered = (60 * minutes + seconds) * max(1, round(frame_rate)) + frames
    return numbered - _dropped(timecode, frame_rate) * (minutes - minutes // 10)


def source_timecode(start: str, frame_rate: float, seconds: float) -> str:
    """The time code of the frame shown `seconds` after the one whose time code is `start`, at `frame_rate` a second."""
    rate = max(1, round(frame_rate))
    dropped = _dropped(start, frame_rate)
    frames_per_minute = 60 * rate - dropped
    frames_per_ten_minutes = 10 * frames_per_minute + dropped
    frames_per_day = 24 * 6 * frames_per_ten_minutes
    # Times are often rounded to the millisecond.
    count = frames_since_midnight(start, frame_rate) + int((seconds + 0.001) * frame_rate)

    # Put the skipped numbers back, which gives the frame's number as the time code counts.
    tens_of_minutes, rest = divmod(count % frames_per_day, frames_per_ten_minutes)
    minutes_with_drops = max(0, rest - dropped) // frames_per_minute
    number = tens_of_minutes * 600 * rate + rest + dropped * minutes_with_drops

    whole_seconds, frames = divmod(number, rate)
    minutes, whole_seconds = divmod(whole_seconds, 60)
    hours, minutes = divmod(minutes, 60)
    separator = ";" if dropped else ":"
    return f"{hours:02}:{minutes:02}:{whole_seconds:02}{separator}{frames:02}"


def _dropped(timecode: str, frame_rate: float) -> int:
    """Drop-frame code skips 2 frame numbers in 30 at the start of every minute but each tenth."""
    return round(frame_rate) // 15 if is_drop_frame(timecode, frame_rate) else 0
