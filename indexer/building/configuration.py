"""From what the user asks for, what the index has and which models can be had, to the extractors of a run."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.features.faces.detectors import BUILT_IN as BUILT_IN_DETECTORS
from shotseek.features.faces.detectors import load_detector
from shotseek.features.faces.embedding import own_model
from shotseek.features.faces.selection.registry import load_selector
from shotseek.features.models.catalogue import DINOV2, MODELS, SFACE, YUNET, file_hash, find_model
from shotseek.features.models.runtime import Runtime
from shotseek.features.speech.sizes import whisper_files
from shotseek.indexer.evidence.extractor import Extractor, FileExtractor
from shotseek.indexer.extractors.appearance.extractor import AppearanceExtractor
from shotseek.indexer.extractors.registry import BUILT_IN, USUAL, channels_of, extractor_type, restored_extractors
from shotseek.indexer.settings import PROFILES, Settings
from shotseek.indexer.storage.manifest import ExtractorSpec, Manifest
from shotseek.indexer.storage.store import Store

RESOLUTIONS = range(160, 2049)


@dataclass(frozen=True)
class SettingsOverrides:
    """None keeps what the index has, or for a new index, the default."""

    profile: str | None = None
    resolution: int | None = None
    detector: str | None = None
    face_model: Path | None = None
    selector: str | None = None
    faces_per_track: int | None = None
    speech_model: str | None = None
    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()

    def check(self, models: Path | None) -> None:
        if self.profile not in (None, *PROFILES):
            raise ShotseekError(f"there is no profile {self.profile!r}: choose {', '.join(PROFILES)}")
        if self.resolution is not None and self.resolution not in RESOLUTIONS:
            raise ShotseekError(f"give a resolution from {RESOLUTIONS[0]} to {RESOLUTIONS[-1]} pixels")
        if self.faces_per_track is not None and self.faces_per_track < 1:
            raise ShotseekError("give 1 face a track or more")
        if self.selector is not None:
            load_selector(self.selector)
        if self.speech_model is not None:
            whisper_files(self.speech_model)
        if self.detector is not None:
            load_detector(self.detector, models)
        if self.face_model is not None:
            own_model(_onnx_file(self.face_model), Runtime())
        for name in self.add:
            extractor_type(name)
            if name in self.drop:
                raise ShotseekError(f"{name} cannot be both added and dropped: do one, and then the other")

    def differ_from(self, had: Settings) -> bool:
        """Whether the user asks for a setting of the pictures that an index with these lacks."""
        wishes = {name: wish for name, wish in vars(self).items() if name not in ("add", "drop", "speech_model")}
        return any(wish not in (None, getattr(had, name)) for name, wish in wishes.items())


@dataclass(frozen=True)
class Configuration:
    """How an index is to be when a run has ended."""

    settings: Settings
    specs: dict[str, ExtractorSpec]
    notice: str
    """Why it does without a model, if it does."""

    @property
    def runnable(self) -> dict[str, Extractor]:
        """The extractors that can make rows to these specs. A plug-in may be missing, or a held-back spec outdated."""
        restored = restored_extractors(self.specs)
        return {name: extractor for name, extractor in restored.items() if extractor.spec == self.specs[name]}

    def voids_structure(self, live: Manifest) -> bool:
        return bool(live.sources) and self.settings.structure != live.settings.structure

    def voided(self, live: Manifest) -> set[str]:
        """The extractors that stay, but whose stored rows would not compare with new ones."""
        staying = self.specs.keys() & live.extractors.keys()
        changed = {name for name in staying if self.specs[name] != live.extractors[name] or self.voids_structure(live)}
        return changed - {name for name, each in self.runnable.items() if isinstance(each, FileExtractor)}

    def holding_back(self, live: Manifest, drop: tuple[str, ...]) -> "Configuration":
        """Only the part of this change that voids nothing: its new extractors, and the user's drops."""
        kept = {name: getattr(self.settings, name) for name in ("added", "dropped", "speech_model")}
        settings = replace(live.settings, **kept)
        specs = live.extractors | {name: spec for name, spec in self.specs.items() if name not in self.voided(live)}
        return Configuration(settings, {name: spec for name, spec in specs.items() if name not in drop}, live.notice)


