"""From what a format puts on the screen to what is said. Rolling captions show each line twice or more."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from shotseek.indexer.subtitles.cues import Cue, Track

MAX_ROLLING_GAP = 1.0
"""Seconds. After a longer pause, a caption that opens with the last one's words says them again."""
MIN_ROLLING_SHARE = 0.5
"""A track rolls if this share of its captions carry words on from the one before. In dialogue, few do."""
MAX_ROLLING_LINES = 4
"""A roll-up caption has no more."""


class Word(NamedTuple):
    text: str
    time: float | None = None
    """When it is spoken, if the format says."""


Line = tuple[Word, ...]


@dataclass(frozen=True)
class Caption:
    """What is on the screen between two times in seconds."""

    start: float
    end: float
    lines: tuple[Line, ...]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]


def lines_of(pieces: Iterable[tuple[str, float | None]]) -> tuple[Line, ...]:
    """Split pieces of plain text, each with its time, into lines of words. A word has the time of its first letter."""
    lines: list[list[Word]] = [[]]
    letters: list[str] = []
    word_time = None
    for text, time in (*pieces, (" ", None)):
        for character in text:
            if not character.isspace() and character not in "\0\ufeff":
                word_time = word_time if letters else time
                letters.append(character)
                continue
            if letters:
                lines[-1].append(Word(unicodedata.normalize("NFC", "".join(letters)), word_time))
                letters.clear()
            if character == "\n":
                lines.append([])
    return tuple(tuple(line) for line in lines if line)


def track_of(captions: Iterable[Caption]) -> Track:
    """The words of the captions, each once. Styled subtitles draw one caption in several layers."""
    shown = sorted(dict.fromkeys(caption for caption in captions if caption.lines), key=lambda caption: caption.start)
    cues = [cue for caption in _without_lingering(_unrolled(shown)) for cue in _cues(caption)]
    return sorted(cues, key=lambda cue: cue.start)


def _unrolled(captions: Sequence[Caption]) -> list[Caption]:
    """If the track rolls, each caption keeps only the words that it adds."""
    carried = [0, *(_carried_words(before, caption) for before, caption in pairwise(captions))]
    grows = any(0 < count < len(caption.words) for caption, count in zip(captions, carried, strict=False))
    if not grows or sum(map(bool, carried)) < MIN_ROLLING_SHARE * (len(captions) - 1):
        return list(captions)
    added = [(caption, caption.words[count:]) for caption, count in zip(captions, carried, strict=True)]
    return [replace(caption, lines=(tuple(words),)) for caption, words in added if words]


def _carried_words(before: Caption, caption: Caption) -> int:
    """How many of a caption's first words are the last lines of the one before."""
    if caption.start - before.end > MAX_ROLLING_GAP:
        return 0
    words = [word.text for word in caption.words]
    for count in range(MAX_ROLLING_LINES, 0, -1):
        last_words = [word.text for line in before.lines[-count:] for word in line]
        if words[: len(last_words)] == last_words:
            return len(last_words)
    return 0


def _without_lingering(captions: Sequence[Caption]) -> Sequence[Caption]:
    """Another way to roll is to leave each line up while the next is spoken. It then ends where the next begins."""
    lingers = [caption.start < after.start < caption.end <= after.end for caption, after in pairwise(captions)]
    if sum(lingers) < max(2, MIN_ROLLING_SHARE * len(lingers)):
        return captions
    ends = [min(caption.end, after.start) for caption, after in pairwise(captions)]
    return [*(replace(caption, end=end) for caption, end in zip(captions, ends, strict=False)), captions[-1]]


def _cues(caption: Caption) -> Iterator[Cue]:
    words = caption.words
    if all(word.time is None for word in words):
        yield Cue(caption.start, max(caption.start, caption.end), " ".join(word.text for word in words))
        return
    time = caption.start
    for word in words:
        time = time if word.time is None else max(time, word.time)
        yield Cue(time, time, word.text)
