"""What the parts store. Compression is by fixed codes only, so that a part never depends on the collection."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.features.classical.colour import colour_moments, rgb_histogram
from shotseek.features.classical.keypoints import harris_hessian_points
from shotseek.features.classical.lbp import grid_lbp
from shotseek.features.codes import fixed_rotation, sign_bits
from shotseek.features.dinov2 import DIMENSIONS
from shotseek.features.faces.descriptors import face_lbp, facial_points
from shotseek.features.faces.face import CROP_SIDE
from shotseek.features.faces.figure import figure
from shotseek.features.local.projection import projected
from shotseek.features.local.sift import LocalFeatures, sift, sift_at
from shotseek.indexer.channels.channel import Descriptor, Subject, Unit
from shotseek.indexer.storage.parts import Table, blob
from shotseek.indexer.toolkit import Toolkit

VIEW_FEATURES, CHANGE_FEATURES = 1200, 700  # at most, of a view and of any other keyframe: they are half of an index
MOST_PATCHES, FEWEST_PATCHES = 252, 36
SCENE_PATCHES, THING_PATCHES = 180, 100  # for an example: about as many as its target covers in a keyframe
EXAMPLE_MARGIN = 0.1
PIXELS_A_PATCH = 100  # a small picture is enlarged no further than this
PLACE_STEPS, SIZE_STEPS, ANGLE_STEPS = 1024, 6, 64  # along the longer side, in an octave, in a turn
PATCH_STEP = 0.996  # deviations between the 4 levels of a patch's value: the best spacing for a normal spread

_SHIFTS = np.array([6, 4, 2, 0], np.uint8)
_LEVELS = (np.arange(256)[:, None] >> _SHIFTS & 3).astype(np.float32) - 1.5  # the four values in each byte


def _frame_statistics(picture: Picture, mask: Array | None = None) -> Table:
    measures = {"colour": colour_moments, "lbp": grid_lbp, "rgb": rgb_histogram}
    return {name: measure(picture, mask)[None].astype(np.float16) for name, measure in measures.items()}


def _face_texture(subject: Subject, toolkit: Toolkit) -> Table:
    vectors = {"points": facial_points(subject.picture), "lbp": face_lbp(subject.picture)}
    if toolkit.settings.dinov2 and not toolkit.settings.face_model:
        picture, face = subject.setting or (subject.picture, Box(0, 0, CROP_SIDE, CROP_SIDE))
        vectors["figure"] = figure(toolkit.dinov2, picture, face)
    table: Table = {}
    for name, vector in vectors.items():
        step = max(np.abs(vector).max(), 1e-9) / 127
        table |= {name: np.rint(vector / step).astype(np.int8)[None], f"{name}_step": np.array([step], np.float32)}
    return table


def vectors_in(rows: Table, column: str) -> Array:
    """(n, d) float32, from either of the codes that vectors are stored in."""
    values = rows[column].astype(np.float32)
    return values * rows[f"{column}_step"][:, None] if f"{column}_step" in rows else values


def _embedding(subject: Subject, toolkit: Toolkit) -> Table:
    return {"vector": toolkit.embedder.embed(subject.picture)[None].astype(np.float16)}


def _example_embedding(subject: Subject, toolkit: Toolkit) -> Table:
    """The face and its mirror image: worth the second pass for the one face that a whole search rests on."""
    return {"vector": np.mean([[toolkit.embedder.embed(subject.picture[:, ::way])] for way in (1, -1)], axis=0)}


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


def _appearance(subject: Subject, toolkit: Toolkit) -> Table:
    count = int(np.clip(subject.picture[..., 0].size / PIXELS_A_PATCH, FEWEST_PATCHES, MOST_PATCHES))
    appearance = toolkit.dinov2.describe(subject.picture, count)
    # Rotated, every value has the same spread, and two bits serve each alike.
    patches = appearance.patches.reshape(-1, DIMENSIONS) @ fixed_rotation(DIMENSIONS)
    mean = patches.mean(0)
    spread = patches - mean
    step = max(spread.std(), 1e-6) * PATCH_STEP
    levels = np.floor(spread / step + 2).clip(0, 3).astype(np.uint8)
    return {
        "whole": appearance.whole[None].astype(np.float16),
        "grid": np.array([appearance.patches.shape[:2]], np.uint8),
        "mean": mean[None].astype(np.float16),
        "step": np.array([step], np.float32),
        "patches": blob((levels.reshape(-1, 4) << _SHIFTS).sum(1, dtype=np.uint8).tobytes()),
    }


def _example_appearance(subject: Subject, toolkit: Toolkit) -> Table:
    picture, mask = subject.around_target(EXAMPLE_MARGIN)
    appearance = toolkit.dinov2.describe(picture, SCENE_PATCHES if subject.scene else THING_PATCHES)
    covered = cv2.resize(mask.astype(np.float32), appearance.patches.shape[1::-1], interpolation=cv2.INTER_AREA)
    patches = appearance.patches[covered >= min(0.5, covered.max())]
    return {"whole": appearance.whole[None], "patches": patches @ fixed_rotation(DIMENSIONS)}


def patches_in(rows: Table, row: int) -> Array:
    """(rows × columns, 384): one view's patch vectors, rotated."""
    levels = _LEVELS.take(rows["patches"][row], axis=0).reshape(-1, DIMENSIONS)
    return np.asarray(levels * rows["step"][row] + rows["mean"][row], np.float32)


def patch_places(grid: Array) -> Array:
    """(rows × columns, 2): each patch's centre, in shares of the picture's width and height."""
    rows, columns = grid.tolist()
    places: Array = (np.column_stack(np.divmod(np.arange(rows * columns), columns)[::-1]) + 0.5) / [columns, rows]
    return places


FRAME = Descriptor(
    "frame",
    Unit.KEYFRAME,
    lambda keyframe, _: _frame_statistics(keyframe.picture),
    lambda example, _: _frame_statistics(example.picture, example.mask),
)
SIFT = Descriptor("sift", Unit.KEYFRAME, _sift)
SPARSE_SIFT = Descriptor("sift", Unit.VIEW, _sift)
HARRIS_HESSIAN = Descriptor("harris-hessian", Unit.KEYFRAME, _harris_hessian)
APPEARANCE = Descriptor("appearance", Unit.VIEW, _appearance, _example_appearance)
FACE_TEXTURE = Descriptor("face-texture", Unit.FACE, _face_texture)
EMBEDDING = Descriptor("embedding", Unit.FACE, _embedding, _example_embedding)
