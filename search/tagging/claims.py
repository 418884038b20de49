"""Where the search for one entry of a catalogue says that it is, whatever the other entries say."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import overlaps
from shotseek.indexer.evidence.channel import Scale
from shotseek.search.scoring.evidence import Evidence, Moment
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.scoring.presence import stretches_on_screen
from shotseek.search.scoring.probability import CONFIDENT, estimate

VERIFIED = 15.0
"""A shot is claimed from this score by geometry."""
LIKELY = 0.5
"""Or from this probability."""
POSSIBLE = 0.1
"""Or from this one, if it looks like the entry's confident hits. The side of a pack shares nothing with its front."""
SAME_INSTANCE = 0.3
"""The overlap from which two boxes are around one thing."""
WHOLE_PICTURE = np.array([0.0, 0.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Claim:
    """That an entry is in a shot."""

    name: str
    shot: int
    probability: float
    best: Moment
    """It has a box for each instance."""
    strengths: Array
    """How well the entry explains each of those."""
    others: list[Moment]
    """Wherever else in the shot it matches nearly as well."""
    seconds: float

    def strength_at(self, time: float, box: Array) -> float:
        """How well it explains what another entry has found there. 0 if it does not claim that."""
        if time == self.best.time:
            return float(self.strengths[overlaps(box, self.best.boxes)[0] >= SAME_INSTANCE].max(initial=0))
        boxes = [own for moment in self.others if moment.time == time for own in moment.boxes]
        return float(self.strengths[0]) if (overlaps(box, boxes) >= SAME_INSTANCE).any() else 0


def claims_of(name: str, fusion: Fusion, allowed: Array) -> Iterator[Claim]:
    """`allowed` is (shots,) bool."""
    probabilities = estimate(fusion).values
    is_open = allowed.copy()
    for evidence in fusion.evidence.values():
        if evidence.channel.scale is Scale.VERIFIED:
            is_verified = is_open & (evidence.scores >= VERIFIED).any(0)
            yield from _claims(name, evidence, np.flatnonzero(is_verified), probabilities, fusion)
            is_open &= ~is_verified
    has_known_look = "patches" in fusion.evidence and probabilities.max() >= CONFIDENT
    possible = np.flatnonzero(is_open & (probabilities >= (POSSIBLE if has_known_look else LIKELY)))
    witnesses = fusion.witnesses(possible.tolist())
    for evidence in fusion.evidence.values():
        own = np.array([witness is evidence for witness, _ in witnesses], bool)
        yield from _claims(name, evidence, possible[own], probabilities, fusion)


def _claims(name: str, evidence: Evidence, shots: Array, probabilities: Array, fusion: Fusion) -> Iterator[Claim]:
    stretches = stretches_on_screen(evidence, shots, fusion.index)
    seconds = np.bincount(stretches.groups, stretches.ends - stretches.starts, len(probabilities))
    for shot, moment in zip(shots.tolist(), evidence.moments(shots), strict=True):
        if moment is None:
            continue
        # Scores by geometry are far above those by appearance, so a verified entry wins over one that only looks alike.
        strengths = np.sqrt(probabilities[shot]) * np.array(evidence.instance_scores(shot))
        others = [_boxed(other) for other, _ in evidence.good_moments(shot)]
        yield Claim(name, shot, float(probabilities[shot]), _boxed(moment), strengths, others, float(seconds[shot]))


def _boxed(moment: Moment) -> Moment:
    return moment if moment.boxes else Moment(moment.time, [WHOLE_PICTURE])
