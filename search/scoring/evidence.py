"""What one channel says about every shot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array, first_of_each, ordinals
from shotseek.indexer.channels.channel import Channel, Matches, Unit
from shotseek.indexer.derived.catalogue import Catalogue
from shotseek.indexer.storage.parts import length
from shotseek.search.systems import System


class Moment(NamedTuple):
    time: float
    box: Array | None
    """In shares of the longer side."""


@dataclass(frozen=True)
class Evidence:
    channel: Channel
    matches: Sequence[Matches]
    """One for each example."""
    scores: Array
    """(examples, shots): the score of each shot's best keyframe or face."""

    @cached_property
    def sure(self) -> Array:
        return np.asarray((self.scores >= self.channel.sure).any(0))

    def moments(self, catalogue: Catalogue, shots: Array) -> list[Moment | None]:
        """Where in each shot the best example matches best."""
        unit = self.channel.descriptor.unit
        edges, table = catalogue.shot_edges(unit), catalogue.owners(unit)
        place = np.repeat(np.arange(len(shots)), edges[shots + 1] - edges[shots])
        owner = edges[shots][place] + ordinals(place) - 1
        best = np.fmax.reduce(self.scores[:, shots])[place]
        example, at = np.nonzero([each.scores[owner] == best for each in self.matches])
        example, at = (each[first_of_each(place[at])] for each in (example, at))
        found = zip(example.tolist(), owner[at].tolist(), strict=True)
        boxes = table["box"][owner[at]] if unit is Unit.FACE else [self.matches[e].boxes.get(o) for e, o in found]
        moments = dict(zip(place[at].tolist(), map(Moment, table["time"][owner[at]].tolist(), boxes), strict=True))
        return list(map(moments.get, range(len(shots))))


def gather(channel: Channel, matches: Sequence[Matches], catalogue: Catalogue, system: System) -> Evidence:
    if channel.descriptor.unit is not Unit.FACE and (system.keyframe_rate or system.most_keyframes):
        matches = [Matches(_thinned(each.scores, catalogue, system), each.boxes) for each in matches]
    edges = catalogue.shot_edges(channel.descriptor.unit)
    scores, filled = np.full((len(matches), length(catalogue.shots)), np.nan), np.diff(edges) > 0
    for row, each in zip(scores, matches, strict=True):
        row[filled] = np.fmax.reduceat(each.scores, edges[:-1][filled])
    return Evidence(channel, matches, scores)


def _thinned(scores: Array, catalogue: Catalogue, system: System) -> Array:
    """Keep the first scored keyframe in each of a shot's equal stretches, of which the system allows so many."""
    scored = np.flatnonzero(~np.isnan(scores))
    shots = catalogue.keyframes["shot"][scored]
    start, end = catalogue.shots["start"][shots], catalogue.shots["end"][shots]
    allowed = system.most_keyframes or np.rint((end - start) * (system.keyframe_rate or 0)).clip(1)
    stretch = ((catalogue.keyframes["time"][scored] - start) / (end - start).clip(1e-6) * allowed).astype(int)
    thinned = scores.copy()
    thinned[scored[ordinals(shots.astype(np.int64) << 32 | stretch) > 1]] = np.nan
    return thinned
