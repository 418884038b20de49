"""The learned models: where each comes from, and how to get a verified copy."""

import hashlib
import logging
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify

HUB_TIMEOUT = 4.0
"""Seconds to wait for the hub. It is short, so that a machine with no network soon falls back on classical channels."""


@dataclass(frozen=True)
class Model:
    """One file of weights in a repository of the Hugging Face hub."""

    name: str
    use: str
    """What the model is for, as a message puts it."""
    repository: str
    file: str
    sha256: str
    licence: str
    revision: str | None = None
    """The repository's commit that holds this file. Without one, the newest is fetched and must have the same hash."""
    megabytes: int = 0
    """Its size, which is stated before a download. 0 is for a file too small to mention."""
    subfolder: str = ""
    """Where it lies within the user's folder of models. Many repositories give their files the same name."""

    @property
    def advice(self) -> str:
        """How to get the model by hand, as the end of an error message."""
        place = f"{self.repository}/tree/{self.revision}" if self.revision else self.repository
        target = f"{self.subfolder}/ within a folder" if self.subfolder else "a folder"
        return (
            f"download {self.file} from huggingface.co/{place} into {target}, "
            "and name that folder with --models or SHOTSEEK_MODELS"
        )

    def companion(self, role: str, file: str, sha256: str) -> "Model":
        """A small file of the same repository that goes with these weights."""
        return replace(self, name=f"{self.name}-{role}", file=file, sha256=sha256, megabytes=0)


YUNET = Model(
    "yunet",
    "face detection",
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
)
SFACE = Model(
    "sface",
    "face identity",
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
)
DINOV2 = Model(
    "dinov2",
    "objects and places",
    "facebook/dinov2-small",
    "model.safetensors",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    "Apache-2.0",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    megabytes=88,
)
MODELS = {model.name: model for model in (YUNET, SFACE, DINOV2)}
"""Those of the default extractors. An index can do without each of them."""


def file_hash(path: Path) -> str:
    """The file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_model(model: Model, folder: Path | None, *, download: bool = True) -> Path | None:
    """The model's verified file from `folder`, the hub's local cache or the hub, in that order.

    Returns None if it cannot be had. Without `download`, the network is not used.
    """
    if folder is not None and not folder.is_dir():
        raise ShotseekError(f"{folder} is not a folder: correct --models or SHOTSEEK_MODELS")
    if folder is None or not (path := folder / model.subfolder / model.file).exists():
        return _from_hub(model, download)
    if file_hash(path) != model.sha256:
        raise ShotseekError(f"{path} is damaged or is another model: delete it, or {model.advice}")
    return path


def require_model(model: Model, folder: Path | None) -> Path:
    """As `find_model`, but a missing model is an error that says how to get it."""
    path = find_model(model, folder)
    if path is None:
        raise ShotseekError(f"the {model.use} model is missing: {model.advice}")
    return path


def _from_hub(model: Model, download: bool) -> Path | None:
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    cached = _cached_copies(model)
    for copy in cached:
        if file_hash(copy) == model.sha256:
            return copy
    if not download or not _hub_answers():
        return None
    if model.megabytes:
        notify(f"Downloading the {model.use} model ({model.megabytes:,} MB) from huggingface.co/{model.repository}.")
    try:
        # A wrong copy in the cache is damaged or outdated, and the hub client would hand it out again.
        fetched = hub.hf_hub_download(
            model.repository, model.file, revision=model.revision, force_download=bool(cached)
        )
    except Exception:  # a refusal is an OSError, but a dropped connection is the HTTP library's own error
        return None
    if file_hash(Path(fetched)) != model.sha256:
        raise ShotseekError(
            f"huggingface.co/{model.repository} now serves another {model.file}, not the one that this version "
            f"of Shotseek expects: upgrade Shotseek, or take the file with SHA-256 {model.sha256} from that "
            "repository's history, and name its folder with --models or SHOTSEEK_MODELS"
        )
    return Path(fetched)


def _cached_copies(model: Model) -> list[Path]:
    """The file in every revision that the hub's cache holds. Another program may have fetched a newer one."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, f"models--{model.repository.replace('/', '--')}")
    return [copy for copy in repository.glob(f"snapshots/*/{model.file}") if copy.is_file()]


@cache
def _hub_answers() -> bool:
    """Whether the hub answers one quick request. A download would retry for half a minute before it gave up."""
    import huggingface_hub as hub

    try:
        address = hub.hf_hub_url(DINOV2.repository, DINOV2.file, revision=DINOV2.revision)
        hub.get_session().head(address, timeout=HUB_TIMEOUT)
    except Exception:  # which HTTP library raises, and what, depends on the hub client's version
        return False
    return True
