"""The examples of a location that a topic only names: a folder of pictures, some with masks."""

import re
from pathlib import Path

from shotseek.indexer.media.suffixes import STILL_SUFFIXES
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.topic import Example

_STEM_AND_ROLE = re.compile(r"(.*?)(?:[._ -](src|mask))?", re.DOTALL)
"""Splits `a.mask` into the stem that a picture and its mask share, and the role: "src", "mask" or None."""


def place_examples(name: str, finder: Finder, places: Path | None) -> tuple[Example, ...]:
    """The pictures in the folder `name`. The mask of `a.jpg` or `a.src.bmp` is `a.mask.png` or the like.

    That folder is looked for in `places` if given, and otherwise in the `finder`'s folder and its `locations/`.
    """
    if name == "..":
        return ()
    parents = [places.absolute()] if places else [finder.folder, finder.below(finder.folder, "locations")]
    for parent in filter(None, parents):
        folder = finder.below(parent, name)
        if folder and folder.is_dir() and (examples := _examples_in(folder)):
            return examples
    return ()


def _examples_in(folder: Path) -> tuple[Example, ...]:
    pictures = []
    masks = {}
    for file in sorted(folder.iterdir()):
        match = _STEM_AND_ROLE.fullmatch(file.stem.casefold())
        if not match or file.suffix.lower() not in STILL_SUFFIXES or file.name.startswith("."):
            continue
        stem, role = match.groups()
        if role == "mask":
            masks[stem] = file
        else:
            pictures.append((stem, file))
    return tuple(Example(file, mask=masks.get(stem)) for stem, file in pictures)
