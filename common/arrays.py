"""Array types, and the few operations on them that all layers need."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Picture: TypeAlias = NDArray[Any]
"""(height, width, 3) uint8 in BGR order, upright, with square pixels."""


def unit(vectors: Array) -> Array:
    """Scale each vector along the last axis to length 1, as float32. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.float32)
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return scaled
