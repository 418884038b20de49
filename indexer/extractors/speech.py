"""The `speech` extractor: Whisper's transcript of each video that has sound and no subtitles."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.models.catalogue import Model
from shotseek.features.speech.sizes import whisper_files
from shotseek.features.speech.voices import SAMPLE_RATE, Window, find_utterances, into_windows, spoken_seconds
from shotseek.features.speech.whisper import Sound, Whisper, Word, prepared_folder
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.extractor import SoundExtractor
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.subtitles import has_subtitles
from shotseek.indexer.media.probing import probe_quickly
from shotseek.indexer.media.sound import read_mono, sound_channels
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table

LANGUAGE_WINDOWS = 3
"""A file's language is told from up to so many windows, one from each stretch of its speech."""
SURE_LANGUAGE = 0.7
"""With this probability in its first such window, the others are not asked."""


class Passage(NamedTuple):
    window: Window
    language: str
    """The whole file's, as Whisper's code for it."""


@dataclass(frozen=True)
class SpeechExtractor(SoundExtractor[Passage]):
    size: str = "base"
    name = "speech"

    @classmethod
    def configure(cls, settings: Settings) -> Self:
        return cls(settings.speech_model)

    def models(self) -> Sequence[Model]:
        return whisper_files(self.size)

    def load(self, models: LoadedModels) -> None:
        prepared_folder(whisper_files(self.size), models.file)

    def state(self, source: Source) -> str:
        return "subtitled" if has_subtitles(source) else ""

    def divide(self, source: Source, models: LoadedModels, beat: Callable[[], None]) -> Sequence[Passage]:
        if has_subtitles(source) or not sound_channels(video := probe_quickly(source.file)):
            return []

        def sound() -> Iterator[Array]:
            for count, piece in enumerate(read_mono(video, 0, source.duration, SAMPLE_RATE)):
                if count % 1000 == 0:
                    beat()
                yield piece

        windows = into_windows(find_utterances(sound()))
        if not windows:
            return []
        language = _language_of(source, windows, models.get(_load_whisper, self.size))
        return [Passage(window, language) for window in windows]

    def listen(self, source: Source, passage: Passage, models: LoadedModels) -> Table:
        window, language = passage
        words = models.get(_load_whisper, self.size).transcribe(_sound_of(source, window), window, language)
        return {
            "span": np.array([(word.start, word.end) for word in words]).reshape(-1, 2),
            "text": np.array([word.text.encode(errors="replace") for word in words], bytes),
            "language": np.full(len(words), language.encode()),
        }

    def channels(self) -> Sequence[Channel[Any]]:
        """None of its own: the `text` channel, which every index has, reads its words."""
        return ()


def is_transcribed(source: Source) -> bool:
    return source.part_read_by(SpeechExtractor.name) is not None and not has_subtitles(source)


def stored_words(store: Store, source: Source) -> tuple[list[Word], str]:
    """The words of a video that `is_transcribed`, and their language."""
    (table,) = read_tables(store.part(str(source.part_read_by(SpeechExtractor.name))), SpeechExtractor.name)
    rows = zip(table["span"].tolist(), table["text"].tolist(), strict=True)
    return [Word(start, end, text.decode()) for (start, end), text in rows], table["language"][0].decode()


def _load_whisper(models: LoadedModels, size: str) -> Whisper:
    return Whisper(prepared_folder(whisper_files(size), models.file), models.runtime)


def _sound_of(source: Source, window: Window) -> Sound:
    pieces = read_mono(probe_quickly(source.file), window[0].start, window[-1].end, SAMPLE_RATE)
    return Sound(np.concatenate(list(pieces)), window[0].start)


def _language_of(source: Source, windows: Sequence[Window], whisper: Whisper) -> str:
    """The middle of the file is asked first, since titles often have a song or a sponsor in another language."""
    stretches = [each for each in np.array_split(np.arange(len(windows)), LANGUAGE_WINDOWS) if len(each)]
    fullest = [max((windows[at] for at in stretch), key=spoken_seconds) for stretch in stretches]
    votes: Counter[str] = Counter()
    for window in [fullest.pop(len(fullest) // 2), *fullest]:
        votes.update(whisper.languages(_sound_of(source, window), window))
        if max(votes.values()) >= SURE_LANGUAGE * votes.total():
            break
    return votes.most_common(1)[0][0]
