"""What the fixed codes of descriptors are made from. They never depend on a collection."""

import hashlib
from functools import cache

import numpy as np

from shotseek.common.arrays import Array


def sign_bits(values: Array) -> Array:
    """(n, d / 8) uint8"""
    return np.packbits(values > 0, axis=1)


@cache
def fixed_rotation(size: int) -> Array:
    """(size, size), orthonormal. Drawn from SHAKE, because NumPy may change its random streams."""
    noise = np.frombuffer(hashlib.shake_128(b"shotseek").digest(size * size), np.uint8) - 127.5
    rotation, triangle = np.linalg.qr(noise.reshape(size, size))
    return np.asarray(rotation * np.sign(triangle.diagonal()), np.float32)  # QR is unique only up to these signs
