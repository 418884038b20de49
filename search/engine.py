"""Running a topic: its targets' rankings, joined with each other and with its words, as hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.common.errors import ShotseekError
from shotseek.indexer.channels.table import channels_of
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.media.timecode import source_timecode
from shotseek.indexer.storage.manifest import paths_under
from shotseek.indexer.storage.parts import length
from shotseek.search.fusion import Fusion
from shotseek.search.method import Method
from shotseek.search.ranking import rank_target
from shotseek.search.results import Hit
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS
from shotseek.search.topics.topic import Topic, TopicType
from shotseek.search.words import Quotes, text_scores

TEXT = "text"
TEXT_SAY = 0.1  # of the best visual score: a description's words settle near ties, and outweigh no clear match
LENT = 0.5  # how far a shot's place score rises towards that of the shots on both sides of it
FLOOR = 0.02  # so that a target that is missed lowers a compound score, and does not erase it


@dataclass(frozen=True)
class Options:
    system: str = "default"
    channels: tuple[str, ...] = ()
    expand: bool = True
    top: int = 20
    text: str = ""
    """Words that a hit must hold."""
    within: tuple[Path, ...] = ()
    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    samples: bool = True
    """Whether videos that the collection marks as samples may answer."""

    def allowed_shots(self, state: State) -> Array:
        """(shots,) bool: those that may answer. Options that do not suit the index are refused."""
        if self.system not in SYSTEMS:
            raise ShotseekError(f"there is no system {self.system!r}: choose {', '.join(SYSTEMS)}")
        known = [*channels_of(state.index.manifest.settings), TEXT]
        if unknown := [name for name in self.channels if name not in known]:
            raise ShotseekError(f"this index has no channel {unknown[0]!r}: choose from {', '.join(known)}")
        if self.top < 1:
            raise ShotseekError("ask for one hit or more")
        if not state.index.sources:
            raise ShotseekError(f"{state.index.store.folder} holds no finished file yet: run `shotseek index`")
        return _allowed(state.index, self)


def run_topic(state: State, topic: Topic, options: Options) -> list[Hit]:
    allowed = options.allowed_shots(state)
    if topic.refusal:
        raise ShotseekError(topic.refusal)
    index, visual = state.index, tuple(name for name in options.channels if name != TEXT)
    right, wrong = ([index.shot_number(shot) for shot in shots] for shots in (options.right, options.wrong))
    # Of several targets, a wrong shot may well show one, so it teaches nothing about any.
    method = Method(SYSTEMS[options.system], visual, options.expand, right, wrong if len(topic.targets) < 2 else ())
    targets = topic.targets if visual or not options.channels else ()
    words = options.text.strip() or ("" if targets else topic.text.strip())
    if not targets and not words:
        raise ShotseekError("there is nothing to search for: give an example, a person or words")
    ranked = [rank_target(state, target, method) for target in targets]
    fusions = [fusion for fusion, _ in ranked]
    shares: dict[str, Array] = {}
    for name, share in (item for fusion in fusions for item in fusion.shares.items()):
        shares[name] = shares.get(name, 0) + share
    spoken = text_scores(index, words) if words else np.ones(len(allowed))
    allowed &= spoken > 0
    scores = _joined(index, ranked) if ranked else spoken.copy()
    if not ranked:
        shares[TEXT] = spoken
    elif not words and method.system.reads_text and _uses_description(index, topic, options):
        shares[TEXT] = TEXT_SAY * scores.max() * text_scores(index, topic.text, any_word=True)
        scores = scores + shares[TEXT]
    sure = np.all([allowed, *(fusion.sure for fusion in fusions)], axis=0)
    scores[right], sure[right], allowed[wrong] = scores[right] + np.ptp(scores) + 1e-6, True, False
    candidates = np.flatnonzero(allowed)
    best = candidates[best_first(scores[candidates], options.top)]
    return _hits(state, best, scores, sure, shares, fusions[0] if fusions else None, words)


def _uses_description(index: Snapshot, topic: Topic, options: Options) -> bool:
    wanted = bool(topic.text) and (TEXT in options.channels or not options.channels)
    return wanted and any(source.subtitles for source in index.sources.values())


def _allowed(index: Snapshot, options: Options) -> Array:
    sources = [source for source in index.sources.values() if options.samples or not source.sample]
    if options.within:
        paths = {path for place in options.within for path in paths_under((each.path for each in sources), place)}
        sources = [source for source in sources if source.path in paths]
    if len(sources) == len(index.sources):
        return np.ones(length(index.catalogue.shots), bool)
    return np.isin(index.catalogue.shots["stem"], [source.stem.encode() for source in sources])


def _joined(index: Snapshot, ranked: Sequence[tuple[Fusion, TopicType]]) -> Array:
    """One target's scores as they are. Several must all be there: the geometric mean of their shares of the best."""
    if len(ranked) == 1:
        return ranked[0][0].scores
    factors = []
    for fusion, kind in ranked:
        scores = (fusion.scores / max(fusion.scores.max(), 1e-9)).clip(0)
        factors.append(FLOOR + (_with_neighbours(index, scores) if kind is TopicType.LOCATION else scores))
    return np.asarray(np.prod(factors, axis=0) ** (1 / len(factors)))


def _with_neighbours(index: Snapshot, scores: Array) -> Array:
    """A close-up shows little of its place, but between two shots of one place it is most likely there too."""
    stems, around = index.catalogue.shots["stem"], np.zeros(len(scores))
    around[1:-1] = np.minimum(scores[:-2], scores[2:]) * (stems[:-2] == stems[2:])
    return np.asarray(scores + LENT * (around - scores).clip(0))


def _hits(
    state: State, shots: Array, scores: Array, sure: Array, shares: dict[str, Array], lead: Fusion | None, words: str
) -> list[Hit]:
    index, quotes, hits = state.index, Quotes(state.index, words), []
    table = index.catalogue.shots
    moments = lead.moments(shots.tolist()) if lead else [None] * len(shots)
    for rank, (shot, moment) in enumerate(zip(shots.tolist(), moments, strict=True), 1):
        source, start, end = index.source_of(shot), float(table["start"][shot]), float(table["end"][shot])
        speech, spoken = quotes.of(shot) if words else ([], None)
        time = moment.time if moment else start if spoken is None else spoken
        box = source.in_pixels(moment.box.tolist()) if moment and moment.box is not None else None
        hits.append(
            Hit(
                rank,
                table["id"][shot].decode(),
                float(scores[shot]),
                source.file,
                start,
                end,
                time,
                box if box and box.w and box.h else None,
                bool(sure[shot]),
                {name: float(share[shot]) for name, share in shares.items()},
                source.timecode and source_timecode(source.timecode, source.frame_rate, time),
                speech,
            )
        )
    return hits
