"""Making and maintaining an index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from shotseek.features.models.catalogue import MODELS, Model, find_model
from shotseek.indexer import maintenance
from shotseek.indexer.building.choices import Choices
from shotseek.indexer.building.run import Request, Summary, build
from shotseek.indexer.maintenance import Checkup
from shotseek.indexer.storage.store import Store
from shotseek.paths import DEFAULT_INDEX, AnyPath, model_folder, optional_path, path_list

__all__ = ["Checkup", "ModelStatus", "Summary", "build_index", "check_index", "list_models", "remove_files"]


def build_index(
    paths: AnyPath | Iterable[AnyPath],
    index: AnyPath = DEFAULT_INDEX,
    *,
    shots: AnyPath | None = None,
    collection: AnyPath | None = None,
    profile: str | None = None,
    resolution: int | None = None,
    detector: str | None = None,
    face_model: AnyPath | None = None,
    selector: str | None = None,
    faces_per_track: int | None = None,
    models: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: Callable[[float], None] = lambda share: None,
) -> Summary:
    """Index the new and changed videos and stills under `paths`. A setting left at None stays as the index has it.

    `progress` is told the share of the work that is done. Notices go to the `shotseek` logger.
    """
    choices = Choices(profile, resolution, detector, optional_path(face_model), selector, faces_per_track)
    tables = optional_path(shots), optional_path(collection)
    request = Request(path_list(paths), *tables, choices, model_folder(models), jobs, scheduler, device)
    return build(Store(Path(index).absolute()), request, progress)


def remove_files(
    paths: AnyPath | Iterable[AnyPath], index: AnyPath = DEFAULT_INDEX, *, offline: bool = False
) -> list[Path]:
    """Take files, or all under folders, out of the index for good. The media is not touched, and need not exist.

    With `offline`, only those files go that are not there now, or whose place other footage has taken.
    """
    removed = maintenance.remove(Store(Path(index)), path_list(paths), offline_only=offline)
    return [Path(path) for path in removed]


def check_index(index: AnyPath = DEFAULT_INDEX) -> Checkup:
    """Verify the parts, and repair what is derived from them."""
    return maintenance.check(Store(Path(index)))


@dataclass(frozen=True)
class ModelStatus:
    model: Model
    path: Path | None
    """Where a verified copy is, if there is one."""


def list_models(models: AnyPath | None = None, *, download: bool = False) -> list[ModelStatus]:
    return [ModelStatus(model, find_model(model, model_folder(models), download=download)) for model in MODELS.values()]
