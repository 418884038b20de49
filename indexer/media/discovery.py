"""Finding the videos and stills under some paths, and counting what is left out."""

# ruff: noqa: PTH112, PTH113 - unlike pathlib, os.path does not raise on a link to somewhere forbidden

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import is_hidden
from shotseek.common.outputs import opening_of
from shotseek.features.pictures import is_animation, is_picture
from shotseek.indexer.media.suffixes import (
    MEDIA_SUFFIXES,
    STILL_SUFFIXES,
    SUBTITLE_SUFFIXES,
    UNREAD_SUFFIXES,
    VIDEO_SUFFIXES,
)
from shotseek.indexer.storage.manifest_file import MANIFEST

SYSTEM_FOLDERS = {
    *("@eadir", "#recycle", "#snapshot", "#synorecycle", "@sharesnap", "@tmp"),  # Synology, and ASUSTOR's bin
    *("@recycle", "@recently-snapshot", "@__thumb", "@transcode", "network recycle bin"),  # QNAP
    "~snapshot",  # NetApp
    *("$recycle.bin", "system volume information"),  # Windows
    *("__macosx", "network trash folder", "temporary items", "thevolumesettingsfolder"),  # macOS and its shares
    "lost+found",
}
"""In lower case. The thumbnail and recycle folders of other systems begin with a dot."""
SYSTEM_FOLDERS_AS_SPELLED = {"trashbox", "THMBNL", "Recycle Bin"}
"""Buffalo's bin, the thumbnails on Sony's cards, and Netgear's bin. Spelled otherwise, these are a user's."""
OLD_WINDOWS_BINS = {"recycler", "recycled"}
"""These are ordinary words too, so what they hold decides."""

SYSTEM_FOLDER = "thumbnail or recycle folder"
HIDDEN = "hidden file"
BROKEN_LINK = "broken link"


@dataclass
class Discovery:
    files: list[Path] = field(default_factory=list)
    subtitles: list[Path] = field(default_factory=list)
    """Those in the folders that were searched, whether or not they belong to a video."""
    left_out: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each folder, the count of each kind that looks like media and is not read. Most kinds are suffixes."""
    folders: list[Path] = field(default_factory=list)
    """The folders that were named."""


def find_media(paths: Sequence[Path], exclude: Path) -> Discovery:
    """The files named, and the videos and stills under the folders named, but none in `exclude` or another index."""
    discovery = Discovery()
    entered = {Path(os.path.realpath(exclude))}
    by_real_path: dict[Path, Path] = {}
    for path in sorted(map(_absolute, paths)):
        try:
            if path.is_dir():
                discovery.folders.append(path)
                files = list(_walk(path, entered, discovery))
            elif path.is_file():
                files = [path]
            else:
                problem = "is not an ordinary file" if path.exists() else "does not exist"
                raise ShotseekError(f"{path} {problem}. Give a video, a picture or a folder of them.")
            for file in files:
                by_real_path.setdefault(file.resolve(), file)
        except OSError as error:
            raise ShotseekError(
                f"{error.filename} cannot be read ({error.strerror}). Check its permissions."
            ) from error
    discovery.files = sorted(by_real_path.values())
    return discovery


def is_still(path: Path) -> bool:
    """Judge by the extension, or by the content where the extension says nothing. An animation is a video."""
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        return False
    if is_picture(path):
        return not is_animation(path)
    return suffix in STILL_SUFFIXES and not _is_unfinished_animation(path)


def _is_unfinished_animation(path: Path) -> bool:
    """Pillow cannot open a WebP that is cut short, but a flag in its header still says that it is animated."""
    with suppress(OSError):
        header = opening_of(path, 21) if path.is_file() else b""
        return header[8:16] == b"WEBPVP8X" and bool(header[-1] & 0x02)
    return False


def _absolute(path: Path) -> Path:
    """Resolve the folders, but keep the name under which the user knows a linked file."""
    return Path(os.path.realpath(path)) if os.path.isdir(path) else Path(os.path.realpath(path.parent), path.name)


def _walk(top: Path, entered: set[Path], discovery: Discovery) -> Iterator[Path]:
    """Follow links, but enter no folder twice. What is there in its own right comes before a link to it."""
    pending: list[Path] = [top]
    links: list[Path] = []
    while pending or links:
        path = pending.pop() if pending else links.pop()
        if not os.path.isdir(path):
            if _is_media(path, discovery):
                yield path
        elif path != top and _is_system_folder(path):
            discovery.left_out[str(path.parent)][SYSTEM_FOLDER] += 1
        elif (path == top or not is_hidden(path)) and path.resolve() not in entered:
            entered.add(path.resolve())
            if not os.access(path, os.R_OK | os.X_OK):
                yield path  # reading it fails with the reason, so the user learns what was left out
            elif not (path / MANIFEST).is_file():
                for child in sorted(path.iterdir(), reverse=True):
                    (links if child.is_symlink() else pending).append(child)


def _is_media(path: Path, discovery: Discovery) -> bool:
    """Whether a file in a folder is to be indexed. One that only looks as if it should be is noted."""
    suffix = path.suffix.lower()
    if path.name.startswith("._"):  # macOS's notes on another file
        return False
    if suffix in SUBTITLE_SUFFIXES and not is_hidden(path):
        discovery.subtitles.append(path)
    elif suffix in UNREAD_SUFFIXES:
        discovery.left_out[str(path.parent)][suffix] += 1
    elif suffix in MEDIA_SUFFIXES:
        if os.path.isfile(path) and not is_hidden(path):
            return True
        if is_hidden(path) or not os.path.exists(path):  # noqa: PTH110
            discovery.left_out[str(path.parent)][HIDDEN if is_hidden(path) else BROKEN_LINK] += 1
    return False


def _is_system_folder(folder: Path) -> bool:
    name = folder.name.casefold()
    if name in OLD_WINDOWS_BINS:
        return any(child.name == "INFO2" or child.name.startswith("S-1-5-") for child in folder.glob("*"))
    return name in SYSTEM_FOLDERS or folder.name in SYSTEM_FOLDERS_AS_SPELLED
