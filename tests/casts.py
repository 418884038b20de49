"""Made-up embeddings and face crops, for the tests of clustering and frame selection."""

import cv2
import numpy as np
import pytest

from shotseek.common.arrays import unit
from shotseek.indexer.clustering.problem import Problem


def embeddings(people, clarity=0.6, seed=0):
    """A vector for each person's number in `people`. Two of one person have a cosine near `clarity`."""
    people, random = np.asarray(people, int), np.random.default_rng(seed)
    faces, noise = (unit(random.normal(size=(count, 128))) for count in (people.max(initial=0) + 1, len(people)))
    return unit(faces[people] * clarity**0.5 + noise * (1 - clarity) ** 0.5)


def at_angles(*degrees):
    return unit(np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]))


def problem_of(vectors, together=(), threshold=0.363, crops=lambda: pytest.fail("the crops were loaded"), **more):
    return Problem(vectors, np.array(together, int).reshape(-1, 2), threshold, crops, **more)


def texture(seed):
    """A (112, 112, 3) crop of smooth grey blobs."""
    blobs = cv2.resize(np.random.default_rng(seed).random((14, 14)), (112, 112), interpolation=cv2.INTER_CUBIC)
    return np.dstack([(blobs.clip(0, 1) * 250).astype(np.uint8)] * 3)
