"""Paths as callers of the API give them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

AnyPath: TypeAlias = str | os.PathLike[str]
DEFAULT_INDEX = Path("shotseek-index")
"""The index's folder, relative to the working directory, unless the caller names another."""
MODELS_VARIABLE = "SHOTSEEK_MODELS"
"""The environment variable that names a folder of model files."""


def optional_path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def path_list(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """One path or several, as a list."""
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def model_folder(models: AnyPath | None) -> Path | None:
    """The folder to look for model files in first: `models`, or else the one that the environment names, if any."""
    folder = models or os.environ.get(MODELS_VARIABLE)
    return Path(folder).absolute() if folder else None
