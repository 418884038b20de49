"""Building blocks for binary codes of descriptors. They are fixed, so a code never depends on the collection."""

import hashlib
from functools import cache

import numpy as np

from shotseek.common.arrays import Array


def sign_bits(values: Array) -> Array:
    """(n, d / 8) uint8: one bit for each of the (n, d) values, set where the value is positive."""
    return np.packbits(values > 0, axis=1)


@cache
def fixed_rotation(size: int) -> Array:
    """A (size, size) float32 random orthonormal matrix that is the same on every machine.

    It is drawn from the SHAKE hash function, because NumPy may change its random streams between versions.
    """
    noise = np.frombuffer(hashlib.shake_128(b"shotseek").digest(size * size), np.uint8) - 127.5
    rotation, triangle = np.linalg.qr(noise.reshape(size, size))
    # A QR decomposition is unique only up to the signs of its columns, so they are fixed here.
    return np.asarray(rotation * np.sign(triangle.diagonal()), np.float32)
