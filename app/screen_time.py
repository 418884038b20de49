"""How much each person is seen."""

from functools import cached_property

import numpy as np

from shotseek.common.arrays import Array, first_of_each
from shotseek.indexer.people.cast import Cast
from shotseek.records import Person

BRIEF = 3.0
"""Seconds."""
CLEAR_FACE = 0.25
"""The quality of a face by which a viewer could tell who it is."""


class Tally:
    def __init__(self, cast: Cast, is_counted: Array) -> None:
        """`is_counted` is (tracks,) bool."""
        people = cast.people[is_counted]
        count = cast.people.max(initial=-1) + 1
        one_a_shot = first_of_each(people.astype(np.int64) << 32 | cast.tracks.tracks["shot"][is_counted])
        best_quality = np.zeros(count)
        np.maximum.at(best_quality, cast.people, cast.tracks.best_quality)
        self._cast = cast
        self._seconds = np.bincount(people, cast.tracks.screen_times[is_counted], count)
        self._tracks = np.bincount(people, minlength=count)
        self._shots = np.bincount(people[one_a_shot], minlength=count)
        self._is_minor = ((self._shots < 2) & (self._seconds < BRIEF)) | (best_quality < CLEAR_FACE)
        self._is_minor[: len(cast.verdicts)] = False  # the user has named or corrected these

    @cached_property
    def order(self) -> Array:
        """Those who are seen at all."""
        order = np.lexsort((-self._shots, -self._seconds, self._is_minor))
        return order[self._tracks[order] > 0]

    def record(self, person: int) -> Person:
        cast = self._cast
        name = cast.name(person)
        portrait = cast.track_id(cast.portraits[person])
        return Person(
            person=name or portrait,
            name=name,
            seconds=float(self._seconds[person]),
            shots=int(self._shots[person]),
            tracks=int(self._tracks[person]),
            portrait=portrait,
            minor=bool(self._is_minor[person]),
            hidden=bool(cast.is_hidden[cast.portraits[person]]),
        )
