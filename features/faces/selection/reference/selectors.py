"""Selection by one measure or by all seven, with or without a least separation in time, and the two baselines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shotseek.features.faces.selection.reference.measures import MEASURES, Measure
from shotseek.features.faces.selection.selector import Candidate, FrameSelector, in_time_order

SEPARATION = 0.4
"""Seconds between chosen frames: longer than a blink or a syllable, yet a two-second track still gives five."""


class FirstFrames:
    """The earliest `count` frames of the track."""

    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        return in_time_order(candidates)[:count]


class SpacedFrames:
    """The middle frame of each of `count` equal stretches of the track."""

    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        order = in_time_order(candidates)
        count = min(count, len(candidates))
        return [order[(2 * stretch + 1) * len(order) // (2 * count)] for stretch in range(count)]


@dataclass(frozen=True)
class BestFrames:
    """Ranks by the sum of the measures, each scaled to run from 0 to 1 within the track."""

    measures: tuple[Measure, ...]
    separation: float = 0.0
    """Seconds. A frame nearer than this to a better one that was chosen is taken only if no other is left."""

    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        if not candidates:
            return []
        values = np.array([[measure(candidate) for measure in self.measures] for candidate in candidates])
        scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0).clip(1e-12)  # (candidates, measures)
        scores = scaled.sum(axis=1)
        chosen: list[int] = []
        too_close: list[int] = []
        for index in sorted(in_time_order(candidates), key=lambda index: -scores[index]):
            if len(chosen) == count:
                break
            gaps = (abs(candidates[index].time - candidates[other].time) for other in chosen)
            if all(round(gap, 6) >= self.separation for gap in gaps):
                chosen.append(index)
            else:
                too_close.append(index)
        return (chosen + too_close)[:count]


def reference_selector(name: str, *, apart: bool) -> FrameSelector:
    """The selector called `name`: first, spaced, fused, or a measure. With `apart`, it keeps the SEPARATION."""
    if name == "first":
        return FirstFrames()
    if name == "spaced":
        return SpacedFrames()
    measures = tuple(MEASURES.values()) if name == "fused" else (MEASURES[name],)
    return BestFrames(measures, SEPARATION if apart else 0.0)
