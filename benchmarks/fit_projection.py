"""Learn the projection that turns SIFT vectors into codes, and write it to a file.

The pictures are "dead leaves": shapes of all sizes laid over each other, which have much the statistics of photographs.
A new projection makes every stored code useless, so it needs a new index format.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from shotseek.features.codes import fixed_rotation
from shotseek.features.local.projection import BITS
from shotseek.features.local.sift import sift

PICTURES, SIDE, LEAVES = 12, 1024, 18_000
SMALLEST, LARGEST = 7, 600  # radii in pixels
DIMENSIONS = 80  # the rest hold mostly noise
WHITENING = 0.15  # 0.5 would make all directions count alike


def dead_leaves(seed: int) -> np.ndarray:
    random, picture = np.random.default_rng(seed), np.full((SIDE, SIDE, 3), 128, np.uint8)
    for radius in random.uniform(LARGEST**-2, SMALLEST**-2, LEAVES) ** -0.5:
        angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(3, 9)))
        corners = random.uniform(0, SIDE, 2) + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.fillConvexPoly(picture, corners.astype(np.int32), [int(random.integers(256))] * 3)
    return cv2.resize(cv2.GaussianBlur(picture, (0, 0), 1.5), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    vectors = np.concatenate([sift(dead_leaves(seed)).vectors for seed in range(PICTURES)])
    energy, axes = np.linalg.eigh(np.cov(vectors.T))
    matrix = axes[:, -DIMENSIONS:] / energy[-DIMENSIONS:] ** WHITENING @ fixed_rotation(BITS)[:DIMENSIONS]
    np.save(parser.parse_args().out, np.vstack([matrix, -vectors.mean(0) @ matrix]).astype(np.float16))


if __name__ == "__main__":
    main()
