"""Field-coded H.264 (PAFF) often has a packet for each field. Joining them gives a packet for each frame."""

from collections.abc import Iterable, Iterator
from typing import Any

import av

from shotseek.indexer.media.h264 import Field, HeaderReader


class FieldJoiner:
    """Joins the fields of one video stream, in one pass over its packets."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._index = stream.index
        decoder = stream.codec_context
        self._headers = HeaderReader(decoder.extradata or b"") if decoder.name == "h264" else None

    @property
    def met_fields(self) -> bool:
        """Whether any picture so far was coded as a field."""
        return self._headers is not None and self._headers.met_fields

    def join(self, source: Iterable["av.Packet[Any]"]) -> Iterator["av.Packet[Any]"]:
        """The packets, with each pair of fields as one. Those of other streams pass through."""
        return iter(source) if self._headers is None else self._join(source, self._headers)

    def _join(self, source: Iterable["av.Packet[Any]"], headers: HeaderReader) -> Iterator["av.Packet[Any]"]:
        waiting: tuple[av.Packet[Any], Field] | None = None
        for packet in source:
            # Progressive video can turn into fields only at a keyframe, so its other packets are not looked into.
            if not (headers.allows_fields or packet.is_keyframe) or packet.stream_index != self._index:
                yield packet
                continue
            field = headers.lone_field(memoryview(packet))
            if waiting is not None:
                first_packet, first_field = waiting
                waiting = None
                if field is not None and field.completes(first_field):
                    yield from _paired(first_packet, packet)
                    continue
                yield _unpaired(first_packet, first_field)
            if field is None:
                yield packet
            else:
                waiting = packet, field
        if waiting is not None:
            yield _unpaired(*waiting)


def _unpaired(packet: "av.Packet[Any]", field: Field) -> "av.Packet[Any]":
    """A seek can land on a second field that is flagged as a keyframe. Decoding from there gives half a frame."""
    packet.is_keyframe = packet.is_keyframe and field.is_idr
    return packet


def _paired(first: "av.Packet[Any]", second: "av.Packet[Any]") -> list["av.Packet[Any]"]:
    """Fields that an edit list hides stay apart, since a new packet cannot be flagged as hidden."""
    if not first.is_discard:
        return [_joined(first, second)]
    second.is_keyframe = False
    return [first, second]


def _joined(first: "av.Packet[Any]", second: "av.Packet[Any]") -> "av.Packet[Any]":
    # A packet that is made by size has the padding that decoders need. One that wraps bytes has none.
    frame: av.Packet[Any] = av.Packet(first.size + second.size)
    frame.update(bytes(first) + bytes(second))
    frame.stream = first.stream
    frame.time_base = first.time_base
    frame.pts = first.pts
    frame.dts = first.dts
    frame.duration = _frame_length(first, second)
    frame.is_keyframe = first.is_keyframe
    frame.is_corrupt = first.is_corrupt or second.is_corrupt
    for side_data in first.iter_sidedata():
        frame.set_sidedata(side_data)
    return frame


def _frame_length(first: "av.Packet[Any]", second: "av.Packet[Any]") -> int:
    """In ticks. Matroska may state a whole frame's length for each field, so timestamps limit the sum."""
    stated = (first.duration or 0) + (second.duration or 0)
    if first.pts is None or second.pts is None:
        return stated
    return min(stated, max(2 * (second.pts - first.pts), first.duration or 0))
