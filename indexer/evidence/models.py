"""The models that a process has in memory. Each is loaded when it is first used."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from shotseek.features.models.catalogue import Model, require_model
from shotseek.features.models.runtime import Runtime

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class LoadedModels:
    own_folder: Path
    """Where the index keeps the user's own model files."""
    folder: Path | None
    """Where the user has told us to look for the others first."""
    runtime: Runtime
    _loaded: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def file(self, model: Model) -> Path:
        """A verified copy of the model, fetched if need be."""
        return require_model(model, self.folder)

    def get(self, load: Callable[..., Loaded], *arguments: Hashable) -> Loaded:
        """What `load(self, *arguments)` gives. It is called only once, so extractors can share a model."""
        if (load, arguments) not in self._loaded:
            self._loaded[load, arguments] = load(self, *arguments)
        loaded: Loaded = self._loaded[load, arguments]
        return loaded
