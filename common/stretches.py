"""Stretches of time, each of which belongs to a group, such as a shot or a person."""

from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array

GROUP_SPACING = 1e6
"""The seconds given to each group, when all are laid end to end to be worked on at once."""


class Stretches(NamedTuple):
    """(n,) each."""

    groups: Array
    starts: Array
    ends: Array

    def joined(self, gap: float) -> "Stretches":
        """In order, with those of a group made one where at most `gap` seconds lie between them."""
        order = np.lexsort((self.starts, self.groups))
        groups, starts, ends = (column[order] for column in self)
        offsets = GROUP_SPACING * np.unique(groups, return_inverse=True)[1]
        reached = np.maximum.accumulate(ends + offsets)
        firsts = np.flatnonzero(starts + offsets > np.append(-np.inf, reached)[:-1] + gap)
        return Stretches(groups[firsts], starts[firsts], np.maximum.reduceat(ends, firsts))

    def nearest(self, groups: Array, times: Array) -> Array:
        """For each group, which of its `joined` stretches is nearest to its time. -1 if it has none."""
        if not len(self.groups):
            return np.full(len(groups), -1)
        after = (self.starts + GROUP_SPACING * self.groups).searchsorted(times + GROUP_SPACING * groups)
        offers = np.stack([after - 1, after]).clip(0, len(self.groups) - 1)
        distances = np.maximum(self.starts[offers] - times, times - self.ends[offers])
        distances[self.groups[offers] != groups] = np.inf
        return np.where(np.isinf(distances.min(0)), -1, np.choose(distances.argmin(0), offers))
