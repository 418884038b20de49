"""Reading just enough of H.264's headers to tell whether a packet holds a field or a frame (ITU-T H.264, 7.3)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

SLICE = 1
"""The NAL unit type of a slice of an ordinary picture."""
SLICE_PARTITION_A = 2
"""The NAL unit type of the part of a partitioned slice that holds its header."""
IDR_SLICE = 5
"""The NAL unit type of a slice of a picture at which decoding starts afresh."""
SPS = 7
"""The NAL unit type of a sequence parameter set."""
PPS = 8
"""The NAL unit type of a picture parameter set."""
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 144, 244}
"""The profiles whose SPS states a chroma format, bit depths and scaling lists."""
CHROMA_444 = 3
"""The `chroma_format_idc` of 4:4:4."""
MAX_SPS_BYTES = 4096
"""No valid SPS is longer, even with all its scaling lists."""
MAX_HEADER_BYTES = 24
"""What is needed of a PPS or a slice lies within this many bytes of its start."""
START_CODE = re.compile(b"\0\0\1")


@dataclass(frozen=True)
class Field:
    """What a slice header says of a picture that is coded as a single field."""

    frame_num: int
    is_bottom: bool
    is_reference: bool
    is_idr: bool

    def completes(self, first: "Field") -> bool:
        """Whether this is the second field of the frame that `first`, the picture just before it, has begun."""
        if self.is_idr or self.is_bottom == first.is_bottom:
            return False
        return self.frame_num == first.frame_num and self.is_reference == first.is_reference


@dataclass(frozen=True)
class _Sequence:
    """The part of an SPS that is needed to read a slice header as far as its field flags."""

    has_colour_planes: bool
    frame_num_bits: int
    allows_fields: bool


class HeaderReader:
    """Follows one stream's parameter sets. Give it packets in file order. It passes over headers that are damaged."""

    def __init__(self, extradata: bytes) -> None:
        self.allows_fields = False
        """Whether any SPS so far allows field pictures."""
        self.met_fields = False
        """Whether any picture so far was a field."""
        self._sequences: dict[int, _Sequence] = {}
        self._sequence_of_pps: dict[int, int] = {}
        # MP4 and Matroska have an avcC record, and put a length before each NAL unit in place of a start code.
        is_avcc = len(extradata) > 5 and extradata[0] == 1
        self._length_bytes = (extradata[4] & 3) + 1 if is_avcc else 0
        record = memoryview(extradata)
        for unit in _avcc_units(record) if is_avcc else _annex_b_units(record):
            with suppress(ValueError):
                self._note_parameters(unit)

    def lone_field(self, packet: memoryview) -> Field | None:
        """The packet's field if it holds just one. None for a frame, for both its fields, or for no picture."""
        first = None
        for unit in _prefixed_units(packet, self._length_bytes) if self._length_bytes else _annex_b_units(packet):
            with suppress(ValueError):
                if _unit_type(unit) not in (SLICE, SLICE_PARTITION_A, IDR_SLICE):
                    self._note_parameters(unit)
                    continue
                field = self._field_of(unit)
                if field is None:
                    return None
                self.met_fields = True
                first = first or field
                if field.is_bottom != first.is_bottom:
                    return None
        return first

    def _note_parameters(self, unit: memoryview) -> None:
        if _unit_type(unit) == SPS:
            sps_id, sequence = _read_sps(_Bits(unit[1:MAX_SPS_BYTES]))
            self._sequences[sps_id] = sequence
            self.allows_fields |= sequence.allows_fields
        elif _unit_type(unit) == PPS:
            bits = _Bits(unit[1:MAX_HEADER_BYTES])
            pps_id = bits.unsigned(most=255)
            self._sequence_of_pps[pps_id] = bits.unsigned(most=31)

    def _field_of(self, unit: memoryview) -> Field | None:
        bits = _Bits(unit[1:MAX_HEADER_BYTES])
        bits.unsigned()  # first_mb_in_slice
        bits.unsigned(most=9)  # slice_type
        sequence = self._sequences.get(self._sequence_of_pps.get(bits.unsigned(), -1))
        if sequence is None or not sequence.allows_fields:
            return None
        if sequence.has_colour_planes:
            bits.take(2)  # colour_plane_id
        frame_num = bits.take(sequence.frame_num_bits)
        if not bits.flag():  # field_pic_flag
            return None
        nal_ref_idc = unit[0] >> 5 & 3
        return Field(frame_num, bits.flag(), is_reference=nal_ref_idc > 0, is_idr=_unit_type(unit) == IDR_SLICE)


