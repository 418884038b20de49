"""Whisper's words for a window of speech, each with its time."""

import logging
import secrets
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.models.catalogue import Model
from shotseek.features.speech.sizes import WhisperFiles
from shotseek.features.speech.voices import SAMPLE_RATE, Utterance, Window

MOST_TOKENS_A_SECOND = 15
"""Nobody speaks faster, so decoding that goes on beyond this is in a loop."""
LOOPING = 2.4
"""Text that compresses better than this repeats itself."""
UNHEARD_FROM = 1.5
"""Seconds. An utterance of this length that got no word was skipped."""
NO_SPEECH = 0.6
DOUBTFUL = -1.0
"""Whisper's own thresholds: of the probability that nobody speaks, and of the tokens' mean log-probability."""


class Word(NamedTuple):
    start: float
    end: float
    text: str
    """With its punctuation, and with a space before it in the scripts that have spaces."""


class Whisper:
    def __init__(self, folder: Path, device: str) -> None:
        """`folder` is from `prepared_folder`."""
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        logging.getLogger("faster_whisper").setLevel(logging.ERROR)
        try:
            self._model = WhisperModel(str(folder), device, compute_type="int8", cpu_threads=1)
        except (RuntimeError, ValueError) as error:
            raise ShotseekError(
                f"the speech model did not start ({error}): check --device, or delete {folder}"
            ) from error
        self._pipeline = BatchedInferencePipeline(self._model)

    def languages(self, sound: Array, window: Window) -> dict[str, float]:
        """The probability of each, by its code. `sound` runs from the window's start to its end."""
        return dict(self._model.detect_language(_voices_only(sound, window))[2])

    def transcribe(self, sound: Array, window: Window, language: str) -> list[Word]:
        """`sound` is as for `languages`. The words' times count as the window's do."""
        heard = self._decode(_voices_only(sound, window), language)
        first = window[0].start
        words = [Word(first + word.start, first + word.end, word.word) for word in heard.words if word.word.strip()]
        by_utterance = _by_utterance(words, window)
        has_skipped = any(
            not own and each.end - each.start >= UNHEARD_FROM for each, own in zip(window, by_utterance, strict=True)
        )
        is_looping = heard.compression_ratio > LOOPING
        if len(window) > 1 and (is_looping or has_skipped or heard.avg_logprob < DOUBTFUL):
            # Whisper loses its place less often in less sound.
            halves = window[: len(window) // 2], window[len(window) // 2 :]
            return [word for half in halves for word in self.transcribe(sound_of(half, sound, first), half, language)]
        if heard.no_speech_prob > NO_SPEECH and heard.avg_logprob < DOUBTFUL:
            return []
        words = [word for own in by_utterance for word in own]
        return _without_loops(words) if is_looping else words

    def _decode(self, sound: Array, language: str) -> Any:
        """faster-whisper's one segment for all of the sound."""
        most_tokens = min(440, round(MOST_TOKENS_A_SECOND * (len(sound) / SAMPLE_RATE + 1)))
        segments, _ = self._pipeline.transcribe(
            sound, language, beam_size=1, word_timestamps=True, vad_filter=False, max_new_tokens=most_tokens
        )
        return list(segments)[0]  # noqa: RUF015 - the pipeline resets itself only when it is run to its end


def sound_of(window: Window, sound: Array, first: float) -> Array:
    """A window's stretch of some sound that begins at `first` seconds."""
    return sound[round((window[0].start - first) * SAMPLE_RATE) : round((window[-1].end - first) * SAMPLE_RATE)]


def prepared_folder(whisper: WhisperFiles, files: Callable[[Model], Path]) -> Path:
    """The model in the user's cache, converted the first time. `files` finds a verified file."""
    folder = user_cache_path("shotseek") / f"{whisper.weights.name}-{whisper.weights.sha256[:12]}-1"
    if folder.is_dir():
        return folder
    from shotseek.features.models.whisper_folder import write_whisper_folder

    weights, tokenizer, generation = map(files, whisper)
    draft = folder.with_name(f".{folder.name}.{secrets.token_hex(8)}")
    try:
        draft.mkdir(parents=True)
        write_whisper_folder(weights, tokenizer, generation, draft)
        draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # or else another process was quicker
            raise ShotseekError(f"{folder.parent} cannot be written ({error.strerror}): make room there") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _voices_only(sound: Array, window: Window) -> Array:
    """With silence between the utterances, since Whisper puts words to music and noise."""
    voices = np.zeros_like(sound)
    for utterance in window:
        sound_of((utterance,), voices, window[0].start)[:] = sound_of((utterance,), sound, window[0].start)
    return voices


def _by_utterance(words: Sequence[Word], window: Window) -> list[list[Word]]:
    """Each word within the utterance nearest to its end. Whisper starts a word in the pause that comes before it."""

    def distance(utterance: Utterance, word: Word) -> float:
        return max(utterance.start - word.end, word.end - utterance.end)

    by_utterance: dict[Utterance, list[Word]] = {utterance: [] for utterance in window}
    for word in words:
        own = min(window, key=lambda utterance: distance(utterance, word))
        start, end = np.clip([word.start, word.end], own.start, own.end).tolist()
        by_utterance[own].append(Word(start, end, word.text))
    return list(by_utterance.values())


def _without_loops(words: list[Word]) -> list[Word]:
    """Up to where a run of words is first said three times in a row, with that run once."""
    texts = [word.text.strip().casefold() for word in words]
    for start in range(len(texts)):
        for size in range(1, (len(texts) - start) // 3 + 1):
            if texts[start : start + 3 * size] == 3 * texts[start : start + size]:
                return words[: start + size]
    return words
