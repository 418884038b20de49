"""Where someone speaks, by Silero's voice detector, and how that is packed into the windows that Whisper hears."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from shotseek.common.arrays import Array

SAMPLE_RATE = 16_000
"""Of the mono sound that the detector and Whisper take."""
FULLEST_WINDOW = 29.0
"""Seconds of speech. Whisper takes as long over a word as over 30 s, so the pauses are left out to fill that."""
GAP = 0.6
"""Seconds of silence that stand for each pause. With none, Whisper runs sentences together, and skips some."""
LONGEST_WINDOW = 120.0
"""Seconds from a window's first utterance to its last, all of which are decoded."""
LONGEST_UTTERANCE = 20.0
"""Seconds, after which one is divided at its last breath."""
SHORTEST_UTTERANCE = 0.25
"""Anything shorter is a click or a cry."""
SHORTEST_PAUSE = 0.5
PADDING = 0.25
"""Seconds kept on each side of a voice, since its first and last sounds are often soft."""
BLOCK = 120
"""Seconds that are looked through at a time, which bounds the memory."""


class Utterance(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


Window: TypeAlias = tuple[Utterance, ...]
"""Utterances in a row that Whisper hears at once."""


def find_utterances(sound: Iterable[Array]) -> Iterator[Utterance]:
    """`sound` comes in pieces of any length. One that goes on at a block's end is looked at again with the next."""
    held: list[Array] = []
    held_samples = 0
    first_sample = 0
    for piece in sound:
        held.append(piece)
        held_samples += len(piece)
        if held_samples < BLOCK * SAMPLE_RATE:
            continue
        samples = np.concatenate(held)
        voices = _voices(samples)
        done = len(samples) - round(2 * SHORTEST_PAUSE * SAMPLE_RATE)
        if voices and voices[-1][1] > done:
            done = voices.pop()[0]
        yield from _in_seconds(voices, first_sample)
        held = [samples[done:]]
        held_samples -= done
        first_sample += done
    if held_samples:
        yield from _in_seconds(_voices(np.concatenate(held)), first_sample)


def into_windows(utterances: Iterable[Utterance]) -> list[Window]:
    """Each utterance goes whole into one window, so no word is cut in two or heard twice."""
    windows: list[Window] = []
    for utterance in utterances:
        if windows and _fits((*windows[-1], utterance)):
            windows[-1] += (utterance,)
        else:
            windows.append((utterance,))
    return windows


def spoken_seconds(window: Window) -> float:
    return sum(utterance.seconds for utterance in window)


def _fits(window: Window) -> bool:
    return (
        spoken_seconds(window) + GAP * (len(window) - 1) <= FULLEST_WINDOW
        and window[-1].end - window[0].start <= LONGEST_WINDOW
    )


def _voices(samples: Array) -> list[tuple[int, int]]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=round(1000 * SHORTEST_UTTERANCE),
        max_speech_duration_s=LONGEST_UTTERANCE,
        min_silence_duration_ms=round(1000 * SHORTEST_PAUSE),
        speech_pad_ms=round(1000 * PADDING),
    )
    return [(voice["start"], voice["end"]) for voice in get_speech_timestamps(samples, options)]


def _in_seconds(voices: list[tuple[int, int]], first_sample: int) -> list[Utterance]:
    return [
        Utterance((first_sample + start) / SAMPLE_RATE, (first_sample + end) / SAMPLE_RATE) for start, end in voices
    ]
