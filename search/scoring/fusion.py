"""Weighing the channels' evidence into one score a shot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.indexer.evidence.channel import Channel, Matches
from shotseek.indexer.evidence.queries import TopicType
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.scoring.evidence import Evidence, Moment, gather
from shotseek.search.systems import System

LEADERS = 3
"""A channel's confidence is how far its best so many shots stand out."""
CONFIDENT_PRIORITY = 2
"""More than any share of a score, so that a confident channel is the one to say where a shot matched."""


Witness: TypeAlias = tuple[Evidence, Moment | None]
"""The channel that says where a shot matched, and its match."""


class Term(NamedTuple):
    """One part of the weighted mean."""

    scores: Array
    """(shots,), normalised."""
    weight: float
    covered: Array | None
    """As `Evidence.covered`."""


@dataclass
class Fusion:
    """The evidence for one target. A shot's score is the weighted mean of the terms that could look at it."""

    system: System
    index: Snapshot
    kind: TopicType
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """By channel."""
    terms: dict[str, Term] = field(default_factory=dict)
    """One for each channel, and one for each time that a channel is asked again."""

    def add(self, channel: Channel[Any], matches: Sequence[Matches], weight: float) -> None:
        evidence = gather(channel, matches, self.index, self.system)
        self.evidence[channel.name] = evidence
        if matches:
            normalised = self.system.normalised(channel, evidence.scores, np.full(len(matches), 1 / len(matches)))
        else:
            normalised = np.zeros(self.index.catalogue.shot_count)
        self.add_term(channel.name, normalised, weight, evidence.covered)

    def add_term(self, name: str, normalised: Array, weight: float, covered: Array | None) -> None:
        self.terms[name] = Term(
            normalised, weight * (1 + self.system.confidence_gain * confidence(normalised)), covered
        )

    @property
    def shares(self) -> dict[str, Array]:
        """What each term gives each shot. Their sum is the score."""
        weights = {
            name: term.weight * (1 if term.covered is None else term.covered) for name, term in self.terms.items()
        }
        total = np.maximum(sum(weights.values()), 1e-12)
        return {name: term.scores * (weights[name] / total) for name, term in self.terms.items()}

    @property
    def scores(self) -> Array:
        return np.asarray(sum(self.shares.values()))

    @property
    def confident(self) -> Array:
        return np.asarray(np.any([each.confident for each in self.evidence.values()], axis=0))

    @property
    def looked_at(self) -> Array:
        """(shots,) bool: those that any channel covers. The others have no score that means anything."""
        looked_at = np.zeros(self.index.catalogue.shot_count, bool)
        for each in self.evidence.values():
            looked_at |= True if each.covered is None else each.covered
        return looked_at

    def moments(self, shots: Sequence[int]) -> Iterator[Moment | None]:
        """Each shot's best match, by its witness."""
        return (moment for _, moment in self.witnesses(shots))

    def witnesses(self, shots: Sequence[int]) -> list[Witness]:
        """For each shot, the channel that is confident or else gave most, among those with a box, and its match."""
        numbers = np.array(shots, int)
        shares = self.shares
        evidence = list(self.evidence.values())
        priorities = np.array(
            [shares[each.channel.name][numbers] + CONFIDENT_PRIORITY * each.confident[numbers] for each in evidence]
        )
        by_priority = np.argsort(-priorities, axis=0)
        found: list[Witness] = [(evidence[channel], None) for channel in by_priority[0]]
        is_placed = np.zeros(len(numbers), bool)
        # Each round asks the next channel, and only about the shots that have no box yet.
        for channels in by_priority:
            for channel, each in enumerate(evidence):
                places = np.flatnonzero((channels == channel) & ~is_placed)
                for place, moment in zip(places.tolist(), each.moments(numbers[places]), strict=True):
                    if moment is not None and (moment.boxes or found[place][1] is None):
                        found[place] = each, moment
                        is_placed[place] = bool(moment.boxes)
        return found


def confidence(normalised: Array) -> float:
    """From 0, for a channel that has found nothing, towards 1."""
    return max(0.0, float(normalised[best_first(normalised, LEADERS)].mean()))
