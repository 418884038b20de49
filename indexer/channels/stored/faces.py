"""The descriptors of an aligned face: the classical ones, and a model's embedding."""

import numpy as np

from shotseek.common.boxes import Box
from shotseek.features.faces.descriptors import face_lbp, facial_points
from shotseek.features.faces.face import CROP_SIDE
from shotseek.features.faces.figure import figure
from shotseek.indexer.channels.channel import Descriptor, Subject, Unit
from shotseek.indexer.channels.stored.vectors import as_bytes
from shotseek.indexer.storage.parts import Table
from shotseek.indexer.toolkit import Toolkit


def _face_texture(subject: Subject, toolkit: Toolkit) -> Table:
    vectors = {"points": facial_points(subject.picture), "lbp": face_lbp(subject.picture)}
    if toolkit.settings.dinov2 and not toolkit.settings.face_model:
        picture, face = subject.setting or (subject.picture, Box(0, 0, CROP_SIDE, CROP_SIDE))
        vectors["figure"] = figure(toolkit.dinov2, picture, face)
    return {column: row for name, vector in vectors.items() for column, row in as_bytes(name, vector).items()}


def _embedding(subject: Subject, toolkit: Toolkit) -> Table:
    return {"vector": toolkit.embedder.embed(subject.picture)[None].astype(np.float16)}


def _example_embedding(subject: Subject, toolkit: Toolkit) -> Table:
    """The face and its mirror image: worth the second pass for the one face that a whole search rests on."""
    return {"vector": np.mean([[toolkit.embedder.embed(subject.picture[:, ::way])] for way in (1, -1)], axis=0)}


FACE_TEXTURE = Descriptor("face-texture", Unit.FACE, _face_texture)
EMBEDDING = Descriptor("embedding", Unit.FACE, _embedding, _example_embedding)
