"""Telling whether a GIF file is whole. FFmpeg draws what it can of one that is cut short, and does not say so."""

SCREEN_FLAGS_POSITION = 10
"""Where the file's header has the flags that describe the global colour table."""
HEADER_BYTES = 13
"""The signature and the logical screen descriptor."""
IMAGE_DESCRIPTOR_BYTES = 10
"""From an image's separator to the flags that describe its own colour table."""
EXTENSION = b"!"
IMAGE = b","
TRAILER = b";"


def is_cut_short(file: bytes) -> bool:
    """Whether the file's blocks fail to lead to its trailer. Anything may follow that."""
    position = HEADER_BYTES + _colour_table_bytes(file, SCREEN_FLAGS_POSITION)
    while (kind := file[position : position + 1]) in (EXTENSION, IMAGE):
        if kind == IMAGE:
            position += IMAGE_DESCRIPTOR_BYTES
            position += _colour_table_bytes(file, position - 1) + 1  # and the LZW code size
        else:
            position += 2  # the introducer and the label
        while position < len(file) and file[position]:  # sub-blocks, each after its length
            position += 1 + file[position]
        position += 1
    return kind != TRAILER


def _colour_table_bytes(file: bytes, flags_position: int) -> int:
    flags = int.from_bytes(file[flags_position : flags_position + 1])
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0
