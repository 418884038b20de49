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
    def __init__(self, known: Iterable[Source], listed: Mapping[str, str]) -> None:
        """`listed` has the stem for each id in the index that came from a shot table."""
        self._stems: set[str] = set()
        self._numbering: set[str] = set()
        """The stems of videos that number their own shots."""
        self._owners: dict[str, str] = {}
        """The stem, for each id of a still or a listed shot."""
        self._prefixes: set[str] = set()
        """`holiday`, if one of those ids is `holiday_2`."""
        self._copies: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        """The numbers still to try after each hashed stem, so that a thousand copies do not try a thousand each."""
        for source in known:
            self._take(source.stem, source)
        for shot, stem in listed.items():
            self._own(shot, stem)

    def new_stem(self, file: Source) -> str:
        """The file's own stem if that is free; else with a hash of the content, and for a copy, a number too."""
        plain = NOT_IN_IDS.sub("_", unicodedata.normalize("NFC", Path(file.path).stem))
        hashed = f"{plain}-{file.fingerprint[:6]}"
        choices = chain([plain, hashed], (f"{hashed}-{copy}" for copy in self._copies[hashed]))
        stem = next(stem for stem in choices if self._is_free(stem, file))
        self._take(stem, file)
        return stem

    def claim(self, source: Source, shots: Collection[str]) -> None:
        """Give a video the ids of its listed shots."""
        for shot in shots:
            if (owner := self._owner(shot)) not in (None, source.stem):
                raise ShotseekError(
                    f"{source.path} is listed with the shot id {quoted(shot)}, which the file {quoted(owner)} has: "
                    "`shotseek remove` that one, or change the table"
                )
        for shot in shots:
            self._own(shot, source.stem)

    def _is_free(self, stem: str, file: Source) -> bool:
        if stem in self._stems:
            return False
        return self._owner(stem) is None if file.still else bool(file.listing) or stem not in self._prefixes

    def _owner(self, shot: str) -> str | None:
        return _prefix(shot) if _prefix(shot) in self._numbering else self._owners.get(shot)

    def _take(self, stem: str, file: Source) -> None:
        self._stems.add(stem)
        if file.still:
            self._own(stem, stem)
        elif not file.listing:
            self._numbering.add(stem)

    def _own(self, shot: str, stem: str) -> None:
        self._owners[shot] = stem
        self._prefixes.add(_prefix(shot))


def _prefix(shot: str) -> str:
    start, _, number = shot.rpartition("_")
    return start if number.isdigit() else ""
