"""Word errors and speed of `index --add speech` on read sentences, against faster-whisper with its own defaults.

The sentences are joined into one video, with pauses. With --hours, that is repeated to show how memory grows.
"""

import argparse
import csv
import re
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from benchmarks.judged import SHOTSEEK, measured, print_table
from shotseek import Index, build_index
from shotseek.features.models.catalogue import require_model
from shotseek.features.models.whisper_folder import write_whisper_folder
from shotseek.features.speech.sizes import whisper_files

RATE = 16_000
PAUSES = (0.3, 3.0)  # seconds
SHOT = 10  # seconds
STOCK = """
import sys, numpy
from faster_whisper import WhisperModel
sound = numpy.load(sys.argv[2])
print(*(segment.text for segment in WhisperModel(sys.argv[1], "cpu").transcribe(sound)[0]))
"""


class Sentence(NamedTuple):
    start: float
    end: float
    text: str


def joined_sentences(folder: Path, count: int | None = None) -> tuple[np.ndarray, list[Sentence]]:
    random = np.random.default_rng(0)
    with next(folder.glob("*.tsv")).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[:count]
    pieces = []
    sentences = []
    for row in rows:
        pieces += [np.zeros(int(RATE * random.uniform(*PAUSES)), np.float32), sound_in(folder / row["file"])]
        end = sum(map(len, pieces)) / RATE
        sentences.append(Sentence(end - len(pieces[-1]) / RATE, end, row["sentence"]))
    return np.concatenate(pieces), sentences


def sound_in(file: Path) -> np.ndarray:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(file) as container:
        frames = [*container.decode(audio=0), None]
        return np.concatenate([mono.to_ndarray()[0] for frame in frames for mono in resampler.resample(frame)])


def write_talk(sound: np.ndarray, out: Path, laps: int = 1) -> Path:
    """The sound under a small picture that changes every few seconds."""
    sound = np.pad(sound, (0, -len(sound) % RATE))
    with av.open(out, "w") as container:
        pictures = container.add_stream("libx264", 5, width=64, height=48)
        track = container.add_stream("aac", RATE, layout="mono")
        for second in range(laps * len(sound) // RATE):
            pixels = np.random.default_rng(second // SHOT).integers(0, 256, (3, 4, 3), np.uint8)
            for _ in range(5):
                container.mux(pictures.encode(av.VideoFrame.from_ndarray(pixels.repeat(16, 0).repeat(16, 1))))
            block = av.AudioFrame.from_ndarray(sound[None, second * RATE % len(sound) :][:, :RATE], "fltp", "mono")
            block.sample_rate, block.time_base, block.pts = RATE, Fraction(1, RATE), second * RATE
            container.mux(track.encode(block))
        container.mux(pictures.encode() + track.encode())
    return out


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def word_error_rate(truth: str, heard: str) -> float:
    """The words that must be changed, added or dropped, as a share of the true ones."""
    wanted = words_of(truth)
    costs = list(range(len(wanted) + 1))
    for word in words_of(heard):
        before, costs = costs, [costs[0] + 1]
        for at, true_word in enumerate(wanted):
            costs.append(min(before[at] + (word != true_word), before[at + 1] + 1, costs[-1] + 1))
    return costs[-1] / len(wanted)


def transcribing(video: Path, size: str):
    index = video.with_suffix(".index")
    build_index(video, index, profile="plain")
    return measured([SHOTSEEK, "index", "--add", "speech", "--speech-model", size, "--index", index]), Index(index)


def landings(index: Index, sound: np.ndarray, sentences: list[Sentence]) -> list[float]:
    """Seconds from where each sentence's first two words are found to where its sound first grows loud."""
    errors = []
    for start, end, text in sentences:
        loudness = np.convolve(sound[int(start * RATE) : int(end * RATE)] ** 2, np.ones(RATE // 10), "same")
        onset = start + np.argmax(loudness > 0.05 * loudness.max()) / RATE
        hits = index.find(text=f'"{" ".join(text.split()[:2])}"')
        errors += [abs(hits[0].time - onset)] if len(hits) == 1 else []
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path, help="a folder of sound files, with a TSV of `file` and `sentence`")
    parser.add_argument("--size", default="base")
    parser.add_argument("--hours", type=float, default=0)
    options = parser.parse_args()
    sound, sentences = joined_sentences(options.sentences)
    truth = " ".join(sentence.text for sentence in sentences)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        transcribing(write_talk(sound[: 10 * RATE], folder / "first-use.mp4"), options.size)
        rows = []
        for laps in {1, max(1, round(options.hours * 3600 * RATE / len(sound)))}:
            video = write_talk(sound, folder / f"talk-{laps}.mp4", laps)
            ours, index = transcribing(video, options.size)
            heard = " ".join(line.text for line in index.transcript(video).lines if line.start < len(sound) / RATE)
            seconds = round(laps * len(sound) / RATE)
            rows.append(["Shotseek", seconds, word_error_rate(truth, heard), ours.seconds, ours.megabytes])
            if laps == 1:
                errors = landings(index, sound, sentences)
        files = [require_model(model, None) for model in whisper_files(options.size)]
        write_whisper_folder(*files, folder, "float16")  # as faster-whisper's own copies are stored
        np.save(folder / "sound.npy", sound_in(folder / "talk-1.mp4"))
        stock = measured([sys.executable, "-c", STOCK, folder, folder / "sound.npy"])
        heard = stock.output.splitlines()[-1]
        rows.append(["faster-whisper", rows[0][1], word_error_rate(truth, heard), stock.seconds, stock.megabytes])
    print_table(["", "sound, s", "word error rate", "seconds", "largest process, MB"], rows)
    print(f"{len(errors)} openings are found. Median error {np.median(errors):.2f} s, worst {max(errors):.2f} s.")


if __name__ == "__main__":
    main()
