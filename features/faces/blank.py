"""The directions in which SFace answers when a crop holds no identity.

Blurs, hands, toys, drawings and faces in deep shadow all lie near them, and so look alike. What is left of an embedding
without them is short for such a crop and long for a clear face. So a product of two remainders, not brought back to
length 1, weighs each face by how much identity it holds, and no face has to be judged real or false.

`benchmarks/fit_blank.py` learns the directions from pictures that show nobody, so they favour nobody's looks.
"""

from functools import cache
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array

FILE = Path(__file__).with_suffix(".npy")
"""(directions, 128) float16."""


@cache
def blank_directions() -> Array:
    return np.asarray(np.load(FILE), np.float32)


def without(vectors: Array, directions: Array) -> Array:
    """The (..., d) vectors less their part in the span of the (k, d) directions."""
    basis = np.linalg.qr(directions.T)[0]
    return np.asarray(vectors - (vectors @ basis) @ basis.T)
