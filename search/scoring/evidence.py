"""What one channel says about every shot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shotseek.common.arrays import Array, first_of_each, ordinals
from shotseek.indexer.evidence.channel import Channel, Matches
from shotseek.indexer.reading.catalogue import Catalogue
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.systems import System

NEARLY_BEST = 0.5
"""A unit with this share of its shot's best score still shows the same thing."""


class Moment(NamedTuple):
    time: float
    boxes: Sequence[Array] = ()
    """Of each instance, the best first, in shares of the longer side."""

    @property
    def box(self) -> Array | None:
        return self.boxes[0] if self.boxes else None


@dataclass(frozen=True)
class Evidence:
    channel: Channel[Any]
    matches: Sequence[Matches]
    """One for each example."""
    scores: Array
    """(examples, shots): the score of each shot's best unit, or NaN."""
    covered: Array | None
    """(shots,) bool: those that the channel could look at. None if that is all of them."""

    @cached_property
    def confident(self) -> Array:
        return np.asarray((self.scores >= self.channel.confident_from).any(0))

    @cached_property
    def best(self) -> Array:
        """(shots,): each one's score with its best example, or NaN. There must be some matches."""
        return np.asarray(np.fmax.reduce(self.scores, axis=0))

    def moments(self, shots: Array) -> list[Moment | None]:
        """Where in each of these shots the best example matches best. None if it does so nowhere."""
        moments: list[Moment | None] = [None] * len(shots)
        if not self.matches or not len(shots):
            return moments
        units = self.matches[0].units
        place_of, unit_of = units.of_shots(shots)
        best_scores = self.best[shots][place_of]
        examples, rows = np.nonzero([each.scores[unit_of] == best_scores for each in self.matches])
        firsts = first_of_each(place_of[rows])
        rows = rows[firsts]
        found = (examples[firsts], place_of[rows], unit_of[rows], units.times[unit_of[rows]])
        for example, place, unit, time in zip(*(column.tolist() for column in found), strict=True):
            moments[place] = Moment(time, self.matches[example].instances(unit))
        return moments

    def instance_scores(self, shot: int) -> list[float]:
        """The score of each instance at the shot's best moment, which it must have."""
        matches = self.matches[int(np.nanargmax(self.scores[:, shot]))]
        own = matches.units.of_shot(shot)
        unit = own.start + int(np.nanargmax(matches.scores[own]))
        return [float(matches.scores[unit]), *(score for _, score in matches.further.get(unit, ()))]

    def good_moments(self, shot: int) -> list[tuple[Moment, float]]:
        """Wherever a shot matches nearly as well as at its best, with the score as a share of the best."""
        best = np.fmax.reduce(self.scores[:, shot], initial=0)
        found = []
        for matches in self.matches if best > 0 else ():
            own = matches.units.of_shot(shot)
            for unit in (own.start + np.flatnonzero(matches.scores[own] >= NEARLY_BEST * best)).tolist():
                moment = Moment(float(matches.units.times[unit]), matches.instances(unit))
                found.append((moment, float(matches.scores[unit] / best)))
        return found


def gather(channel: Channel[Any], matches: Sequence[Matches], index: Snapshot, system: System) -> Evidence:
    """Give each shot the score of its best unit."""
    catalogue = index.catalogue
    if system.keyframe_rate or system.most_keyframes:
        matches = [
            _thinned(each, catalogue, system) if each.units is catalogue.keyframe_units else each for each in matches
        ]
    scores = np.full((len(matches), catalogue.shot_count), np.nan)
    for row, each in zip(scores, matches, strict=True):
        edges = each.units.shot_edges
        has_units = np.diff(edges) > 0
        row[has_units] = np.fmax.reduceat(each.scores, edges[:-1][has_units])
    covered = index.coverage(channel.extractor) if channel.extractor else None
    if covered is not None:
        scores[:, ~covered] = np.nan
    return Evidence(channel, matches, scores, covered)


def _thinned(matches: Matches, catalogue: Catalogue, system: System) -> Matches:
    """Keep the first scored keyframe in each of a shot's equal stretches, of which the system allows so many."""
    scored = np.flatnonzero(~np.isnan(matches.scores))
    shots = catalogue.keyframes["shot"][scored]
    starts = catalogue.shots["start"][shots]
    lengths = catalogue.shots["end"][shots] - starts
    allowed = system.most_keyframes or np.rint(lengths * (system.keyframe_rate or 0)).clip(1)
    stretches = ((catalogue.keyframes["time"][scored] - starts) / lengths.clip(1e-6) * allowed).astype(int)
    is_later = ordinals(shots.astype(np.int64) << 32 | stretches) > 1
    scores = matches.scores.copy()
    scores[scored[is_later]] = np.nan
    return replace(matches, scores=scores)
