"""Taking closed captions' byte pairs out of a video's packets, without decoding a picture."""

from collections.abc import Iterator

CARRYING_CODECS = ("h264", "hevc", "mpeg2video")
SEARCHED_BYTES = 4096
"""Of each packet. Captions stand among the headers, before the picture's data."""
ATSC_MARK = b"GA94\x03"
"""Opens the caption data of ATSC A/53, in MPEG-2's user data and in the SEI messages of H.264 and HEVC."""
DVD_MARK = b"\x00\x00\x01\xb2CC\x01\xf8"
"""Opens the captions of a whole group of pictures on a DVD."""
VALID = 0x04
DIGITAL_PACKET_START = 3
"""Kinds 0 and 1 are the two fields of CEA-608. Kinds 2 and 3 are CEA-708."""


def atsc_triples(packet: bytes, is_escaped: bool) -> bytes:
    """Three bytes for each pair: its kind, then the pair. H.264 and HEVC put a 3 after two zeros as an escape."""
    triples = []
    for rest in packet.split(ATSC_MARK)[1:]:
        data = rest.replace(b"\0\0\3", b"\0\0") if is_escaped else rest
        if data and data[0] & 0x40:
            count = min(data[0] & 0x1F, (len(data) - 2) // 3)
            triples.append(data[2 : 2 + 3 * count])
    return b"".join(triples)


def dvd_triples(packet: bytes) -> list[bytes]:
    """As `atsc_triples` gives them, for each picture of the group that this packet opens."""
    _, mark, rest = packet.partition(DVD_MARK)
    if not mark or not rest:
        return []
    fields = (0, 1) if rest[0] & 0x80 else (1, 0)
    pictures = []
    for at in range(1, len(rest) - 5, 6):
        if rest[at] & 0xFE != 0xFE:
            break
        first_kind, second_kind = (bytes([VALID | field]) for field in fields)
        pictures.append(first_kind + rest[at + 1 : at + 3] + second_kind + rest[at + 4 : at + 6])
    return pictures


def valid_pairs(triples: bytes) -> Iterator[tuple[int, int, int]]:
    """The kind and the two bytes of each pair that is not padding."""
    for at in range(0, len(triples) - 2, 3):
        if triples[at] & VALID and (triples[at + 1] | triples[at + 2]) & 0x7F:
            yield triples[at] & 3, triples[at + 1], triples[at + 2]
