"""The time code in the header of an MPEG-1 or MPEG-2 group of pictures (ITU-T H.262, 6.2.2.6).

FFmpeg's decoder exports it too, but on whichever frame comes out next, which may be a frame or two off.
"""

import re
from dataclasses import dataclass

CODECS = {"mpeg1video", "mpeg2video"}
"""FFmpeg's names for the codecs that have this header."""
GOP_START_CODE = b"\0\0\1\xb8"
PICTURE_HEADER = re.compile(b"\0\0\1\0(..)", re.DOTALL)


@dataclass(frozen=True)
class Gop:
    timecode: str
    """Of the group's first picture in the order shown."""
    leading_frames: int
    """How many of the group's pictures are shown before its keyframe."""


def read_gop(keyframe: bytes) -> Gop | None:
    """The header in a keyframe's packet. None if it has none, or one with an impossible time."""
    _, _, header = keyframe.partition(GOP_START_CODE)
    picture = PICTURE_HEADER.search(header, 4)
    if picture is None:
        return None
    bits = int.from_bytes(header[:4])
    is_drop_frame = bits >> 31
    hours = bits >> 26 & 0x1F
    minutes = bits >> 20 & 0x3F
    seconds = bits >> 13 & 0x3F
    frames = bits >> 7 & 0x3F
    if hours > 23 or max(minutes, seconds, frames) > 59:
        return None
    separator = ";" if is_drop_frame else ":"
    temporal_reference = int.from_bytes(picture[1]) >> 6
    return Gop(f"{hours:02}:{minutes:02}:{seconds:02}{separator}{frames:02}", temporal_reference)
