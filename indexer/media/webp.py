"""Mending animated WebP files, so that Pillow shows of them what browsers do."""

FILE_HEADER_BYTES = 12
"""The tag RIFF, the length of all that follows it, and the tag WEBP."""
CHUNK_HEADER_BYTES = 8
"""A chunk's tag and the length of its content."""
FLAGS_POSITION = FILE_HEADER_BYTES + CHUNK_HEADER_BYTES
"""Where the flags are in a file whose first chunk is VP8X, as that of every animation is."""
ALPHA_FLAG = 0x10
"""The flag by which a file says that it has transparency."""


def with_alpha(file: bytes) -> bytes:
    """Flag transparency. Encoders omit that if only the canvas around the frames is clear, which then turns black."""
    if not file.startswith(b"VP8X", FILE_HEADER_BYTES) or len(file) <= FLAGS_POSITION:
        return file
    return file[:FLAGS_POSITION] + bytes([file[FLAGS_POSITION] | ALPHA_FLAG]) + file[FLAGS_POSITION + 1 :]


def is_cut_short(file: bytes) -> bool:
    return _chunk_end(file, 0) > len(file)


def whole_chunks(file: bytes) -> bytes:
    """A valid file from one that is cut short, which libwebp would refuse altogether."""
    end = FILE_HEADER_BYTES
    while (following := _chunk_end(file, end)) <= len(file):
        end = following
    content = file[CHUNK_HEADER_BYTES:end]
    return b"RIFF" + len(content).to_bytes(4, "little") + content


def _chunk_end(file: bytes, start: int) -> int:
    length = int.from_bytes(file[start + 4 : start + CHUNK_HEADER_BYTES], "little")
    return start + CHUNK_HEADER_BYTES + length + length % 2  # content is padded to an even length
