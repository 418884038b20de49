"""The fixed projection whose 128 signs stand for a SIFT vector, so that storing one needs no vocabulary.

`benchmarks/fit_projection.py` learns it from made-up pictures. Stored codes depend on it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array

BITS = 128
FILE = Path(__file__).with_suffix(".npy")
"""(129, BITS) float16: the matrix, and then the offset."""


def projected(vectors: Array) -> Array:
    """(n, BITS) float32"""
    return np.asarray(vectors @ _weights()[:-1] + _weights()[-1])


@cache
def _weights() -> Array:
    return np.asarray(np.load(FILE), np.float32)
