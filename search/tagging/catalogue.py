"""Reading a catalogue: a folder with a picture, or a sub-folder of pictures, for each known thing."""

from collections import defaultdict
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import is_hidden
from shotseek.search.topics.places import pictures_in
from shotseek.search.topics.topic import Example

MOST_ENTRIES = 1000
"""Each is a search of its own."""


def read_catalogue(folder: Path) -> dict[str, list[Example]]:
    """Each entry's examples, in order of name. A sub-folder without pictures is an entry without examples."""
    if not folder.is_dir():
        raise ShotseekError(
            f"{folder} is not a folder. A catalogue has a picture or a sub-folder for each known thing."
        )
    entries: dict[str, list[Example]] = defaultdict(list)
    for name, example in pictures_in(folder):
        entries[name].append(example)
    for below in folder.iterdir():
        if below.is_dir() and not is_hidden(below):
            entries[below.name] += [example for _, example in pictures_in(below)]
    if not any(entries.values()):
        raise ShotseekError(f"{folder} has no pictures, in itself or in its sub-folders")
    if len(entries) > MOST_ENTRIES:
        raise ShotseekError(f"{folder} has {len(entries):,} entries, and a catalogue may have {MOST_ENTRIES:,}")
    return dict(sorted(entries.items()))
