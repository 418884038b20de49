"""What one channel says about every shot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from shotseek.common.arrays import Array, ordinals
from shotseek.indexer.channels.channel import Channel, Matches, Unit
from shotseek.indexer.derived.catalogue import Catalogue
from shotseek.indexer.storage.parts import length
from shotseek.search.systems import System


@dataclass(frozen=True)
class Moment:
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

    def moment(self, catalogue: Catalogue, shot: int) -> Moment | None:
        """Where in the shot the best example matches best."""
        column = self.scores[:, shot].tolist()
        scored = [example for example, score in enumerate(column) if not isnan(score)]
        if (example := max(scored, key=column.__getitem__, default=None)) is None:
            return None
        unit, matches = self.channel.descriptor.unit, self.matches[example]
        first, last = catalogue.shot_edges(unit)[shot : shot + 2]
        best = int(first + (matches.scores[first:last] == self.scores[example, shot]).argmax())
        box = catalogue.faces["box"][best] if unit is Unit.FACE else matches.boxes.get(best)
        return Moment(float(catalogue.owners(unit)["time"][best]), box)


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
