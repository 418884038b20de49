"""Whisper's words for a window of speech, each with its time."""

import logging
import secrets
import shutil
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.models.catalogue import Model
from shotseek.features.models.runtime import Runtime
from shotseek.features.speech.sizes import WhisperFiles
from shotseek.features.speech.voices import GAP, SAMPLE_RATE, Utterance, Window

ENCODER = "encoder.onnx"
SENTENCE_ENDS = tuple(".?!…。？！")
BEAM = 2
"""A wider one costs more time than it saves errors."""
MOST_TOKENS_A_SECOND = 15
"""Nobody speaks faster, so decoding that goes on beyond this is in a loop."""
LOOPING = 2.4
"""Text that compresses better than this repeats itself."""
SLOWEST_SPEECH = 1.5
"""Seconds a word. An utterance that got fewer words than that allows for was skipped."""
OVERRUN = 0.1
"""A word that ends more seconds than this after an utterance is the next one's first."""
NO_SPEECH = 0.6
DOUBTFUL = -1.0
"""Whisper's own thresholds: of the probability that nobody speaks, and of the tokens' mean log-probability."""


class Word(NamedTuple):
    start: float
    end: float
    text: str
    """With its punctuation, and with a space before it in the scripts that have spaces."""


class Sound(NamedTuple):
    samples: Array
    start: float
    """The second at which they begin."""

    def of(self, window: Window) -> Array:
        """The utterances with short silences between. What was there is left out, since Whisper puts words to music."""
        spans = np.rint((np.array(window) - self.start) * SAMPLE_RATE).astype(int)
        gap = round(GAP * SAMPLE_RATE)
        return np.concatenate([np.pad(self.samples[first:stop], (0, gap)) for first, stop in spans])[: -gap or None]


class Whisper:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        """`folder` is from `prepared_folder`."""
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        logging.getLogger("faster_whisper").setLevel(logging.ERROR)
        try:
            self._model = WhisperModel(str(folder), runtime.device, compute_type="int8", cpu_threads=1)
        except (RuntimeError, ValueError) as error:
            raise ShotseekError(
                f"the speech model did not start ({error}): check --device, or delete {folder}"
            ) from error
        if runtime.device == "cpu":
            self._encoder = runtime.session(folder / ENCODER)
            self._model.encode = self._encode
        self._pipeline = BatchedInferencePipeline(self._model)

    def languages(self, sound: Sound, window: Window) -> dict[str, float]:
        """The probability of each, by its code."""
        return dict(self._model.detect_language(sound.of(window))[2])

    def transcribe(self, sound: Sound, window: Window, language: str) -> list[Word]:
        """The words' times count as the window's do."""
        heard = self._decode(sound.of(window), language)
        is_looping = heard.compression_ratio > LOOPING
        is_doubtful = heard.avg_logprob < DOUBTFUL
        by_utterance = _by_utterance(heard.words, window)
        done = list(takewhile(lambda each: not _is_skipped(each, by_utterance[each]), window))
        if len(window) > 1 and (is_looping or is_doubtful or not done):  # Whisper errs less often in less sound
            halves = window[: len(window) // 2], window[len(window) // 2 :]
            return [word for half in halves for word in self.transcribe(sound, half, language)]
        if is_doubtful and heard.no_speech_prob > NO_SPEECH:
            return []
        if 0 < len(done) < len(window):  # it has stopped early or skipped something, and all that follows is mistimed
            rest = self.transcribe(sound, window[len(done) :], language)
            return [word for utterance in done for word in by_utterance[utterance]] + rest
        words = [word for own in by_utterance.values() for word in own]
        return _without_loops(words) if is_looping else words

    def _encode(self, spectrogram: Array) -> Any:
        """In place of faster-whisper's own method of that name."""
        from ctranslate2 import StorageView

        inputs = {"spectrogram": np.ascontiguousarray(spectrogram.reshape(1, *spectrogram.shape[-2:]))}
        return StorageView.from_array(self._encoder.run(None, inputs)[0])

    def _decode(self, sound: Array, language: str) -> Any:
        """faster-whisper's one segment for all of the sound."""
        most_tokens = min(440, round(MOST_TOKENS_A_SECOND * (len(sound) / SAMPLE_RATE + 1)))
        segments, _ = self._pipeline.transcribe(
            sound, language, beam_size=BEAM, word_timestamps=True, vad_filter=False, max_new_tokens=most_tokens
        )
        return list(segments)[0]  # noqa: RUF015 - the pipeline resets itself only when it is run to its end


def prepared_folder(whisper: WhisperFiles, files: Callable[[Model], Path]) -> Path:
    """The model in the user's cache, converted the first time. `files` finds a verified file."""
    folder = user_cache_path("shotseek") / f"{whisper.weights.name}-{whisper.weights.sha256[:12]}-1"
    if folder.is_dir():
        return folder
    from shotseek.features.models.whisper_folder import write_whisper_folder
    from shotseek.features.models.whisper_graph import encoder_graph

    weights, tokenizer, generation = map(files, whisper)
    draft = folder.with_name(f".{folder.name}.{secrets.token_hex(8)}")
    try:
        draft.mkdir(parents=True)
        write_whisper_folder(weights, tokenizer, generation, draft)
        (draft / ENCODER).write_bytes(encoder_graph(weights))
        draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # or else another process was quicker
            raise ShotseekError(f"{folder.parent} cannot be written ({error.strerror}): make room there") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _by_utterance(heard: Sequence[Any], window: Window) -> dict[Utterance, list[Word]]:
    """faster-whisper's words, which are timed without the pauses, each within the utterance that it ends in.

    Whisper starts a word in the silence before it, so the end says more.
    """
    edges = np.cumsum([0, *(utterance.seconds + GAP for utterance in window)])
    words = [word for word in heard if word.word.strip()]
    places = edges[1:-1].searchsorted([word.end + GAP - OVERRUN for word in words]).tolist()
    # A sentence's first word is sometimes timed at the end of the one before, however long the pause between them.
    for at in range(1, len(words) - 1):
        opens_sentence = words[at - 1].word.endswith(SENTENCE_ENDS) and words[at].word[-1].isalnum()
        if opens_sentence and places[at - 1] == places[at] < places[at + 1]:
            places[at] = places[at + 1]
    by_utterance: dict[Utterance, list[Word]] = {utterance: [] for utterance in window}
    for word, place in zip(words, places, strict=True):
        own = window[place]
        start, end = own.start + np.clip([word.start - edges[place], word.end - edges[place]], 0, own.seconds)
        by_utterance[own].append(Word(float(start), float(end), word.word))
    return by_utterance


def _is_skipped(utterance: Utterance, words: list[Word]) -> bool:
    return len(words) < utterance.seconds // SLOWEST_SPEECH


def _without_loops(words: list[Word]) -> list[Word]:
    """Up to where a run of words is first said three times in a row, with that run once."""
    texts = [word.text.strip().casefold() for word in words]
    for start in range(len(texts)):
        for size in range(1, (len(texts) - start) // 3 + 1):
            if texts[start : start + 3 * size] == 3 * texts[start : start + size]:
                return words[: start + size]
    return words
