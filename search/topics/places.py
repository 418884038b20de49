"""The examples of a location or an action that a topic only names: a folder of pictures with masks, or of clips."""

import re
from collections.abc import Iterator
from pathlib import Path

from shotseek.common.files import is_hidden
from shotseek.indexer.media.suffixes import STILL_SUFFIXES, VIDEO_SUFFIXES
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.topic import Example

_STEM_AND_ROLE = re.compile(r"(.*?)(?:[._ -](src|mask))?", re.DOTALL | re.IGNORECASE)
"""Splits `a.mask` into the stem that a picture and its mask share, and the role: "src", "mask" or None."""


def place_examples(name: str, finder: Finder, places: Path | None) -> tuple[Example, ...]:
    """The pictures in the folder `name`."""
    found = next(filter(None, map(pictures_in, _folders(name, finder, places, "locations"))), [])
    return tuple(example for _, example in found)


def action_examples(name: str, finder: Finder, places: Path | None) -> tuple[Example, ...]:
    """The videos in the folder `name`, each of which is one clip."""
    return next(filter(None, map(_clips_in, _folders(name, finder, places, "actions"))), ())


def _folders(name: str, finder: Finder, places: Path | None, usual_parent: str) -> Iterator[Path]:
    """The folder `name` in `places` if given, and otherwise in the `finder`'s folder and in its `usual_parent`."""
    parents = [places.absolute()] if places else [finder.folder, finder.below(finder.folder, usual_parent)]
    for parent in filter(None, parents) if name != ".." else ():
        folder = finder.below(parent, name)
        if folder and folder.is_dir():
            yield folder


def _clips_in(folder: Path) -> tuple[Example, ...]:
    files = sorted(folder.iterdir())
    return tuple(Example(file) for file in files if file.suffix.lower() in VIDEO_SUFFIXES and not is_hidden(file))


def pictures_in(folder: Path) -> list[tuple[str, Example]]:
    """Each with its stem. The mask of `a.jpg` or `a.src.bmp`, whose stem is `a`, is `a.mask.png` or the like."""
    pictures = []
    masks = {}
    for file in sorted(folder.iterdir()):
        match = _STEM_AND_ROLE.fullmatch(file.stem)
        if not match or file.suffix.lower() not in STILL_SUFFIXES or is_hidden(file):
            continue
        stem, role = match.groups()
        if role and role.lower() == "mask":
            masks[stem.casefold()] = file
        else:
            pictures.append((stem, file))
    return [(stem, Example(file, mask=masks.get(stem.casefold()))) for stem, file in pictures]
