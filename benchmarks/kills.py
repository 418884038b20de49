"""Kill `shotseek index` at random moments, and compare each resumed index with that of an unbroken run.

usage: python -m benchmarks.kills [--kills N] [--seed N]

Every other run starts from an index of half the files, which must still answer after the kill. Segments are short
and publishing is frequent, so that a run of a few seconds passes through all the states of a long one.
"""

import argparse
import contextlib
import io
import multiprocessing
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import cv2
import psutil
from skimage import data

import shotseek
from shotseek.cli.main import run
from shotseek.indexer.building import publisher, spans, tasks
from tests.archives import contents, film, has_ended, still, wait_for
from tests.clips import write_video

# Each run starts with its libraries loaded, since a kill while they load would show nothing.
PROCESSES = multiprocessing.get_context("forkserver")
LOADED = [
    "tests.archives",
    *(f"shotseek.{name}" for name in ("cli.main", "building", "index", "indexer.clustering.c1c")),
]


def make_collection(home: Path) -> list[Path]:
    """Videos, stills, faces and subtitles in two folders. Returns examples to search for."""
    face = cv2.resize(data.astronaut()[20:200, 105:345, ::-1], (160, 120), interpolation=cv2.INTER_AREA)
    for folder, seed in (home / "media/first", 10), (home / "media/second", 20):
        film(folder / "tape.mp4", seed, seed + 1, seed + 2)
        (folder / "tape.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nHello\n")
        write_video(folder / "face.mp4", [cv2.convertScaleAbs(face, beta=seed)] * 25)
        for number in range(3):
            still(folder / f"{number}.png", seed + 3 + number)
    cv2.imwrite(home / "face.png", face)
    return [home / "face.png", *(still(home / f"{seed}.png", seed) for seed in (11, 22, 24))]


def hurried_index(media: Path, index: Path, jobs: int) -> None:
    publisher.FIRST_PUBLISHING = 0
    publisher.LONGEST_WAIT = 0.2
    spans.SEGMENT = 1.5
    tasks.BATCH = 2
    sys.argv = ["shotseek", "index", str(media), f"--index={index}", "--profile=plain", f"--jobs={jobs}"]
    with contextlib.redirect_stderr(io.StringIO()):
        run()


def finish(media: Path, index: Path, jobs: int = 2) -> float:
    """Returns the seconds that it took."""
    process = PROCESSES.Process(target=hurried_index, args=(media, index, jobs))
    process.start()
    began = time.monotonic()
    process.join()
    if process.exitcode:
        sys.exit(f"indexing into {index} ended with status {process.exitcode}")
    return time.monotonic() - began


def kill_after(seconds: float, media: Path, index: Path) -> bool:
    """Returns False if the run had ended by then."""
    process, workers = PROCESSES.Process(target=hurried_index, args=(media, index, 2)), []
    process.start()
    process.join(seconds)
    with contextlib.suppress(psutil.NoSuchProcess):
        workers = psutil.Process(process.pid).children()
    process.kill()
    process.join()
    wait_for(lambda: all(map(has_ended, workers)), seconds=30)
    return process.exitcode == -signal.SIGKILL


def parts_of(index: Path) -> dict[str, int]:
    """When each part of a video was written. Those of subtitles, which take no decoding, are left out."""
    parts = (part for part in index.glob("parts/*.h5") if b"keyframes" in part.read_bytes())
    return {part.name: part.stat().st_mtime_ns for part in parts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    PROCESSES.set_forkserver_preload(LOADED)
    chance, kills, failures = random.Random(options.seed), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        examples, media, index = make_collection(home), home / "media", home / "index"
        (home / "empty").mkdir()
        finish(media / "first", home / "half")
        unbroken = []
        for origin in home / "empty", home / "half":
            shutil.copytree(origin, index)
            unbroken.append((origin, finish(media, index), contents(index, *examples)))
            shutil.rmtree(index)
        print("kill  from   at (s)  shots then  parts then  parts redone  resumed")
        while kills < options.kills:
            origin, seconds, expected = unbroken[kills % 2]
            shutil.rmtree(index, ignore_errors=True)
            shutil.copytree(origin, index)
            if not kill_after(moment := chance.uniform(0, seconds), media, index):
                continue
            shots = shotseek.Index(index).shots() if (index / "shotseek.json").exists() else []
            answers = bool(shotseek.Index(index).find(examples[1])) if shots else origin.name == "empty"
            before = parts_of(index)
            finish(media, index, jobs=1)
            redone = len(before.items() - parts_of(index).items())
            checkup = shotseek.check_index(index)
            good = (
                answers and not (redone or checkup.lost or checkup.rebuilt) and contents(index, *examples) == expected
            )
            kills, failures = kills + 1, failures + (not good)
            row = f"{kills:4}  {origin.name:5}  {moment:6.2f}  {len(shots):10}  {len(before):10}  {redone:12}"
            print(row, "equal" if good else "DIFFERENT", sep="  ", flush=True)
    shots, tracks, _ = expected
    same = f"the {len(shots)} shots, {len(tracks)} tracks and top hits of an unbroken run"
    print(f"{kills - failures} of {kills} resumed indexes had {same}.")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
