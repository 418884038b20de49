"""The `faces` extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from shotseek.features.models.catalogue import DINOV2, MODELS, Model
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.codes import vectors_in
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import AlignedFace
from shotseek.indexer.extractors.appearance.descriptors import load_dinov2
from shotseek.indexer.extractors.faces import descriptors
from shotseek.indexer.extractors.faces.channels import ClassicalIdentity, FaceDistance, Identity, LearnedIdentity
from shotseek.indexer.extractors.faces.describing import (
    Description,
    add_track,
    choose_faces,
    describe_track,
    mend_by_identity,
)
from shotseek.indexer.extractors.faces.descriptors import EMBEDDING, TEXTURE
from shotseek.indexer.extractors.faces.tracking import track_faces
from shotseek.indexer.people.tracks import CLASSICAL_IDENTITY, EXTRACTOR, LEARNED_IDENTITY, face_tracks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.parts import Part
from shotseek.indexer.structure.takes import Take


@dataclass(frozen=True)
class FaceExtractor(SegmentExtractor):
    """Its first four fields are the index's settings of the same names."""

    detector: str = "yunet"
    face_model: str | None = "sface"
    selector: str = "quality"
    faces_per_track: int | None = None
    figure: bool = False
    """Whether DINOv2 describes each face's head and bust, for want of a face model."""
    name = EXTRACTOR
    vector_kinds = ("embedding", "points", "lbp")

    @classmethod
    def configure(cls, settings: Settings) -> Self:
        figure = settings.dinov2 and not settings.face_model
        return cls(settings.detector, settings.face_model, settings.selector, settings.faces_per_track, figure)

    def models(self) -> Sequence[Model]:
        """The index keeps a user's own model under its hash, so that one is known by the settings."""
        names = [self.detector, self.face_model, DINOV2.name if self.figure else None]
        return [MODELS[name] for name in names if name in MODELS]

    def load(self, models: LoadedModels) -> None:
        models.get(descriptors.load_face_detector, self.detector)
        if self.face_model:
            models.get(descriptors.load_embedder, self.face_model)
        if self.figure:
            models.get(load_dinov2)

    def add_take(self, part: Part, take: Take, models: LoadedModels) -> None:
        def describe(face: AlignedFace) -> Description:
            texture = descriptors.describe_texture(face, models, self.figure)
            if not self.face_model:
                return Description({TEXTURE: texture}, clarity=1)
            embedding, clarity = descriptors.embed(face, models, self.face_model)
            return Description({TEXTURE: texture, EMBEDDING: embedding}, clarity)

        tracks = []
        for track in track_faces(take.samples, models.get(descriptors.load_face_detector, self.detector)):
            if chosen := choose_faces(track, take, self.selector, self.faces_per_track):
                tracks.append(describe_track(track, chosen, take, describe))
        if self.face_model:
            tracks = mend_by_identity(tracks, take)
        seen_as_faces = [track for track in tracks if any(face.quality for face in track.faces)]
        for described in sorted(seen_as_faces, key=lambda each: min(each.boxes.items())):
            add_track(part, described, take)

    @property
    def identity(self) -> Identity:
        """The channel that says who a face is, for searching and for clustering."""
        if self.face_model:
            return LearnedIdentity(
                name=LEARNED_IDENTITY,
                extractor=self.name,
                table=EMBEDDING,
                threshold=0.363,
                confident_from=0.48,
                face_model=self.face_model,
            )
        return ClassicalIdentity(
            name=CLASSICAL_IDENTITY,
            extractor=self.name,
            table=TEXTURE,
            threshold=0.5,
            confident_from=0.75,
            figure=self.figure,
        )

    def channels(self) -> Sequence[Channel[Any]]:
        return [
            self.identity,
            FaceDistance(name="facial-points", extractor=self.name, column="points"),
            FaceDistance(name="face-lbp", extractor=self.name, column="lbp"),
        ]

    def vectors(self, index: Snapshot, kind: str) -> Iterator[VectorBlock]:
        table, column = (EMBEDDING, "vector") if kind == "embedding" else (TEXTURE, kind)
        for rows in descriptors.face_rows(index.stored(self.name), table):
            yield VectorBlock(vectors_in(rows, column), face_tracks(index).units, rows["owner"])
