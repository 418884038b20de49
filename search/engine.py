"""Running a topic: its targets' rankings, joined with each other and with its words, as hits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.channels.table import channels_of
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.parts import length
from shotseek.indexer.storage.places import paths_under
from shotseek.search.hits import hits_of
from shotseek.search.method import Method
from shotseek.search.ranking import rank_target
from shotseek.search.results import Hit
from shotseek.search.scoring.compound import joined
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS
from shotseek.search.topics.topic import Topic
from shotseek.search.words import text_scores

TEXT = "text"
TEXT_SAY = 0.1  # of the best visual score: a description's words settle near ties, and outweigh no clear match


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
    if words and not (allowed & (spoken > 0)).any():
        _report_files_without_text(index, allowed)
    allowed &= spoken > 0
    scores = joined(index, ranked) if ranked else spoken.copy()
    if not ranked:
        shares[TEXT] = spoken
    elif not words and method.system.reads_text and _uses_description(index, topic, options):
        shares[TEXT] = TEXT_SAY * scores.max() * text_scores(index, topic.text, any_word=True)
        scores = scores + shares[TEXT]
    sure = np.all([allowed, *(fusion.sure for fusion in fusions)], axis=0)
    scores[right], sure[right], allowed[wrong] = scores[right] + np.ptp(scores) + 1e-6, True, False
    candidates = np.flatnonzero(allowed)
    best = candidates[best_first(scores[candidates], options.top)]
    return hits_of(state, best, scores, sure, shares, fusions[0] if fusions else None, words)


def _report_files_without_text(index: Snapshot, allowed: Array) -> None:
    searched = [index.sources[stem.decode()] for stem in np.unique(index.catalogue.shots["stem"][allowed])]
    if without := sum(not source.subtitles for source in searched):
        notify(f"{without:,} of the {len(searched):,} files searched have no text at all, apart from their names.")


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
