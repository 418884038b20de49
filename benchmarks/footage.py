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
from shotseek.indexer.building.file_identity import take_inventory
from shotseek.indexer.building.jobs import JobContext, Outputs, SegmentJob
from shotseek.indexer.evidence.extractor import SegmentExtractor
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.appearance.extractor import AppearanceExtractor
from shotseek.indexer.extractors.faces.descriptors import describe_texture, embed
from shotseek.indexer.extractors.faces.tracking import track_faces
from shotseek.indexer.extractors.registry import USUAL
from shotseek.indexer.extractors.sift.extractor import SiftExtractor
from shotseek.indexer.media.video import _decoded, probe
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.manifest import Manifest
from shotseek.indexer.storage.manifest_file import write_manifest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.structure.segments import Span
from shotseek.indexer.structure.takes import _samples_and_cuts
from shotseek.paths import model_folder

STAGES = {  # with the function that does each
    "decoding": _decoded,
    "cut detection and sampling": _samples_and_cuts,
    "SIFT": SiftExtractor.describe_keyframe,
    "DINOv2": AppearanceExtractor.describe_keyframe,
    "face detection and tracking": track_faces,
    "face embedding": embed,
    "classical face descriptors": describe_texture,
}


def bare_decoding(path: Path) -> float:
    began = time.process_time()
    with av.open(path) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - began


def whole_video_job(path: Path, store: Store) -> SegmentJob:
    """All of the video as one segment, for the extractors of a default index, whose models are loaded already."""
    settings = Settings()
    models = LoadedModels(store.own_models, model_folder(None), Runtime())
    extractors = [each.configure(settings) for each in USUAL if issubclass(each, SegmentExtractor)]
    for extractor in extractors:
        extractor.load(models)
    write_manifest(store.folder, Manifest(settings))
    (source,) = take_inventory([], [path], compare=lambda _: []).new
    video = probe(path)
    outputs = Outputs(store.part("structure"), [(extractor, store.part(extractor.name)) for extractor in extractors])
    context = JobContext(store, settings, models, {extractor.name: extractor.spec for extractor, _ in outputs.evidence})
    return SegmentJob(context, source, video, Span(0, video.duration, None), outputs)


def stages(path: Path, store: Store) -> None:
    cv2.setNumThreads(1)
    job = whole_video_job(path, store)
    with threadpool_limits(1), cProfile.Profile() as profile:
        job(lambda _: None)
    found = pstats.Stats(profile)
    seconds_in = {entry.code: entry.totaltime for entry in profile.getstats()}
    spent = {stage: seconds_in[function.__code__] for stage, function in STAGES.items()}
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
