"""Giving each instance to the one entry of a catalogue that explains it best."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import without_remarks
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.engine import search_context
from shotseek.search.options import Options
from shotseek.search.ranking import rank_target
from shotseek.search.scoring.probability import CONFIDENT, falling
from shotseek.search.session import State
from shotseek.search.tagging.catalogue import read_catalogue
from shotseek.search.tagging.claims import Claim, claims_of
from shotseek.search.topics.topic import Target

SHARPNESS = 3
"""Rivals share an instance's probability by this power of their strengths."""


@dataclass(frozen=True)
class Tag:
    """One instance of an entry."""

    shot: str
    path: Path
    name: str
    time: float
    box: Box
    probability: float


@dataclass(frozen=True)
class Total:
    name: str
    instances: int
    shots: int
    seconds: float
    """On screen, in videos."""


@dataclass(frozen=True)
class Tags:
    tags: list[Tag]
    """In order of path and shot, and within a shot the surest first."""
    totals: list[Total]
    """For each entry, also if it is nowhere."""
    skipped: dict[str, str]
    """Why, for each entry that could not be searched for."""


class _Won(NamedTuple):
    claim: Claim
    box: Array
    strength: float
    probability: float


def tag_shots(state: State, catalogue: Path, options: Options, progress: Callable[[float], None]) -> Tags:
    entries = read_catalogue(catalogue)
    allowed = options.allowed_shots(state)
    context = replace(search_context(state, options), thorough=True)
    by_shot: dict[int, list[Claim]] = defaultdict(list)
    skipped = {}
    for done, (name, examples) in enumerate(entries.items(), 1):
        try:
            if not examples:
                raise ShotseekError("its folder has no pictures")
            with without_remarks():
                fusion = rank_target(state, Target(examples), options, context)
        except ShotseekError as error:
            skipped[name] = str(error)
        else:
            for claim in claims_of(name, fusion, allowed):
                by_shot[claim.shot].append(claim)
        progress(done / len(entries))

    index = state.index
    shots = sorted(by_shot, key=lambda shot: (index.source_of(shot).path, index.catalogue.shots["start"][shot]))
    won = [each for shot in shots for each in _settled(by_shot[shot])]
    won = [each for each in won if each.probability >= CONFIDENT or not options.confident]
    totals = _totals([name for name in entries if name not in skipped], won)
    return Tags([_tag(each, index) for each in won], totals, skipped)


def _settled(claims: Sequence[Claim]) -> list[_Won]:
    """The instances of one shot, the strongest first."""
    won = sorted((each for claim in claims for each in _won_by(claim, claims)), key=lambda each: -each.strength)
    probabilities = falling(np.array([each.probability for each in won]))
    return [each._replace(probability=value) for each, value in zip(won, probabilities.tolist(), strict=True)]


def _won_by(claim: Claim, claims: Sequence[Claim]) -> Iterator[_Won]:
    for box, strength in zip(claim.best.boxes, claim.strengths.tolist(), strict=True):
        offers = np.array([strength if each is claim else each.strength_at(claim.best.time, box) for each in claims])
        if claims[int(offers.argmax())] is claim and strength > 0:
            is_any_of_them = max(each.probability for each, offer in zip(claims, offers, strict=True) if offer)
            yield _Won(claim, box, strength, is_any_of_them / float(((offers / strength) ** SHARPNESS).sum()))


def _tag(won: _Won, index: Snapshot) -> Tag:
    claim = won.claim
    source = index.source_of(claim.shot)
    shot = index.catalogue.shots["id"][claim.shot].decode()
    return Tag(shot, source.file, claim.name, claim.best.time, source.in_pixels(won.box.tolist()), won.probability)


def _totals(names: Sequence[str], won: Sequence[_Won]) -> list[Total]:
    by_name: dict[str, list[Claim]] = {name: [] for name in names}
    for each in won:
        by_name[each.claim.name].append(each.claim)
    return [
        Total(name, len(claims), len(set(claims)), round(sum(claim.seconds for claim in set(claims)), 3))
        for name, claims in by_name.items()
    ]
