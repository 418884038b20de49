"""Recall and precision of `reuse` on a reel of altered excerpts, and its time on real and synthetic indexes.

Between the excerpts lie black frames and colour bars, which must not be reported. The originals hold many other takes
on the same sets.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.judged import SHOTSEEK, measured, print_table
from benchmarks.videos import RATE, encoded
from shotseek import Index, build_index
from shotseek.indexer.media.video import frames_on_screen, probe

EXCERPTS = 30
SECONDS = (4, 10)
SIZE = (640, 360)
TOLERANCE = 1.0  # seconds, at each of the four ends
BARS = [(191, 191, 191), (0, 191, 191), (191, 191, 0), (0, 191, 0), (191, 0, 191), (0, 0, 191), (191, 0, 0)]


class Excerpt(NamedTuple):
    path: str
    start: float
    end: float
    at: float
    """Where it starts in the reel."""
    change: str


def boxed(picture: np.ndarray, share: float = 1) -> np.ndarray:
    """In its own shape, on black."""
    scale = share * min(SIZE[0] / picture.shape[1], SIZE[1] / picture.shape[0])
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    frame = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    top, left = (SIZE[1] - small.shape[0]) // 2, (SIZE[0] - small.shape[1]) // 2
    frame[top : top + small.shape[0], left : left + small.shape[1]] = small
    return frame


def captioned(picture: np.ndarray) -> np.ndarray:
    frame = boxed(picture)
    cv2.rectangle(frame, (20, 290), (620, 340), (120, 40, 10), cv2.FILLED)
    cv2.putText(
        frame, "From the archive: as it was first shown", (30, 325), cv2.FONT_HERSHEY_SIMPLEX, 0.85, (255,) * 3, 2
    )
    return cv2.circle(frame, (590, 40), 22, (0, 0, 230), cv2.FILLED)


def changes(random: np.random.Generator) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    share = random.uniform(0.7, 0.9)
    x, y = random.uniform(0, 1 - share, 2)
    turns = random.choice([1, 3])

    def cropped(picture):
        height, width = picture.shape[:2]
        return boxed(picture[int(y * height) : int((y + share) * height), int(x * width) : int((x + share) * width)])

    return {
        "re-encoded": lambda picture: cv2.imdecode(cv2.imencode(".jpg", boxed(picture), [1, 15])[1], 1),
        "scaled": lambda picture: cv2.resize(cv2.resize(picture, (200, 150), interpolation=cv2.INTER_AREA), SIZE),
        "cropped": cropped,
        "letterboxed": lambda picture: boxed(picture, 0.75),
        "captioned": captioned,
        "mirrored": lambda picture: boxed(picture[:, ::-1]),
        "turned": lambda picture: boxed(np.rot90(picture, turns)),
        "cropped, mirrored and captioned": lambda picture: captioned(cropped(picture)[:, ::-1]),
    }


def reel(videos: list[Path], seed: int, truth: list[Excerpt]) -> Iterator[np.ndarray]:
    """The frames. The excerpts start anywhere, do not overlap, and are added to `truth`."""
    random = np.random.default_rng(seed)
    bars = cv2.resize(np.array([BARS], np.uint8), SIZE, interpolation=cv2.INTER_NEAREST)
    written = 0
    for video in cycle(map(probe, videos)):
        if (number := len(truth)) == EXCERPTS:
            return
        length = round(random.uniform(*SECONDS) * RATE) / RATE
        taken = [each for each in truth if each.path == str(video.path)]
        starts = (random.uniform(0, video.duration - length - 0.1) for _ in range(1000))
        free = (at for at in starts if all(at + length < each.start or each.end < at for each in taken))
        if (start := next(free, None)) is None:
            continue
        name, change = list(changes(random).items())[number % len(changes(random))]
        truth.append(Excerpt(str(video.path), start, start + length, written / RATE, name))
        frames = frames_on_screen(video, start)
        shown, upcoming = next(frames), next(frames)
        for step in range(round(length * RATE)):
            while upcoming.time <= start + step / RATE:
                shown, upcoming = upcoming, next(frames)
            yield change(shown.picture(SIZE[0]))
        filler = [bars, 0 * bars][number // 5 % 2]
        yield from [filler] * (2 * RATE * (number % 5 == 0))
        written += round(length * RATE) + 2 * RATE * (number % 5 == 0)


def accuracy(folder: Path, originals: Path, videos: list[Path], seed: int) -> list:
    """`originals` is an index of the videos."""
    file, index = folder / f"reel-{seed}.mp4", folder / f"reel-{seed}"
    if not index.exists():
        truth = []
        encoded(reel(videos, seed, truth), file)
        file.with_suffix(".json").write_text(json.dumps(truth))
        build_index(file, shutil.copytree(originals, index))
    truth = [Excerpt(*each) for each in json.loads(file.with_suffix(".json").read_text())]
    found = Index(index).reuse(file)

    def is_right(each, excerpt: Excerpt) -> bool:
        wanted = (excerpt.at, excerpt.at + excerpt.end - excerpt.start, excerpt.start, excerpt.end)
        errors = np.subtract((each.start, each.end, each.other_start, each.other_end), wanted)
        return str(each.other_path) == excerpt.path and abs(errors).max() <= TOLERANCE

    right = np.array([[is_right(each, excerpt) for excerpt in truth] for each in found])
    missed = [excerpt.change for excerpt, is_found in zip(truth, right.any(0), strict=True) if not is_found]
    return [seed, right.any(0).mean(), right.any(1).mean(), "; ".join(missed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("collection", type=Path, help="of videos")
    parser.add_argument("films", type=Path, help="a folder of further videos")
    parser.add_argument("--seeds", type=int, nargs="*", default=[0])
    parser.add_argument("--time", type=Path, nargs="*", default=[], metavar="INDEX")
    options = parser.parse_args()
    videos = sorted(
        each.resolve() for folder in (options.collection / "media", options.films) for each in folder.glob("*.mp4")
    )
    originals = options.kept / "reuse-originals"
    if options.seeds and not originals.exists():
        build_index(videos, originals, drop="faces,sift,appearance,classical")  # it reads only the thumbnails
    print_table(
        ["reel", "recall", "precision", "missed"],
        (accuracy(options.kept, originals, videos, seed) for seed in options.seeds),
    )
    runs = ((index, measured([SHOTSEEK, "reuse", "--json", "--index", index])) for index in options.time)
    rows = ([index.name, run.output.count("other_path"), run.seconds, run.megabytes] for index, run in runs)
    print_table(["index", "pairs", "seconds", "MB"], rows)


if __name__ == "__main__":
    main()
