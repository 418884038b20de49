"""CEA-608 closed captions, from their byte pairs to captions. Only words and times are kept, and no positions.

FFmpeg's decoder gives whole screens, from which the moment of a rolling caption's words cannot be told.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from shotseek.indexer.subtitles.captions import Caption, lines_of

NOT_ASCII = dict(zip(b"*\\^_`{|}~\x7f", "áéíóúç÷Ññ ", strict=True))
SPECIAL_CHARACTERS = "®°½¿™¢£♪à èâêîôû"
EXTENDED_CHARACTERS = {
    0x12: "ÁÉÓÚÜü‘¡*'—©℠•“”ÀÂÇÈÊËëÎÏïÔÙùÛ«»",
    0x13: "ÃãÍÌìÒòÕõ{}\\^_|~ÄäÖöß¥¤│ÅåØø┌┐└┘",
}
"""By their first byte. Each replaces the plain letter that is sent before it for older decoders."""
SECOND_CHANNEL = 0x08
"""The bit of a control code that says for which of a field's two channels it is."""


class Pair(NamedTuple):
    time: float
    field: int
    """0 or 1. Each field of the picture carries two channels of its own."""
    first: int
    second: int


class _Command(IntEnum):
    RESUME_LOADING = 0x20
    BACKSPACE = 0x21
    ROLL_UP_2 = 0x25
    ROLL_UP_3 = 0x26
    ROLL_UP_4 = 0x27
    RESUME_DIRECT = 0x29
    TEXT_RESTART = 0x2A
    RESUME_TEXT = 0x2B
    ERASE_DISPLAYED = 0x2C
    CARRIAGE_RETURN = 0x2D
    ERASE_LOADED = 0x2E
    END_OF_CAPTION = 0x2F


class _Mode(Enum):
    POP_ON = auto()
    """A caption is loaded unseen, and then shown at once."""
    DIRECT = auto()
    """Roll-up and paint-on: each letter shows as it arrives."""
    TEXT = auto()
    """A service of pages, which are not captions."""


def decode_captions(pairs: Iterable[Pair]) -> list[list[Caption]]:
    """The captions of each channel in use, given all pairs in the order shown."""
    channels: dict[tuple[int, int], _Channel] = defaultdict(_Channel)
    current: dict[int, _Channel | None] = {}
    last_codes: dict[int, tuple[int, int] | None] = {}
    time = 0.0
    for time, field, first, second in pairs:
        is_sound = first.bit_count() % 2 == 1 and second.bit_count() % 2 == 1  # each byte has odd parity
        code = first & 0x7F, second & 0x7F
        if not is_sound or code == (0, 0):
            continue
        is_control = 0x10 <= code[0] <= 0x1F
        is_repeat = is_control and last_codes.get(field) == code  # control codes are sent twice
        last_codes[field] = None if is_repeat else code
        if is_repeat:
            continue
        if is_control:
            current[field] = channel = channels[field, code[0] & SECOND_CHANNEL]
            channel.control(code[0] & ~SECOND_CHANNEL, code[1], time)
        elif 0 < code[0] < 0x10:  # data about the programme follows, until the next control code
            current[field] = None
        elif typing := current.get(field):
            typing.write("".join(NOT_ASCII.get(byte, chr(byte)) for byte in code if byte >= 0x20), time)
    return [channels[key].finish(time) for key in sorted(channels)]


class _Channel:
    def __init__(self) -> None:
        self._captions: list[Caption] = []
        self._mode = _Mode.DIRECT
        self._letters: list[tuple[str, float]] = []
        """Of the caption that is being loaded, or the row that is being typed, each with its time."""
        self._displayed: tuple[float, str] | None = None
        """The pop-on caption on the screen, and when it came."""

    def write(self, text: str, time: float) -> None:
        if self._mode is not _Mode.TEXT:
            self._letters += [(letter, time) for letter in text]

    def control(self, first: int, second: int, time: float) -> None:
        if second >= 0x40:  # a preamble, which moves to a row
            self.write("\n", time)
        elif second < 0x20:
            return
        elif first == 0x11:  # below 0x30, a change of style, which shows as a space
            self.write(SPECIAL_CHARACTERS[second - 0x30] if second >= 0x30 else " ", time)
        elif first in EXTENDED_CHARACTERS:
            self._command(_Command.BACKSPACE, time)
            self.write(EXTENDED_CHARACTERS[first][second - 0x20], time)
        elif first in (0x14, 0x15):
            self._command(second, time)

    def finish(self, time: float) -> list[Caption]:
        self._end_row(time)
        self._clear_screen(time)
        return self._captions

    def _command(self, command: int, time: float) -> None:
        match command:
            case _Command.RESUME_LOADING:
                self._end_row(time)
                self._mode = _Mode.POP_ON
            case _Command.ROLL_UP_2 | _Command.ROLL_UP_3 | _Command.ROLL_UP_4 | _Command.RESUME_DIRECT:
                if self._mode is _Mode.POP_ON:
                    self._clear_screen(time)
                    self._letters.clear()
                self._mode = _Mode.DIRECT
            case _Command.TEXT_RESTART | _Command.RESUME_TEXT:
                self._end_row(time)
                self._mode = _Mode.TEXT
            case _Command.BACKSPACE if self._mode is not _Mode.TEXT:
                del self._letters[-1:]
            case _Command.CARRIAGE_RETURN:
                self._end_row(time)
            case _Command.ERASE_DISPLAYED:
                self._end_row(time)
                self._clear_screen(time)
            case _Command.ERASE_LOADED if self._mode is _Mode.POP_ON:
                self._letters.clear()
            case _Command.END_OF_CAPTION:
                self._clear_screen(time)
                self._displayed = time, "".join(letter for letter, _ in self._letters)
                self._letters.clear()
                self._mode = _Mode.POP_ON

    def _end_row(self, time: float) -> None:
        if self._mode is _Mode.DIRECT and self._letters:
            self._captions.append(Caption(self._letters[0][1], time, lines_of(self._letters)))
            self._letters.clear()

    def _clear_screen(self, time: float) -> None:
        if self._displayed is not None:
            start, text = self._displayed
            self._captions.append(Caption(start, time, lines_of([(text, None)])))
            self._displayed = None
