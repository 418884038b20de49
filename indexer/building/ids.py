"""Keeping shot ids unique. A still's id is its stem, a video's are stem_1, stem_2..., unless a table lists them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.indexer.storage.manifest import Source

NOT_IN_IDS = re.compile(r"[\s,;\"\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
"""What would split or break a line of a run, in text or in XML."""


class Ids:
    """The stems and shot ids that an index has given out. A stem is a file's unique id in the index."""

    def __init__(self, known: Iterable[Source], listed: Mapping[str, str]) -> None:
        """`known` are the indexed files. `listed` maps each shot id that came from a shot table to its file's stem."""
        self._stems: set[str] = set()
        self._self_numbered: set[str] = set()
        """The stems of videos that number their own shots."""
        self._owners: dict[str, str] = {}
        """The stem of the file that owns each id of a still or a listed shot."""
        self._prefixes: set[str] = set()
        """Stems that a video cannot number its shots from: `holiday`, if one of those ids is `holiday_2`."""
        self._copies: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        """The next copy number for each hashed stem, so that each of many copies does not start again from 2."""
        for source in known:
            self._reserve_stem(source.stem, source)
        for shot, stem in listed.items():
            self._reserve_shot(shot, stem)

    def new_stem(self, file: Source) -> str:
        """Reserve a stem for `file`: its name if that is free, else with a hash of its content, else numbered too."""
        plain = NOT_IN_IDS.sub("_", unicodedata.normalize("NFC", Path(file.path).stem))
        hashed = f"{plain}-{file.fingerprint[:6]}"
        choices = chain([plain, hashed], (f"{hashed}-{copy}" for copy in self._copies[hashed]))
        stem = next(stem for stem in choices if self._is_free(stem, file))
        self._reserve_stem(stem, file)
        return stem

    def claim(self, source: Source, shots: Collection[str]) -> None:
        """Reserve the ids `shots`, which a shot table lists for the video `source`. Another file's id is refused."""
        for shot in shots:
            owner = self._owner(shot)
            if owner not in (None, source.stem):
                raise ShotseekError(
                    f"{source.path} is listed with the shot id {quoted(shot)}, which the file {quoted(owner)} has: "
                    "`shotseek remove` that one, or change the table"
                )
        for shot in shots:
            self._reserve_shot(shot, source.stem)

    def _is_free(self, stem: str, file: Source) -> bool:
        if stem in self._stems:
            return False
        if file.still:
            # A still's stem is also its shot id.
            return self._owner(stem) is None
        # A video without listed shots will need all the ids stem_1, stem_2 and so on.
        return bool(file.listing) or stem not in self._prefixes

    def _owner(self, shot: str) -> str | None:
        """The stem of the file that has this shot id, or that may make it by numbering its shots."""
        prefix = _prefix(shot)
        return prefix if prefix in self._self_numbered else self._owners.get(shot)

    def _reserve_stem(self, stem: str, file: Source) -> None:
        self._stems.add(stem)
        if file.still:
            self._reserve_shot(stem, stem)
        elif not file.listing:
            self._self_numbered.add(stem)

    def _reserve_shot(self, shot: str, stem: str) -> None:
        self._owners[shot] = stem
        self._prefixes.add(_prefix(shot))


def _prefix(shot: str) -> str:
    """`holiday` for `holiday_2`, and "" for an id that does not end in a number."""
    start, _, number = shot.rpartition("_")
    return start if number.isdigit() else ""
