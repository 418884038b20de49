"""The detectors and models that an index's settings call for, each loaded when it is first used."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shotseek.features.dinov2 import Dinov2
from shotseek.features.faces import embedding
from shotseek.features.faces.detectors import BUILT_IN, load_detector
from shotseek.features.faces.face import FaceDetector
from shotseek.features.models.catalogue import DINOV2, SFACE, require_model
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.settings import Settings


@dataclass(frozen=True)
class Toolkit:
    settings: Settings
    own_models: Path
    """The folder in which the index keeps the user's own model files."""
    models: Path | None
    runtime: Runtime

    @cached_property
    def detector(self) -> FaceDetector:
        name = self.settings.detector
        return load_detector(name if name in BUILT_IN else str(self.own_models / name), self.models, self.runtime)

    @cached_property
    def embedder(self) -> embedding.FaceEmbedder:
        if self.settings.face_model == SFACE.name:
            return embedding.sface(require_model(SFACE, self.models), self.runtime)
        return embedding.own_model(self.own_models / str(self.settings.face_model), self.runtime)

    @cached_property
    def dinov2(self) -> Dinov2:
        return Dinov2(require_model(DINOV2, self.models), self.runtime)

    def load(self) -> None:
        """Load everything now, so that a missing model is reported once and before any work."""
        _ = self.detector, self.settings.face_model and self.embedder, self.settings.dinov2 and self.dinov2
