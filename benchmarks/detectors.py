"""Accuracy and one-core time of the face detectors on CMU+MIT, and what the skin filter costs.

usage: python -m benchmarks.detectors SHARED KEPT_MODELS
HOG models are trained into KEPT_MODELS if they are not there yet.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from shotseek.common.text import file_key
from shotseek.eval.box_files import read_true_boxes
from shotseek.eval.detection import Detection, score_detections
from shotseek.features.faces.detectors import load_detector
from shotseek.features.faces.haar import Haar
from shotseek.features.faces.reference.hog import HogSettings
from shotseek.features.faces.reference.hog_training import train_hog
from shotseek.features.faces.reference.skin import filtered_box, published_skin, skin_box
from shotseek.features.pictures import read_picture

SHEET_FACES, SHEET_COLUMNS, SHEET_CELL, SHEET_BORDER = 6713, 49, 40, 2
SEPIA = np.array([0.7, 0.87, 1.0])


def grey(file):
    return cv2.cvtColor(read_picture(file), cv2.COLOR_BGR2GRAY)


def face_crops(data):
    sheet = grey(data / "faces-36x36.jpg").reshape(-1, SHEET_CELL, SHEET_COLUMNS, SHEET_CELL).swapaxes(1, 2)
    inner = slice(SHEET_BORDER, -SHEET_BORDER)
    return sheet.reshape(-1, SHEET_CELL, SHEET_CELL)[:SHEET_FACES, inner, inner]


def hog_file(data, kept, cell):
    file = kept / f"hog-{cell}.npz"
    if not file.exists():
        scenes = sorted((data / "non-faces").iterdir())
        model = train_hog(face_crops(data), lambda: map(grey, scenes), len(scenes), HogSettings(cell))
        file.write_bytes(model.to_bytes())
    return file


def detector_table(shared, kept):
    data = shared / "face-detection"
    pictures = {file_key(file.name): read_picture(file) for file in sorted((data / "test").iterdir())}
    truth, names = read_true_boxes(data / "test-boxes.txt"), list(pictures)
    detectors = {"YuNet": "yunet", "Haar": "haar", "Haar, skin filter": "haar-skin"}
    detectors |= {f"HOG, {cell} px": str(hog_file(data, kept, cell)) for cell in (6, 4, 3)}
    print("| Detector | AP | Tuning half | Other half | Confident: found | Confident: false | All false | Seconds |")
    print("|---|---|---|---|---|---|---|---|")
    for title, name in detectors.items():
        detector, start = load_detector(name, shared / "models"), time.process_time()
        found = [Detection(file, face.box, face.score) for file in names for face in detector.detect(pictures[file])]
        seconds = time.process_time() - start
        whole, *halves = (
            score_detections(
                [each for each in found if each.file in part], {file: truth.get(file, []) for file in part}
            )
            for part in (names, names[::2], names[1::2])
        )
        sure = score_detections([each for each in found if each.score >= detector.confident], truth)
        aps = " | ".join(f"{score.ap:.3f}" for score in (whole, *halves))
        counts = f"{sure.found} of {sure.faces} | {sure.false_positives} | {whole.false_positives}"
        print(f"| {title} | {aps} | {counts} | {seconds:.1f} |", flush=True)


def skin_table(shared):
    """The data has no skin-tone labels, so the darkest faces stand in for dark skin, as do darkened copies."""
    photos, yunet, haar = shared / "collections/photos", load_detector("yunet", shared / "models"), Haar()
    portraits = [line.split("\t")[0] for line in (photos / "identities.tsv").read_text().splitlines()]
    pictures = [read_picture(photos / "media" / f"{name}.jpg") for name in portraits]
    faces = [(picture, found[0].box) for picture in pictures if (found := yunet.detect(picture))]
    faces.sort(key=lambda face: cheek_lightness(*face))
    others = [read_picture(file) for file in sorted((photos / "media").iterdir()) if file.stem not in portraits][::3]
    false = [(picture, face.box) for picture in others if not yunet.detect(picture) for face in haar.detect(picture)]

    def changed(change):
        return [(change(picture).astype(np.uint8), box) for picture, box in faces]

    def toned(tone):
        return changed(lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[..., None] * tone)

    groups = {
        "Portraits": faces,
        "The darkest tenth of them": faces[: len(faces) // 10],
        "Portraits at a third of their brightness": changed(lambda picture: picture / 3),
        "Portraits in black and white": toned(np.ones(3)),
        "Portraits in sepia": toned(SEPIA),
        "Haar's false detections in face-free photos": false,
    }
    print("| Boxes | Number | Kept by the published test | Kept by ours |\n|---|---|---|---|")
    for title, boxes in groups.items():
        published = np.mean([skin_box(picture, box, published_skin) is not None for picture, box in boxes])
        ours = np.mean([filtered_box(picture, box) is not None for picture, box in boxes])
        print(f"| {title} | {len(boxes)} | {published:.1%} | {ours:.1%} |")


def cheek_lightness(picture, box):
    middle = cv2.getRectSubPix(picture, (int(box.w / 2), int(box.h / 4)), (box.x + box.w / 2, box.y + box.h * 0.55))
    return np.median(cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("kept_models", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        detector_table(arguments.shared, arguments.kept_models)
        print()
        skin_table(arguments.shared)
