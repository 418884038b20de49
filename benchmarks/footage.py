"""How indexing's cost follows the footage: by stage, at 1080p, from a static camera, and over a long unbroken shot.

All but the stages are timed through the command line, in processor seconds of all its processes.
"""

import argparse
import cProfile
import pstats
import tempfile
import time
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.judged import SHOTSEEK, measured, print_table
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.extraction.jobs import Stretch
from shotseek.indexer.media.video import probe
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.toolkit import Toolkit
from shotseek.paths import model_folder
from tests.clips import write_video

SECONDS, RATE = 30, 25
STAGES = {
    "decoding, cut detection and sampling": "read_takes",
    "SIFT": "_sift",
    "DINOv2": "_appearance",
    "face detection and tracking": "track_faces",
    "face embedding": "_embedding",
}
QUICKLY = {"preset": "veryfast", "crf": "23"}


def bare_decoding(path: Path) -> float:
    began = time.process_time()
    with av.open(path) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - began


def pictures(path: Path, height: int):
    with av.open(path) as container:
        for frame in islice(container.decode(video=0), SECONDS * RATE):
            yield frame.to_ndarray(format="bgr24", width=height * 16 // 9, height=height)


def static(picture: np.ndarray, count: int):
    """With sensor noise, so that no two frames in a row are the same."""
    noisy = (picture + np.random.default_rng(0).normal(0, 2, (7, *picture.shape))).clip(0, 255).astype(np.uint8)
    return (noisy[number % len(noisy)] for number in range(count))


def stages(path: Path, scratch: Path) -> None:
    cv2.setNumThreads(1)
    toolkit, video = Toolkit(Settings(), scratch, model_folder(None), Runtime()), probe(path)
    toolkit.load()
    source = Source("clip", str(path), path.stat().st_size, path.stat().st_mtime_ns, "", "", False)
    with cProfile.Profile() as profile:
        Stretch(source, video, 0, video.duration, None, toolkit, scratch / "part.h5")(lambda *_, **__: None)
    found = pstats.Stats(profile).get_stats_profile()
    spent = {stage: found.func_profiles[function].cumtime for stage, function in STAGES.items()}
    spent |= {"the rest": found.total_tt - sum(spent.values()), "all": found.total_tt}
    bare = bare_decoding(path)
    rows = ([stage, f"{seconds / found.total_tt:.0%}", f"{seconds / bare:.1f}×"] for stage, seconds in spent.items())
    print_table(["stage", "share", "against bare decoding"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help=f"at least {SECONDS} s of 16:9 footage at {RATE} frames a second")
    video = parser.parse_args().video
    with tempfile.TemporaryDirectory() as name:
        scratch, still = Path(name), next(pictures(video, 360))
        clips = {
            "one frame": ([still], RATE),
            f"{SECONDS} s at 360p": (pictures(video, 360), RATE),
            "the same at 1080p": (pictures(video, 1080), RATE),
            "static camera, 5 minutes": (static(still, 300 * RATE), RATE),
            "static camera, 3 hours at 1 frame a second": (static(still, 3 * 3600), 1),
        }
        rows = []
        for number, (title, (frames, rate)) in enumerate(clips.items()):
            write_video(clip := scratch / f"{number}.mp4", frames, rate=rate, options=QUICKLY)
            run = measured([SHOTSEEK, "index", clip, "--index", scratch / str(number)])
            seconds = (bare_decoding(clip), run.processor_seconds, run.seconds)
            rows.append([title, *(f"{each:.1f}" for each in seconds), run.megabytes])
        print_table(["", "bare decoding, s", "processor, s", "wall, s", "largest process, MB"], rows)
        stages(scratch / "1.mp4", scratch)


if __name__ == "__main__":
    main()
