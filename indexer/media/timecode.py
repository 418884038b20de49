"""SMPTE time codes: HH:MM:SS:FF, with a semicolon before the frames where frame numbers are dropped."""

import re

TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)([:;.])(\d{1,3})")
"""Hours, minutes, seconds, the separator and frames. Any separator but a colon means drop-frame."""


def is_timecode(text: str) -> bool:
    return TIMECODE.fullmatch(text) is not None


def source_timecode(start: str, frame_rate: float, seconds: float) -> str:
    """The time code of the frame shown `seconds` after the one whose time code is `start`, at `frame_rate` a second."""
    hours, minutes, whole_seconds, frames = map(int, re.split("[:;.]", start))
    rate = max(1, round(frame_rate))
    # Drop-frame code skips 2 frame numbers in 30 at the start of every minute but each tenth.
    is_drop_frame = rate % 30 == 0 and start.count(":") < 3
    dropped = rate // 15 if is_drop_frame else 0
    frames_per_minute = 60 * rate - dropped
    frames_per_ten_minutes = 10 * frames_per_minute + dropped
    frames_per_day = 24 * 6 * frames_per_ten_minutes

    # Count the real frames since midnight.
    minutes += 60 * hours
    count = (60 * minutes + whole_seconds) * rate + frames
    count -= dropped * (minutes - minutes // 10)
    count += int((seconds + 0.001) * frame_rate)  # times are often rounded to the millisecond

    # Put the skipped numbers back, which gives the frame's number as the time code counts.
    tens_of_minutes, rest = divmod(count % frames_per_day, frames_per_ten_minutes)
    minutes_with_drops = max(0, rest - dropped) // frames_per_minute
    number = tens_of_minutes * 600 * rate + rest + dropped * minutes_with_drops

    whole_seconds, frames = divmod(number, rate)
    minutes, whole_seconds = divmod(whole_seconds, 60)
    hours, minutes = divmod(minutes, 60)
    separator = ";" if is_drop_frame else ":"
    return f"{hours:02}:{minutes:02}:{whole_seconds:02}{separator}{frames:02}"
