"""The descriptors of an aligned face: the classical ones, and a model's embedding."""

from collections.abc import Iterator

import numpy as np

from shotseek.common.arrays import unit
from shotseek.features.faces import embedding
from shotseek.features.faces.descriptors import face_lbp, facial_points
from shotseek.features.faces.detectors import BUILT_IN, load_detector
from shotseek.features.faces.face import FaceDetector
from shotseek.features.faces.figure import figure
from shotseek.features.models.catalogue import SFACE
from shotseek.indexer.evidence.codes import as_bytes
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import AlignedFace
from shotseek.indexer.extractors.appearance.descriptors import load_dinov2
from shotseek.indexer.reading.stored import StoredRows
from shotseek.indexer.storage.tables import Table, length

TEXTURE = "face-texture"
"""The table with the columns `points`, `lbp`, and where DINOv2 stands in for a face model, `figure`."""
EMBEDDING = "embedding"
"""The table with a face model's `vector`."""
SFACE_LENGTHS = (4.5, 8.0)
"""SFace's output is shorter than the first for walls and lamps, and longer than the second for a recognisable face."""


def load_face_detector(models: LoadedModels, name: str) -> FaceDetector:
    """A built-in detector, or one whose file the index keeps."""
    return load_detector(name if name in BUILT_IN else str(models.own_folder / name), models.folder, models.runtime)


def load_embedder(models: LoadedModels, name: str) -> embedding.FaceEmbedder:
    """SFace, or a model whose file the index keeps."""
    if name == SFACE.name:
        return embedding.sface(models.file(SFACE), models.runtime)
    return embedding.own_model(models.own_folder / name, models.runtime)


def describe_texture(face: AlignedFace, models: LoadedModels, with_figure: bool) -> Table:
    row = as_bytes("points", facial_points(face.crop)) | as_bytes("lbp", face_lbp(face.crop))
    if with_figure:
        row |= as_bytes("figure", figure(models.get(load_dinov2), face.picture, face.box))
    return row


def embed(face: AlignedFace, models: LoadedModels, face_model: str) -> tuple[Table, float]:
    """The row to store, and how clearly the model has seen a face, from 0 to 1."""
    output = models.get(load_embedder, face_model).output(face.crop)
    is_length_known = face_model == SFACE.name
    clarity = np.interp(np.linalg.norm(output), SFACE_LENGTHS, (0, 1)) if is_length_known else 1
    return {"vector": unit(output)[None].astype(np.float16)}, float(clarity)


def embed_example(face: AlignedFace, models: LoadedModels, face_model: str) -> Table:
    """The mean with the mirror image: worth a second pass for the one face that a whole search rests on."""
    embedder = models.get(load_embedder, face_model)
    return {"vector": np.mean([embedder.embed(face.crop), embedder.embed(face.crop[:, ::-1])], axis=0)[None]}


def face_rows(stored: StoredRows, table: str) -> Iterator[Table]:
    """A table with a row for each face, a part at a time. `owner` and `track` are counted across the parts."""
    first_face = 0
    first_track = 0
    for _, (rows, faces) in stored.tables(table, "faces"):
        if length(rows):
            tracks = faces["owner"] + first_track
            yield rows | {"owner": rows["owner"] + first_face, "track": tracks}
            first_face += length(faces)
            first_track = int(tracks[-1]) + 1