class _Bits:
    """The bits of a NAL unit's payload. Reading past its end, or a number out of range, raises ValueError."""

    def __init__(self, payload: memoryview) -> None:
        unescaped = bytes(payload).replace(b"\0\0\3", b"\0\0")
        self._unread = int.from_bytes(unescaped)
        self._count = 8 * len(unescaped)

    def take(self, count: int) -> int:
        if count > self._count:
            raise ValueError("the header ends early")
        self._count -= count
        value = self._unread >> self._count
        self._unread -= value << self._count
        return value

    def flag(self) -> bool:
        return self.take(1) == 1

    def unsigned(self, most: int = 2**32) -> int:
        """An Exp-Golomb number: n zeros, then n + 1 bits."""
        zeros = self._count - self._unread.bit_length()
        value = self.take(2 * zeros + 1) - 1
        if value > most:
            raise ValueError("a number is out of range")
        return value

    def signed(self) -> int:
        code = self.unsigned()
        return (code + 1) // 2 if code % 2 else -code // 2


def _read_sps(bits: _Bits) -> tuple[int, _Sequence]:
    """The SPS's number, and its content."""
    profile = bits.take(8)
    bits.take(16)  # constraint flags and level_idc
    sps_id = bits.unsigned(most=31)
    has_colour_planes = False
    if profile in HIGH_PROFILES:
        is_444 = bits.unsigned(most=CHROMA_444) == CHROMA_444
        if is_444:
            has_colour_planes = bits.flag()
        bits.unsigned()  # bit_depth_luma_minus8
        bits.unsigned()  # bit_depth_chroma_minus8
        bits.flag()  # qpprime_y_zero_transform_bypass_flag
        if bits.flag():  # seq_scaling_matrix_present_flag
            _skip_scaling_lists(bits, 12 if is_444 else 8)
    frame_num_bits = bits.unsigned(most=12) + 4
    _skip_picture_order(bits)
    bits.unsigned()  # max_num_ref_frames
    bits.flag()  # gaps_in_frame_num_value_allowed_flag
    bits.unsigned()  # pic_width_in_mbs_minus1
    bits.unsigned()  # pic_height_in_map_units_minus1
    frame_mbs_only = bits.flag()
    return sps_id, _Sequence(has_colour_planes, frame_num_bits, allows_fields=not frame_mbs_only)


def _skip_scaling_lists(bits: _Bits, count: int) -> None:
    for number in range(count):
        if not bits.flag():  # seq_scaling_list_present_flag
            continue
        scale = 8
        for _ in range(16 if number < 6 else 64):
            scale = (scale + bits.signed()) % 256
            if scale == 0:  # the rest of the list is implied
                break


def _skip_picture_order(bits: _Bits) -> None:
    pic_order_cnt_type = bits.unsigned(most=2)
    if pic_order_cnt_type == 0:
        bits.unsigned()  # log2_max_pic_order_cnt_lsb_minus4
    elif pic_order_cnt_type == 1:
        bits.flag()  # delta_pic_order_always_zero_flag
        bits.signed()  # offset_for_non_ref_pic
        bits.signed()  # offset_for_top_to_bottom_field
        for _ in range(bits.unsigned(most=255)):
            bits.signed()  # offset_for_ref_frame


def _unit_type(unit: memoryview) -> int:
    return unit[0] & 0x1F if unit else 0


def _annex_b_units(data: memoryview) -> Iterator[memoryview]:
    """The data from each NAL unit on. Only headers are read, so its end need not be searched for."""
    return (data[found.end() :] for found in START_CODE.finditer(data))


def _prefixed_units(data: memoryview, length_bytes: int) -> Iterator[memoryview]:
    while len(data) > length_bytes:
        end = length_bytes + int.from_bytes(data[:length_bytes])
        yield data[length_bytes:end]
        data = data[end:]


def _avcc_units(record: memoryview) -> Iterator[memoryview]:
    """The record's counted list of SPS, then its counted list of PPS (ISO/IEC 14496-15)."""
    position = 5
    for count_mask in 0x1F, 0xFF:
        count = int.from_bytes(record[position : position + 1]) & count_mask
        position += 1
        for _ in range(count):
            start = position + 2
            position = start + int.from_bytes(record[position:start])
            yield record[start:position]
