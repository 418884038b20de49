"""Local features: RootSIFT, kept as 256 sign bits of a fixed rotation, so that storing it needs no vocabulary."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture, unit

BITS = 256
CONTRAST = 0.015  # well below OpenCV's 0.04, because footage is soft and often dark
SMALLEST = 8  # pixels; a thinner picture has no scale space


@dataclass(frozen=True)
class LocalFeatures:
    codes: Array
    """(n, 32) uint8"""
    frames: Array
    """(n, 4) float32: x, y and diameter in pixels, and angle in degrees."""


def sift(picture: Picture, mask: Array | None = None, most: int = 0) -> LocalFeatures:
    """Features at DoG keypoints. OpenCV keeps the `most` strongest (0: all) before it applies the mask."""
    if min(picture.shape[:2]) < SMALLEST:
        return _coded([], None)
    extractor = cv2.SIFT.create(most, contrastThreshold=CONTRAST, enable_precise_upscale=True)
    return _coded(*extractor.detectAndCompute(picture, None if mask is None else mask.astype(np.uint8)))


def sift_at(picture: Picture, points: list[cv2.KeyPoint]) -> LocalFeatures:
    return _coded(*cv2.SIFT.create().compute(picture, points)) if points else _coded([], None)


def _coded(points: Sequence[cv2.KeyPoint], descriptors: Array | None) -> LocalFeatures:
    roots = unit(np.sqrt(np.empty((0, 128)) if descriptors is None else descriptors))
    centred = roots - roots.mean(1, keepdims=True)
    frames = np.array([(*point.pt, point.size, point.angle) for point in points], np.float32).reshape(-1, 4)
    return LocalFeatures(np.packbits(centred @ fixed_rotation(128, BITS) > 0, axis=1), frames)


@cache
def fixed_rotation(inputs: int, outputs: int) -> Array:
    """(inputs, outputs), of orthonormal blocks. Drawn from SHAKE, because NumPy may change its random streams."""
    noise = np.frombuffer(hashlib.shake_128(b"shotseek").digest(inputs * outputs), np.uint8) - 127.5
    blocks, triangles = np.linalg.qr(noise.reshape(-1, inputs, inputs))
    signs = np.sign(np.diagonal(triangles, axis1=1, axis2=2))  # QR is unique only up to these
    return np.hstack(list(blocks * signs[:, None, :])).astype(np.float32)
