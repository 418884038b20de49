"""Each frame selector at 1 to 20 frames a track: DER of threshold agglomeration over a collection's labelled tracks.

Faces are detected in every sample, five a second, so that there is enough to choose from.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.judged import print_table
from shotseek.common.arrays import unit
from shotseek.eval.clustering import score_clusters
from shotseek.eval.face_labels import SeenTrack, label_tracks, read_labels
from shotseek.features.faces.face import align
from shotseek.features.faces.selection.registry import SELECTORS, load_selector
from shotseek.features.faces.selection.selector import Candidate
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.clustering.problem import Problem
from shotseek.indexer.clustering.registry import load_clusterer
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.faces import tracking
from shotseek.indexer.extractors.faces.descriptors import load_embedder, load_face_detector
from shotseek.indexer.extractors.faces.extractor import FaceExtractor
from shotseek.indexer.media.video import decode, probe
from shotseek.indexer.structure.takes import read_takes
from shotseek.paths import model_folder

COUNTS = (1, 2, 5, 10, 20)
SHOWN = [name for name in SELECTORS if not name.endswith("-apart") or name in ("lgbphs-apart", "fused-apart")]


def labelled_tracks(collection: Path, extractor: FaceExtractor):
    """Each one's person, seconds, candidates and their embeddings."""
    tracking.DETECTION_STEP = 0
    models = LoadedModels(Path(), model_folder(None), Runtime())
    detector = load_face_detector(models, extractor.detector)
    embedder = load_embedder(models, extractor.face_model)
    labels = read_labels(collection / "faces.tsv")
    for file in sorted((collection / "media").iterdir()):
        video, seen, found = probe(file), [], []
        times = np.array([label.time for label in labels if label.file_name == file.name])
        for take in read_takes(decode(video), 0, video.duration, None, max(video.width, video.height)):
            if not ((take.start <= times) & (times < take.end)).any():
                continue
            for track in tracking.track_faces(take.samples, detector):
                pairs = [(take.samples[each.at], each.face) for each in track.detections]
                found.append([Candidate(sample.time, face, align(sample.picture, face)) for sample, face in pairs])
                moments, boxes = zip(*((each.time, each.face.box) for each in found[-1]), strict=True)
                seen.append(SeenTrack(file.name, "", np.array(moments), np.array(boxes), (video.width, video.height)))
        for person, candidates in zip(label_tracks(collection / "faces.tsv", seen), found, strict=True):
            if person is not None:
                vectors = np.array([embedder.embed(each.crop) for each in candidates])
                yield person, candidates[-1].time - candidates[0].time + 0.2, candidates, vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder with media/ and faces.tsv")
    cv2.setNumThreads(1)
    extractor = FaceExtractor()
    people, seconds, tracks, vectors = zip(*labelled_tracks(parser.parse_args().collection, extractor), strict=True)
    threshold, candidates = extractor.identity.threshold, sum(map(len, tracks))

    def row(name: str) -> list:
        selector, errors, spent = load_selector(name), [], 0.0
        for count in COUNTS:
            began = time.process_time()
            chosen = [selector.select(track, count) for track in tracks]
            spent += time.process_time() - began
            means = unit([each[picks].mean(0) for each, picks in zip(vectors, chosen, strict=True)])
            clusters = load_clusterer("threshold")(Problem(means, np.empty((0, 2), int), threshold, None))
            errors.append(score_clusters(people, clusters.tolist(), seconds).der)
        return [name, *errors, f"{spent / len(COUNTS) / candidates * 1000:.2f}"]

    print(f"{len(tracks)} tracks, {candidates} candidates\n")
    print_table(["selector", *map(str, COUNTS), "ms a candidate"], map(row, SHOWN))


if __name__ == "__main__":
    main()
