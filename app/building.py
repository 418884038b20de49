"""Making and maintaining an index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from shotseek.features.models.catalogue import MODELS, Model, find_model
from shotseek.indexer import maintenance
from shotseek.indexer.building.configuration import SettingsOverrides
from shotseek.indexer.building.run import Request, Summary, build
from shotseek.indexer.extractors.registry import extractor_type
from shotseek.indexer.maintenance import Checkup
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.store import Store
from shotseek.paths import DEFAULT_INDEX, AnyPath, model_folder, optional_path, path_list

__all__ = ["Checkup", "ModelStatus", "Summary", "build_index", "check_index", "list_models", "remove_files"]


def build_index(
    paths: AnyPath | Iterable[AnyPath] = (),
    index: AnyPath = DEFAULT_INDEX,
    *,
    add: str | Iterable[str] = (),
    drop: str | Iterable[str] = (),
    shots: AnyPath | None = None,
    collection: AnyPath | None = None,
    profile: str | None = None,
    resolution: int | None = None,
    detector: str | None = None,
    face_model: AnyPath | None = None,
    selector: str | None = None,
    faces_per_track: int | None = None,
    speech_model: str | None = None,
    models: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: Callable[[float], None] = lambda share: None,
) -> Summary:
    """Index the new and changed videos and stills under `paths`, and make whatever the index's other files lack.

    `add` and `drop` name extractors. `shots` is a shot table or a folder of them, and `collection` the XML that maps
    its ids to files. The settings from `profile` to `speech_model` stay as the index has them if they are None.
    `jobs` is the number of workers, and `scheduler` the address of a Dask scheduler to use instead. `progress` is told
    the share of the work that is done. Notices go to the `shotseek` logger.
    """
    overrides = SettingsOverrides(
        profile=profile,
        resolution=resolution,
        detector=detector,
        face_model=optional_path(face_model),
        selector=selector,
        faces_per_track=faces_per_track,
        speech_model=speech_model and speech_model.lower(),
        add=_names(add),
        drop=_names(drop),
    )
    request = Request(
        paths=path_list(paths),
        shots=optional_path(shots),
        collection=optional_path(collection),
        overrides=overrides,
        models=model_folder(models),
        jobs=jobs,
        scheduler=scheduler,
        device=device,
    )
    return build(Store(Path(index).absolute()), request, progress)


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    """Each string may be a list with commas, as on the command line."""
    text = given if isinstance(given, str) else " ".join(given)
    return tuple(text.replace(",", " ").lower().split())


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


def list_models(
    models: AnyPath | None = None,
    *,
    download: bool = False,
    add: str | Iterable[str] = (),
    speech_model: str | None = None,
) -> list[ModelStatus]:
    """Each default model, and those of the extractors in `add`.

    They are looked for in the folder `models` and the hub's cache, and with `download`, on the hub.
    """
    settings = Settings(speech_model=(speech_model or Settings.speech_model).lower())
    added = [model for name in _names(add) for model in extractor_type(name).configure(settings).models()]
    wanted = dict.fromkeys([*MODELS.values(), *added])
    return [ModelStatus(model, find_model(model, model_folder(models), download=download)) for model in wanted]
