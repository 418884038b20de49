"""What is said in a video, line by line, and the same as a subtitle file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.features.speech.whisper import SENTENCE_ENDS, Word
from shotseek.indexer.extractors.speech import SpeechExtractor, is_transcribed, stored_words
from shotseek.indexer.extractors.subtitles import has_subtitles, stored_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.subtitles.cues import Cue, Track

LONGEST_LINE = 84
"""Characters: two rows of a subtitle."""
LINE_SECONDS = 7.0
PAUSE = 1.0
"""Seconds between two words that end a line."""
LEAST_SECONDS = 1.0
"""A line stays this long, unless the next one comes."""
LONGEST_INITIAL = 3
"""Characters. "T." and "Dr." end no sentence."""
SIGNATURE = "NOTE Written by Shotseek"
"""WebVTT can hold a comment, by which an earlier output is known. SRT cannot."""
TRANSCRIPT = OutputKind("a transcript", lambda path: opening_of(path).startswith(f"WEBVTT\n\n{SIGNATURE}".encode()))


@dataclass(frozen=True)
class Transcript:
    lines: list[Cue]
    """Each has a `start` and an `end` in seconds, and its `text`."""
    machine_made: bool
    """If not, these are the video's own subtitles."""
    language: str | None = None
    """Whisper's code for it, such as "en", if it is machine-made."""

    @property
    def origin(self) -> str:
        return f"machine-made, in the language {self.language}" if self.machine_made else "from the video's subtitles"

    def srt(self) -> str:
        """SRT has no escapes. A joiner, which does not show, keeps text from being read as a tag or a time."""
        texts = (
            line.text.replace("<", "<\u2060").replace("{", "{\u2060").replace("-->", "--\u2060>") for line in self.lines
        )
        cues = enumerate(zip(self.lines, texts, strict=True), 1)
        return "".join(f"{number}\n{_times(line, ',')}\n{text}\n\n" for number, (line, text) in cues)

    def vtt(self) -> str:
        cues = "".join(f"{_times(line, '.')}\n{escape(line.text, quote=False)}\n\n" for line in self.lines)
        return f"WEBVTT\n\n{SIGNATURE}: {self.origin}\n\n{cues}"

    def write(self, output: Output) -> None:
        output.write((self.srt() if output.path.suffix.lower() == ".srt" else self.vtt()).encode())


def transcript_output(out: Path, overwrite: bool) -> Output:
    output = Output(out, TRANSCRIPT, overwrite)
    if not output.is_stream and out.suffix.lower() not in (".srt", ".vtt"):
        raise ShotseekError(f"{out} cannot be a transcript: end its name in .srt or .vtt")
    return output


def transcript_of(index: Snapshot, source: Source) -> Transcript:
    if has_subtitles(source):
        return Transcript(_as_lines(stored_tracks(index.store, source)[0]), machine_made=False)
    if is_transcribed(source):
        words, language = stored_words(index.store, source)
        return Transcript(_lasting(list(_lines_of(words))), machine_made=True, language=language)
    if source.still or source.is_covered_by(SpeechExtractor.name):
        raise ShotseekError(f"no speech was heard in {source.path}, so it has no transcript")
    raise ShotseekError(f"{source.path} has no transcript yet: run {index.store.command_to_add(SpeechExtractor.name)}")


def _as_lines(track: Track) -> list[Cue]:
    """In some subtitle formats, each word is a cue that ends as it starts."""
    words = [Word(cue.start, cue.end, f" {cue.text}") for cue in track if cue.end <= cue.start]
    lines = [*(cue for cue in track if cue.end > cue.start), *_lasting(list(_lines_of(words)))]
    return sorted(lines, key=lambda line: line.start)


def _lines_of(words: Sequence[Word]) -> Iterator[Cue]:
    line: list[Word] = []
    for word in words:
        if line and _starts_line(word, line):
            yield _joined(line)
            line = []
        line.append(word)
    if line:
        yield _joined(line)


def _starts_line(word: Word, line: list[Word]) -> bool:
    is_too_long = (
        sum(len(each.text) for each in (*line, word)) > LONGEST_LINE or word.end - line[0].start > LINE_SECONDS
    )
    ends_sentence = line[-1].text.endswith(SENTENCE_ENDS) and len(line[-1].text.strip()) > LONGEST_INITIAL
    return is_too_long or ends_sentence or word.start - line[-1].end > PAUSE


def _joined(words: list[Word]) -> Cue:
    return Cue(words[0].start, words[-1].end, " ".join("".join(word.text for word in words).split()))


def _lasting(lines: list[Cue]) -> list[Cue]:
    """Each line long enough to be read."""
    next_starts = [*(line.start for line in lines[1:]), float("inf")]
    return [
        Cue(line.start, max(line.end, min(line.start + LEAST_SECONDS, next_start), line.start + 0.001), line.text)
        for line, next_start in zip(lines, next_starts, strict=False)
    ]


def _times(line: Cue, point: str) -> str:
    def stamp(seconds: float) -> str:
        whole, milliseconds = divmod(round(1000 * max(0, seconds)), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"

    return f"{stamp(line.start)} --> {stamp(line.end)}"
