"""How indexing's cost follows the footage: by stage, at 1080p, from a static camera, and over a long unbroken shot.

All but the stages are timed through the command line. Processor time is that of all its processes.
"""

import argparse
import cProfile
import os
import pstats
import tempfile
import time
from pathlib import Path

import av
import cv2
from threadpoolctl import threadpool_limits

from benchmarks import videos
from benchmarks.judged import SHOTSEEK, apart, measured, print_table
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.building.jobs import Stretch
from shotseek.indexer.building.recognition import look_at
from shotseek.indexer.media.video import probe
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import Manifest, write_manifest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.toolkit import Toolkit
from shotseek.paths import model_folder

STAGES = {  # with the function that does each
    "decoding": "_decoded",
    "cut detection and sampling": "_samples_and_cuts",
    "SIFT": "_sift",
    "DINOv2": "_appearance",
    "face detection and tracking": "track_faces",
    "face embedding": "_embedding",
    "classical face descriptors": "_face_texture",
}


def bare_decoding(path: Path) -> float:
    began = time.process_time()
    with av.open(path) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - began


def stages(path: Path, store: Store) -> None:
    cv2.setNumThreads(1)
    toolkit, video = Toolkit(Settings(), store.own_models, model_folder(None), Runtime()), probe(path)
    toolkit.load()
    write_manifest(store.folder, Manifest(toolkit.settings))
    with threadpool_limits(1), cProfile.Profile() as profile:
        Stretch(look_at(path, None), video, 0, video.duration, None, toolkit, store.part("all"))(lambda _: None)
    found = pstats.Stats(profile).get_stats_profile()
    spent = {stage: found.func_profiles[function].cumtime for stage, function in STAGES.items()}
    spent["cut detection and sampling"] -= spent["decoding"]
    spent |= {"the rest": found.total_tt - sum(spent.values()), "all": found.total_tt}
    bare = bare_decoding(path)
    rows = ([stage, f"{seconds / found.total_tt:.0%}", f"{seconds / bare:.1f}"] for stage, seconds in spent.items())
    print_table(["Stage", "Share", "Times bare decoding"], rows)


def clips(video: Path, scratch: Path) -> dict[str, Path]:
    made = {"one frame": videos.encoded([next(videos.pictures(video))], scratch / "frame.mp4")}
    for height in (360, 1080):
        made[f"2 minutes at {height}p"] = videos.excerpt(video, scratch / f"{height}.mp4", 120, height)
    for height, minutes in ((1080, 10), (360, 10), (360, 180)):
        lap = videos.static(next(videos.pictures(video, height)), scratch / "lap.mp4", 10)
        clip = videos.looped(lap, scratch / f"{height}-{minutes}.mp4", 60 * minutes)
        made[f"static camera, {minutes} minutes at {height}p"] = clip
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, help="2 minutes or more of 16:9 footage, with faces")
    video, rows = parser.parse_args().video, []
    with tempfile.TemporaryDirectory() as scratch:
        for title, clip in apart(clips, video, Path(scratch)).items():
            run = measured([SHOTSEEK, "index", clip, "--index", clip.with_suffix("")])
            seconds = (f"{each:.1f}" for each in (bare_decoding(clip), run.processor_seconds, run.seconds))
            rows.append([title, *seconds, f"{run.processor_seconds / run.seconds:.1f}", run.megabytes])
        cores = f"Cores busy, of {os.cpu_count()}"
        print_table(["", "Bare decoding, s", "Processor, s", "Wall, s", cores, "Largest process, MB"], rows)
        stages(video, Store(Path(scratch, "stages")))


if __name__ == "__main__":
    main()
