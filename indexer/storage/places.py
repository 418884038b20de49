"""Which indexed files a path means. Either side may lead through links, and neither need exist any more."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from shotseek.common.errors import ShotseekError


def paths_under(paths: Iterable[str], place: Path) -> set[str]:
    """Those of the indexed `paths` that are the file `place`, or lie in that folder. None is an error."""
    spellings = _spellings(place)
    folders = tuple(spelling.rstrip(os.sep) + os.sep for spelling in spellings)
    # Each folder is looked at once, since it may hold thousands of the files and lie on a slow drive.
    real_folder = cache(os.path.realpath)
    links_in = cache(_links_in)

    def is_meant(path: str) -> bool:
        return path in spellings or path.startswith(folders)

    def leads_there(path: str) -> bool:
        folder, name = os.path.split(path)
        if is_meant(f"{real_folder(folder).rstrip(os.sep)}{os.sep}{name}"):
            return True
        return name in links_in(folder) and is_meant(os.path.realpath(path))

    if found := {path for path in paths if is_meant(path) or leads_there(path)}:
        return found
    raise ShotseekError(f"nothing in the index is from {place}: `shotseek shots` shows what is")


def _spellings(place: Path) -> set[str]:
    """The path with its first part resolved, its first two, and so on. An index keeps the links inside folders."""
    parts = place.absolute().parts
    return {
        str(Path(os.path.realpath(Path(*parts[:count])), *parts[count:]))
        for count in range(1, len(parts) + 1)
        if ".." not in parts[count:]
    }


def _links_in(folder: str) -> set[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return {entry.name for entry in entries if entry.is_symlink()}
    return set()
