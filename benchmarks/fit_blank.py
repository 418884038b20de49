"""Learn the directions of SFace's embedding that hold no identity, from one random crop of each picture of nobody."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from shotseek.features.faces.blank import FILE
from shotseek.features.faces.embedding import sface
from shotseek.features.faces.face import CROP_SIDE
from shotseek.features.models.catalogue import SFACE, find_model
from shotseek.features.models.runtime import Runtime
from shotseek.paths import model_folder

DIRECTIONS = 3
"""With more, real faces lose more than false matches do."""
SMALLEST_CROP = 16


def random_crop(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    height, width = picture.shape[:2]
    side = min(height, width, random.integers(SMALLEST_CROP, SMALLEST_CROP + min(height, width) // 2 + 1))
    top = random.integers(height - side + 1)
    left = random.integers(width - side + 1)
    return cv2.resize(picture[top : top + side, left : left + side], (CROP_SIDE, CROP_SIDE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder of pictures without faces")
    files = sorted(parser.parse_args().pictures.iterdir())
    embedder = sface(find_model(SFACE, model_folder(None)), Runtime())
    random = np.random.default_rng(0)
    vectors = np.array([embedder.embed(random_crop(cv2.imread(str(file)), random)) for file in files])
    _, strengths, directions = np.linalg.svd(vectors, full_matrices=False)
    np.save(FILE, directions[:DIRECTIONS].astype(np.float16))
    share = (strengths[:DIRECTIONS] ** 2).sum() / len(vectors)
    print(f"Wrote {FILE}. Its directions hold {share:.0%} of the energy of {len(vectors)} crops.")


if __name__ == "__main__":
    main()
