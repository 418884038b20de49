"""A maker of field-coded H.264, which x264 cannot write. Its macroblocks are I_PCM: samples stored as they are."""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from tests.clips import TONE_RATE

GOP = 10
START_CODE = b"\0\0\0\1"
DELIMITER = START_CODE + b"\x09\xf0"


def luma_of(number):
    return 20 + 2 * number


def number_in(frame):
    """The number of a decoded frame, from its luma."""
    return round((float(frame.glimpse[..., 0].mean()) - 20) / 2)


def unsigned(value):
    code = f"{value + 1:b}"
    return "0" * (len(code) - 1) + code


def signed(value):
    return unsigned(2 * value - 1 if value > 0 else -2 * value)


def nal_unit(header, bits):
    bits += "1"
    bits += "0" * (-len(bits) % 8)
    escaped = bytearray()
    for byte in int(bits, 2).to_bytes(len(bits) // 8):
        if byte <= 3 and escaped.endswith(b"\0\0"):
            escaped.append(3)
        escaped.append(byte)
    return START_CODE + bytes([header]) + escaped


@dataclass(frozen=True)
class Coding:
    """How a 32×32 stream is coded."""

    pattern: str = "f"
    """Repeated over the frames: f for two fields, F for a frame picture."""
    rate: Fraction = Fraction(25)
    bottom_first: bool = False
    reordered: bool = False
    """Whether odd frames are stored after their successors, as B-frames are."""
    scaling_lists: bool = False
    frame_num_bits: int = 4
    sps_id: int = 0
    pps_id: int = 0

    def parameter_sets(self):
        sps = f"{100 if self.scaling_lists else 77:08b}{30:016b}" + unsigned(self.sps_id)
        if self.scaling_lists:
            sps += unsigned(1) + unsigned(0) * 2 + "01"
            sps += "1" + signed(3) * 16 + "1" + signed(-8) + "0000" + "1" + signed(1) * 64 + "0"
        sps += unsigned(self.frame_num_bits - 4) + unsigned(0) + unsigned(4)  # 8 bits of picture order
        sps += unsigned(2) + "0" + unsigned(1) + unsigned(0) + "0010"  # references, size, fields allowed
        sps += f"100001{self.rate.denominator:032b}{2 * self.rate.numerator:032b}1000"  # timing
        sps += "11" + unsigned(0) * 2 + unsigned(10) * 2 + unsigned(int(self.reordered)) + unsigned(3)
        pps = unsigned(self.pps_id) + unsigned(self.sps_id) + "00" + unsigned(0) * 3 + "000" + signed(0) * 3 + "000"
        return nal_unit(0x67, sps) + nal_unit(0x68, pps)

    def frames(self, count):
        """Each frame's number and its one or two coded pictures, in the order stored. `count` is a multiple of GOP."""
        order = [0, 2, 1, 4, 3, 6, 5, 8, 7, 9] if self.reordered else range(GOP)
        for first in range(0, count, GOP):
            references = 0
            for place in order:
                is_reference = not self.reordered or place % 2 == 0
                number = first + place
                fields = [0, 1] if self.pattern[number % len(self.pattern)] == "f" else [None]
                yield number, [self._picture(number, references, is_reference, field) for field in fields]
                references += is_reference

    def _picture(self, number, frame_num, is_reference, field):
        is_idr = number % GOP == 0 and not field
        header = unsigned(7) + unsigned(self.pps_id) + f"{frame_num:0{self.frame_num_bits}b}"
        header += "0" if field is None else f"1{field ^ self.bottom_first}"
        header += unsigned(number // GOP) if is_idr else ""
        header += f"{2 * (number % GOP) + (field or 0):08b}"
        header += "00" if is_idr else "0" * is_reference
        picture = DELIMITER + (self.parameter_sets() if is_idr else b"")
        for macroblock in range(4 if field is None else 2):  # a slice for each
            bits = unsigned(macroblock) + header + signed(0) + unsigned(25)
            bits += "0" * (-len(bits) % 8) + f"{luma_of(number):08b}" * 256 + f"{128:08b}" * 128
            picture += nal_unit(0x60 * is_reference + (5 if is_idr else 1), bits)
        return picture


def write_fields(path, coding, count=100, *, stamp_fields=True, first_shown=0, sound=None):
    """Write a packet with a timestamp for each field, or else for each frame. Frame n has the luma `luma_of(n)`."""
    frames = list(coding.frames(count))
    raw = path.with_suffix(".h264")
    raw.write_bytes(b"".join(picture for _, pictures in frames for picture in pictures))
    if path == raw:
        return path
    with av.open(str(raw)) as source, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        stream.time_base = tick = 1 / (2 * coding.rate)
        packets = []
        for place, (number, pictures) in enumerate(frames):
            parts = pictures if stamp_fields else [b"".join(pictures)]
            for field, data in enumerate(parts):
                packet = av.Packet(data)
                packet.stream = stream
                packet.time_base = tick
                packet.pts = 2 * (number - first_shown) + field
                packet.dts = 2 * (place - first_shown - coding.reordered) + field
                packet.duration = 2 // len(parts)
                packet.is_keyframe = number % GOP == 0  # the second field too, as some muxers have it
                packets.append(packet)
        if sound is not None:
            track = output.add_stream("aac", TONE_RATE, layout="mono")
            block = av.AudioFrame.from_ndarray(np.asarray(sound)[None], "fltp", "mono")
            block.sample_rate = TONE_RATE
            block.time_base = Fraction(1, TONE_RATE)
            block.pts = 0
            packets += track.encode(block) + track.encode()
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path
