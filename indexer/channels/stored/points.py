"""Local features: each as its code, and its frame in 32 bits."""

import numpy as np

from shotseek.common.arrays import Array
from shotseek.features.classical.keypoints import harris_hessian_points
from shotseek.features.codes import sign_bits
from shotseek.features.local.projection import projected
from shotseek.features.local.sift import LocalFeatures, sift, sift_at
from shotseek.indexer.channels.channel import Descriptor, Subject, Unit
from shotseek.indexer.storage.parts import Table
from shotseek.indexer.toolkit import Toolkit

VIEW_FEATURES, CHANGE_FEATURES = 1200, 700  # at most, of a view and of any other keyframe: they are half of an index
PLACE_STEPS, SIZE_STEPS, ANGLE_STEPS = 1024, 6, 64  # along the longer side, in an octave, in a turn


def local_rows(features: LocalFeatures, longer_side: int) -> Table:
    """Each feature's code, and its place, size and angle in 10 + 10 + 6 + 6 bits."""
    place, shape = (each * PLACE_STEPS / longer_side for each in (features.place, features.shape))
    fields = [
        place.real.clip(0, PLACE_STEPS - 1),
        place.imag.clip(0, PLACE_STEPS - 1),
        np.rint(np.log2(abs(shape)) * SIZE_STEPS + SIZE_STEPS).clip(0, 63),
        np.rint(np.angle(shape) * ANGLE_STEPS / (2 * np.pi)) % ANGLE_STEPS,
    ]
    packed = np.array(fields).astype(np.uint32).T << np.array([22, 12, 6, 0], np.uint32)
    return {"code": sign_bits(projected(features.vectors)), "frame": packed.sum(1, dtype=np.uint32)}


def unpack_frames(packed: Array) -> tuple[Array, Array]:
    """As complex numbers, in shares of the longer side: each feature's place, and its size and angle."""
    place = ((packed >> 22 & 1023) + 0.5 + 1j * ((packed >> 12 & 1023) + 0.5)) / PLACE_STEPS
    shape = np.exp((packed >> 6 & 63) * np.log(2) / SIZE_STEPS + 2j * np.pi / ANGLE_STEPS * (packed & 63))
    return place, shape / (2 * PLACE_STEPS)


def _sift(subject: Subject, _: Toolkit) -> Table:
    most = VIEW_FEATURES if subject.mask is None else CHANGE_FEATURES
    return local_rows(sift(subject.picture, subject.mask, most), max(subject.picture.shape))


def _harris_hessian(subject: Subject, _: Toolkit) -> Table:
    return local_rows(sift_at(subject.picture, *harris_hessian_points(subject.picture)), max(subject.picture.shape))


SIFT = Descriptor("sift", Unit.KEYFRAME, _sift)
SPARSE_SIFT = Descriptor("sift", Unit.VIEW, _sift)
HARRIS_HESSIAN = Descriptor("harris-hessian", Unit.KEYFRAME, _harris_hessian)
