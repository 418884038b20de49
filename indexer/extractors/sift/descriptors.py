"""What is stored of a local feature: its code in 128 bits, and its geometry in 32."""

import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.features.classical.keypoints import harris_hessian_points
from shotseek.features.codes import sign_bits
from shotseek.features.local.projection import projected
from shotseek.features.local.sift import LocalFeatures, sift, sift_at
from shotseek.indexer.storage.tables import Table

EXTRACTOR = "sift"
SIFT = "sift"
"""The table of features at the blobs that SIFT finds."""
HARRIS_HESSIAN = "harris-hessian"
"""The table of features at the keypoints that NII's System 1 uses."""
GEOMETRY = "frame"
"""The column with each feature's place, size and angle, under the name that released indexes have for it."""

VIEW_FEATURES = 1200
"""At most so many are kept of a view. They are half of an index's size."""
CHANGE_FEATURES = 700
"""At most so many are kept of the changed regions in any other keyframe."""
PLACE_STEPS = 1024
"""Along the picture's longer side: 10 bits each for x and y."""
SIZE_STEPS = 6
"""In an octave. A size has 6 bits."""
ANGLE_STEPS = 64
"""In a full turn: 6 bits."""


def describe(table: str, picture: Picture, mask: Array | None) -> Table:
    """The rows of one of the two tables for a picture. SIFT looks only inside the mask, if there is one."""
    if table == HARRIS_HESSIAN:
        features = sift_at(picture, *harris_hessian_points(picture))
    else:
        features = sift(picture, mask, VIEW_FEATURES if mask is None else CHANGE_FEATURES)
    return local_rows(features, max(picture.shape))


def local_rows(features: LocalFeatures, longer_side: int) -> Table:
    place = features.place * PLACE_STEPS / longer_side
    shape = features.shape * PLACE_STEPS / longer_side
    fields = [
        place.real.clip(0, PLACE_STEPS - 1),
        place.imag.clip(0, PLACE_STEPS - 1),
        np.rint(np.log2(abs(shape)) * SIZE_STEPS + SIZE_STEPS).clip(0, 63),
        np.rint(np.angle(shape) * ANGLE_STEPS / (2 * np.pi)) % ANGLE_STEPS,
    ]
    shifted = np.array(fields).astype(np.uint32).T << np.array([22, 12, 6, 0], np.uint32)
    return {"code": sign_bits(projected(features.vectors)), GEOMETRY: shifted.sum(1, dtype=np.uint32)}


def unpack_geometry(packed: Array) -> tuple[Array, Array]:
    """As complex numbers, in shares of the longer side: each feature's place, and its size and angle."""
    x = (packed >> 22 & 1023) + 0.5
    y = (packed >> 12 & 1023) + 0.5
    log_size = (packed >> 6 & 63) * np.log(2) / SIZE_STEPS
    turn = 2j * np.pi / ANGLE_STEPS * (packed & 63)
    return (x + 1j * y) / PLACE_STEPS, np.exp(log_size + turn) / (2 * PLACE_STEPS)