def configure(overrides: SettingsOverrides, live: Manifest, store: Store, models: Path | None) -> Configuration:
    """A model that the index uses is never given up. A new one that cannot be had is done without."""
    had = live.settings if live.sources or live.lost else None
    if unknown := [name for name in overrides.drop if name not in live.extractors and name not in BUILT_IN]:
        raise ShotseekError(f"the index has no extractor {unknown[0]!r}: it has {', '.join(live.extractors)}")
    wanted = _overridden(_as_wished(had, overrides.profile), overrides, store)
    in_use = live.model_hashes if had else {}
    needed = {model.name for extractor in _extractors(wanted, live).values() for model in extractor.models()}
    lacking = [
        name for name in sorted((needed & MODELS.keys()) - in_use.keys()) if not find_model(MODELS[name], models)
    ]
    settings = _doing_without(wanted, lacking)
    extractors = _extractors(settings, live)
    channels_of(extractors.values())  # which refuses a plug-in that takes another's channel name
    specs = {name: extractors[name].spec if name in extractors else live.extractors[name] for name in _names(settings)}
    notice = (
        f"No model could be had for {', '.join(MODELS[name].use for name in lacking)}, so the less accurate classical "
        "channels stand in. `shotseek models` says how to get them; the next `shotseek index` then adds them."
    )
    return Configuration(settings, specs, notice if lacking else "")


def _names(settings: Settings) -> list[str]:
    of_profile = [each.name for each in USUAL if settings.dinov2 or each is not AppearanceExtractor]
    return [name for name in dict.fromkeys([*of_profile, *settings.added]) if name not in settings.dropped]


def _extractors(settings: Settings, live: Manifest) -> dict[str, Extractor]:
    """Without the index's plug-ins that cannot be loaded now. Their data stays as it is."""
    extractors = {}
    for name in _names(settings):
        try:
            extractors[name] = extractor_type(name).configure(settings)
        except ShotseekError:
            if name not in live.extractors:
                raise
    return extractors


def _as_wished(had: Settings | None, profile: str | None) -> Settings:
    """The index's settings as they would be with every model at hand, or those of another profile."""
    if had is None:
        return PROFILES[profile or "default"]
    usual = PROFILES[had.profile]
    wished = replace(
        had,
        detector=YUNET.name if YUNET.name in had.lacking else had.detector,
        face_model=SFACE.name if SFACE.name in had.lacking else had.face_model,
        dinov2=had.dinov2 or DINOV2.name in had.lacking,
    )
    if profile in (None, had.profile):
        return wished
    # All that the user had chosen stays, but for the models that the new profile leaves out.
    new = PROFILES[str(profile)]
    names = ["resolution", "selector", "faces_per_track", "speech_model", "added", "dropped"]
    if wished.detector != YUNET.name:
        names.append("detector")
    if new.face_model:
        names.append("face_model")
    return replace(
        new, **{name: getattr(wished, name) for name in names if getattr(wished, name) != getattr(usual, name)}
    )


def _overridden(settings: Settings, overrides: SettingsOverrides, store: Store) -> Settings:
    added = [name for name in dict.fromkeys([*settings.added, *overrides.add]) if name not in overrides.drop]
    dropped = [name for name in dict.fromkeys([*settings.dropped, *overrides.drop]) if name not in overrides.add]
    return replace(
        settings,
        resolution=overrides.resolution or settings.resolution,
        detector=_kept_detector(overrides.detector, store) or settings.detector,
        face_model=_keep(_onnx_file(overrides.face_model), store) if overrides.face_model else settings.face_model,
        selector=overrides.selector or settings.selector,
        faces_per_track=overrides.faces_per_track or settings.faces_per_track,
        speech_model=overrides.speech_model or settings.speech_model,
        added=tuple(added),
        dropped=tuple(dropped),
    )


def _doing_without(settings: Settings, lacking: list[str]) -> Settings:
    if DINOV2.name in lacking and AppearanceExtractor.name in settings.added:
        raise ShotseekError(f"the extractor {AppearanceExtractor.name} needs a model: {DINOV2.advice}")
    return replace(
        settings,
        detector=PROFILES["plain"].detector if YUNET.name in lacking else settings.detector,
        face_model=None if SFACE.name in lacking else settings.face_model,
        dinov2=settings.dinov2 and DINOV2.name not in lacking,
        lacking=tuple(lacking),
    )


def _onnx_file(path: Path) -> Path:
    files = sorted(path.glob("[!.]*.onnx")) if path.is_dir() else [path]
    if len(files) != 1:
        raise ShotseekError(f"{path} holds {len(files)} ONNX files: give --face-model one file")
    return files[0]


def _kept_detector(detector: str | None, store: Store) -> str | None:
    return detector if detector is None or detector in BUILT_IN_DETECTORS else _keep(Path(detector), store)


def _keep(file: Path, store: Store) -> str:
    """Copy a model of the user's into the index, whose queries will need it. Its hash is its name."""
    kept = store.own_models / f"{file_hash(file)}{file.suffix}"
    if not kept.exists() or file_hash(kept) != kept.stem:
        with replacing(kept) as draft:
            shutil.copyfile(file, draft)
    return kept.name
