"""The fixed projection whose 128 signs stand for a SIFT vector, so that storing one needs no vocabulary.

`benchmarks/fit_projection.py` learns it from synthetic pictures. Changing it invalidates the stored codes.
"""

from functools import cache
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array

BITS = 128
"""The length of a SIFT vector's binary code."""
FILE = Path(__file__).with_suffix(".npy")
"""(129, BITS) float16: the matrix, and then the offset."""


def projected(vectors: Array) -> Array:
    """(n, BITS) float32: the projections of (n, 128) RootSIFT vectors. Their signs are the code."""
    weights = _weights()
    return np.asarray(vectors @ weights[:-1] + weights[-1])


@cache
def _weights() -> Array:
    return np.asarray(np.load(FILE), np.float32)
