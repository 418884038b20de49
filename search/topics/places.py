"""The examples of a location that a topic only names: a folder of pictures, some with masks."""

import re
from pathlib import Path

from shotseek.indexer.media.suffixes import STILL_SUFFIXES
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.topic import Example

_ROLE = re.compile(r"(.*?)(?:[._ -](src|mask))?", re.DOTALL)


def place_examples(name: str, finder: Finder, places: Path | None) -> tuple[Example, ...]:
    """The pictures in the folder `name`. The mask of `a.jpg` or `a.src.bmp` is `a.mask.png` or the like."""
    homes = [places.absolute()] if places else [finder.folder, finder.below(finder.folder, "locations")]
    for home in filter(None, homes):
        folder = finder.below(home, name)
        if name != ".." and folder and folder.is_dir() and (examples := _examples_in(folder)):
            return examples
    return ()


def _examples_in(folder: Path) -> tuple[Example, ...]:
    pictures, masks = [], {}
    for file in sorted(folder.iterdir()):
        match = _ROLE.fullmatch(file.stem.casefold())
        if match and file.suffix.lower() in STILL_SUFFIXES and not file.name.startswith("."):
            if match[2] == "mask":
                masks[match[1]] = file
            else:
                pictures.append((match[1], file))
    return tuple(Example(file, mask=masks.get(stem)) for stem, file in pictures)
