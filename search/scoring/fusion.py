"""Weighing the channels' evidence into one score a shot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.indexer.channels.channel import Channel, Matches
from shotseek.indexer.derived.catalogue import Catalogue
from shotseek.search.scoring.evidence import Evidence, Moment, gather
from shotseek.search.systems import System

LEADERS = 3  # a channel's confidence is how far its best few shots stand out


@dataclass
class Fusion:
    """The evidence for one target. Each dict is by channel name."""

    system: System
    catalogue: Catalogue
    evidence: dict[str, Evidence] = field(default_factory=dict)
    normalised: dict[str, Array] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)

    def add(self, channel: Channel, matches: Sequence[Matches], weight: float) -> None:
        evidence = self.evidence[channel.name] = gather(channel, matches, self.catalogue, self.system)
        alike = np.full(len(matches), 1 / len(matches))
        self.weigh(channel.name, self.system.normalised(channel, evidence.scores, alike), weight)

    def weigh(self, name: str, normalised: Array, weight: float) -> None:
        self.normalised[name] = normalised
        self.weights[name] = weight * (1 + self.system.boldness * confidence(normalised))

    @property
    def shares(self) -> dict[str, Array]:
        """What each channel gives each shot. Their sum is the score."""
        total = sum(self.weights.values())
        return {name: scores * (self.weights[name] / total) for name, scores in self.normalised.items()}

    @property
    def scores(self) -> Array:
        return np.asarray(sum(self.shares.values()))

    @property
    def sure(self) -> Array:
        return np.asarray(np.any([each.sure for each in self.evidence.values()], axis=0))

    def moments(self, shots: Sequence[int]) -> Iterator[Moment | None]:
        """Each shot's best match, by the channel that is sure or else gave most, among those that can place it."""
        shares, channels, rows = self.shares, list(self.evidence.values()), np.array(shots, int)
        say = np.array([shares[each.channel.name][rows] + 2 * each.sure[rows] for each in channels])
        offers = zip(*(each.moments(self.catalogue, rows) for each in channels), strict=True)
        for offered, order in zip(offers, np.argsort(-say, axis=0).T.tolist(), strict=True):
            known = [moment for at in order if (moment := offered[at])]
            yield next((moment for moment in known if moment.box is not None), known[0] if known else None)


def confidence(normalised: Array) -> float:
    """From 0, for a channel that has found nothing, towards 1."""
    return max(0.0, float(normalised[best_first(normalised, LEADERS)].mean()))
