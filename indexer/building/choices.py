"""From what the user asks for, what the index has and which models can be had, to the settings of this run."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.features.faces.detectors import BUILT_IN, load_detector
from shotseek.features.faces.embedding import own_model
from shotseek.features.faces.selection.table import load_selector
from shotseek.features.models.catalogue import DINOV2, MODELS, SFACE, YUNET, file_hash, find_model
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.settings import PROFILES, Settings
from shotseek.indexer.storage.store import Store

RESOLUTIONS = range(160, 2049)


@dataclass(frozen=True)
class Choices:
    """None keeps what the index has, or for a new index, the default."""

    profile: str | None = None
    resolution: int | None = None
    detector: str | None = None
    face_model: Path | None = None
    selector: str | None = None
    faces_per_track: int | None = None

    def check(self, models: Path | None) -> None:
        if self.profile not in (None, *PROFILES):
            raise ShotseekError(f"there is no profile {self.profile!r}: choose {', '.join(PROFILES)}")
        if self.resolution is not None and self.resolution not in RESOLUTIONS:
            raise ShotseekError(f"give a resolution from {RESOLUTIONS[0]} to {RESOLUTIONS[-1]} pixels")
        if self.faces_per_track is not None and self.faces_per_track < 1:
            raise ShotseekError("give 1 face a track or more")
        if self.selector is not None:
            load_selector(self.selector)
        if self.detector is not None:
            load_detector(self.detector, models)
        if self.face_model is not None:
            own_model(_onnx_file(self.face_model), Runtime())

    def change(self, had: Settings) -> bool:
        """Whether the user asks for anything that an index with these settings lacks."""
        return any(wish not in (None, getattr(had, name)) for name, wish in vars(self).items())


def choose_settings(choices: Choices, had: Settings | None, store: Store, models: Path | None) -> tuple[Settings, str]:
    """The settings, and a notice if they do without a model. A model that the index uses is never given up."""
    if had is None:
        wanted = PROFILES[choices.profile or "default"]
    else:
        wanted = had if choices.profile in (None, had.profile) else _in_profile(had, PROFILES[str(choices.profile)])
    if YUNET.name in wanted.lacking.split():
        wanted = replace(wanted, detector=YUNET.name)
    if SFACE.name in wanted.lacking.split():
        wanted = replace(wanted, face_model=SFACE.name)
    wanted = replace(
        wanted,
        resolution=choices.resolution or wanted.resolution,
        detector=_kept_detector(choices.detector, store) or wanted.detector,
        face_model=_keep(_onnx_file(choices.face_model), store) if choices.face_model else wanted.face_model,
        dinov2=wanted.dinov2 or DINOV2.name in wanted.lacking.split(),
        selector=choices.selector or wanted.selector,
        faces_per_track=choices.faces_per_track or wanted.faces_per_track,
    )
    new_models = sorted(used_models(wanted).keys() - used_models(had).keys())
    missing = [name for name in new_models if not find_model(MODELS[name], models)]
    notice = (
        f"No model could be had for {', '.join(MODELS[name].use for name in missing)}, so the less accurate classical "
        "channels stand in. `shotseek models` says how to get them; the next `shotseek index` then adds them."
    )
    return _doing_without(wanted, missing), notice if missing else ""


def _in_profile(had: Settings, profile: Settings) -> Settings:
    """Another profile's settings, with all that the user had chosen but the models that the profile leaves out."""
    usual = _doing_without(PROFILES[had.profile], had.lacking.split())
    names = ["resolution", "selector", "faces_per_track"]
    if had.detector != YUNET.name:
        names.append("detector")
    if profile.face_model:
        names.append("face_model")
    return replace(
        profile, **{name: getattr(had, name) for name in names if getattr(had, name) != getattr(usual, name)}
    )


def _doing_without(settings: Settings, missing: list[str]) -> Settings:
    return replace(
        settings,
        detector=PROFILES["plain"].detector if YUNET.name in missing else settings.detector,
        face_model=None if SFACE.name in missing else settings.face_model,
        dinov2=settings.dinov2 and DINOV2.name not in missing,
        lacking=" ".join(missing),
    )


def used_models(settings: Settings | None) -> dict[str, str]:
    """The hash of each downloadable model that the settings use, by name."""
    names = (settings.detector, settings.face_model, settings.dinov2 and DINOV2.name) if settings else ()
    return {name: model.sha256 for name, model in MODELS.items() if name in names}


def _onnx_file(path: Path) -> Path:
    files = sorted(path.glob("[!.]*.onnx")) if path.is_dir() else [path]
    if len(files) != 1:
        raise ShotseekError(f"{path} holds {len(files)} ONNX files: give --face-model one file")
    return files[0]


def _kept_detector(detector: str | None, store: Store) -> str | None:
    return detector if detector is None or detector in BUILT_IN else _keep(Path(detector), store)


def _keep(file: Path, store: Store) -> str:
    """Copy a model of the user's into the index, whose queries will need it. Its hash is its name."""
    kept = store.own_models / f"{file_hash(file)}{file.suffix}"
    if not kept.exists() or file_hash(kept) != kept.stem:
        with replacing(kept) as draft:
            shutil.copyfile(file, draft)
    return kept.name
