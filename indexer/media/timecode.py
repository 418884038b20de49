"""SMPTE time codes: HH:MM:SS:FF, with a semicolon before the frames where frame numbers are dropped."""

import re

TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)([:;.])(\d{1,3})")


def is_timecode(text: str) -> bool:
    return TIMECODE.fullmatch(text) is not None


def source_timecode(start: str, frame_rate: float, seconds: float) -> str:
    """The time code of the frame shown `seconds` after the one whose time code is `start`."""
    hours, minutes, whole_seconds, frames = map(int, re.split("[:;.]", start))
    rate = max(1, round(frame_rate))
    # Drop-frame code skips 2 numbers in 30 at the start of every minute but each tenth.
    dropped = rate // 15 if rate % 30 == 0 and start.count(":") < 3 else 0
    minute = 60 * rate - dropped
    ten_minutes = 10 * minute + dropped

    minutes += 60 * hours
    count = (60 * minutes + whole_seconds) * rate + frames - dropped * (minutes - minutes // 10)
    count += int((seconds + 0.001) * frame_rate)  # times are often rounded to the millisecond
    tens, rest = divmod(count % (24 * 6 * ten_minutes), ten_minutes)
    label = tens * 600 * rate + rest + dropped * (max(0, rest - dropped) // minute)

    whole_seconds, frames = divmod(label, rate)
    minutes, whole_seconds = divmod(whole_seconds, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{whole_seconds:02}{';' if dropped else ':'}{frames:02}"
