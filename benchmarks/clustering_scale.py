"""Time, memory and accuracy of C1C on synthetic face tracks, and the time to add one clip to the result.

usage: python -m benchmarks.clustering_scale [TRACKS]
"""

import argparse
import resource
import sys
import time
from dataclasses import replace

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.eval.clustering import score_clusters
from shotseek.indexer.clustering.c1c import c1c
from shotseek.indexer.clustering.problem import Problem

DIMENSIONS, THRESHOLD = 128, 0.363  # SFace's
STRANGERS = 0.3  # the share of tracks whose person is seen once
TRACKS_A_REGULAR = 20  # on average; by Zipf's law, the first has thousands and most have a few
# As with SFace on portraits, two tracks of one person have a median cosine near 0.57, and of two people near 0.07.
CLARITY = (7, 4)  # the beta distribution of the share of a track's variance that is its person's
COMMON = 0.07
CLIP = 100  # tracks


def synthetic_tracks(size: int) -> tuple[Problem, Array]:
    """A problem, and each track's person. Tracks 2i and 2i + 1 are on screen together unless they are one person."""
    random = np.random.default_rng(0)

    def directions(count: int) -> Array:
        return unit(random.standard_normal((count, DIMENSIONS), np.float32))

    fame = 1 / np.arange(1, size // TRACKS_A_REGULAR + 2)
    regulars = random.choice(len(fame), size, p=fame / fame.sum())
    people = np.where(random.random(size) < STRANGERS, len(fame) + np.arange(size), regulars)
    clarity = random.beta(*CLARITY, (size, 1)).astype(np.float32) * (1 - COMMON)
    vectors = directions(len(fame) + size)[people] * np.sqrt(clarity)
    vectors += directions(size) * np.sqrt(1 - COMMON - clarity) + directions(1) * COMMON**0.5
    pairs = np.arange(size - size % 2).reshape(-1, 2)
    together = pairs[people[pairs[:, 0]] != people[pairs[:, 1]]]
    return Problem(unit(vectors), together, THRESHOLD, crops=lambda: np.empty(0)), people


def timed(title: str, problem: Problem) -> Array:
    wall, cpu = time.perf_counter(), time.process_time()
    labels = c1c(problem)
    print(f"{title}\t{time.perf_counter() - wall:.1f} s\t{time.process_time() - cpu:.1f} s of CPU")
    return labels


def main(size: int) -> None:
    problem, people = synthetic_tracks(size)
    labels = timed(f"cluster {size:,} tracks", problem)
    fresh = np.arange(size) >= size - CLIP
    timed(f"add {CLIP} tracks", replace(problem, groups=np.where(fresh, -1 - np.arange(size), labels), fresh=fresh))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory\t{peak / 1e9:.2f} GB")

    scores = score_clusters(people.astype(str).tolist(), labels.tolist(), [1.0] * size)
    strangers = np.bincount(people)[people] == 1
    print(f"clusters\t{scores.clusters:,} for {len(np.unique(people)):,} people")
    print(f"WCP\t{scores.wcp:.4f}\npairwise F1\t{scores.pairwise_f1:.4f}")
    print(f"strangers left alone\t{np.mean(np.bincount(labels)[labels[strangers]] == 1):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", type=int, nargs="?", default=200_000)
    main(parser.parse_args().tracks)
