"""Running a topic: its targets' rankings, joined with each other and with its words, as hits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shotseek.common.arrays import Array, best_first
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.evidence.channel import Matches, SearchContext
from shotseek.indexer.evidence.queries import Words
from shotseek.indexer.extractors.speech import SpeechExtractor
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.hits import Ranking, hits_of
from shotseek.search.options import Options
from shotseek.search.ranking import rank_target
from shotseek.search.results import Hit
from shotseek.search.scoring.compound import joined, keyframes_with_people
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.scoring.probability import CONFIDENT, estimate, falling
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS
from shotseek.search.topics.topic import Target, Topic, TopicType

TOPIC_TEXT_WEIGHT = 0.1
"""As a share of the best visual score: the words of a topic's text settle near ties, and outweigh no clear match."""
SMOOTHED_HITS = 200
"""Probabilities are made to fall over at least so many hits, so that they do not depend on how many are asked for."""
EPSILON = 1e-6


class Answer(NamedTuple):
    hits: list[Hit]
    types: list[TopicType]
    """What each target was searched for as."""
    ruled_out: int
    """How many shots would be confident hits, if the words or the places to search in did not rule them out."""


def run_topic(state: State, topic: Topic, options: Options) -> Answer:
    allowed = options.allowed_shots(state) & state.index.shots_of(state.index.sources_within(topic.within))
    if topic.refusal:
        raise ShotseekError(topic.refusal)
    context = search_context(state, options)
    visual = tuple(name for name in options.channels if Words not in state.channels[name].accepts)
    targets = topic.targets if visual or not options.channels else ()
    words = (options.text or topic.words).strip() or ("" if targets else topic.text.strip())
    if not targets and not words:
        raise ShotseekError("there is nothing to search for: give an example, a person, a description or words")

    ranking = _rank_targets(state, targets, replace(options, channels=visual), context, allowed)
    if words:
        _require_words(ranking, _ask_in_words(state, Words(words), context), state.index)
    elif topic.text and SYSTEMS[options.system].reads_text:
        said = _ask_in_words(state, Words(topic.text, any_word=True), context, options.channels)
        _favour_topic_text(ranking, said)
    ruled_out = int(((ranking.probabilities >= CONFIDENT) & ~ranking.allowed).sum()) if targets else 0
    _apply_verdicts(ranking, context)

    candidates = np.flatnonzero(ranking.allowed)
    shots = candidates[best_first(ranking.scores[candidates], max(options.top, SMOOTHED_HITS))]
    ranking.probabilities[shots] = falling(ranking.probabilities[shots])
    if options.confident:
        shots = shots[ranking.probabilities[shots] >= CONFIDENT]
    hits = hits_of(state.index, shots[: options.top], ranking, options.looks_closely)
    places = np.argsort([target.is_described for target in targets], kind="stable").argsort()
    return Answer(hits, [ranking.fusions[place].kind for place in places], ruled_out)


def search_context(state: State, options: Options) -> SearchContext:
    return SearchContext(
        state.index,
        state.cast,
        state.models,
        expand=options.expand,
        right=[state.index.shot_number(shot) for shot in options.right],
        wrong=[state.index.shot_number(shot) for shot in options.wrong],
        norm=SYSTEMS[options.system].norm,
    )


def _rank_targets(
    state: State, targets: tuple[Target, ...], options: Options, context: SearchContext, allowed: Array
) -> Ranking:
    if not targets:
        return Ranking(np.zeros(len(allowed)), allowed, probabilities=np.ones(len(allowed)))
    if len(targets) > 1:  # a wrong shot may well show one of them, so it teaches nothing about any
        context = replace(context, wrong=())
    # A description comes after the others, since it must hold while the topic's person is on screen.
    fusions: list[Fusion] = []
    for target in sorted(targets, key=lambda target: target.is_described):
        keyframes = keyframes_with_people(fusions) if target.is_described else None
        fusions.append(rank_target(state, target, options, replace(context, keyframes=keyframes)))
    shares: dict[str, Array] = {}
    for fusion in fusions:
        allowed &= fusion.looked_at
        for name, share in fusion.shares.items():
            shares[name] = shares.get(name, 0) + share
    estimates = [estimate(fusion) for fusion in fusions]
    probabilities = np.prod([each.values for each in estimates], axis=0)
    is_fitted = all(each.is_fitted for each in estimates)
    return Ranking(joined(state.index, fusions), allowed, probabilities, is_fitted, shares, fusions)


def _ask_in_words(
    state: State, query: Words, context: SearchContext, named: tuple[str, ...] = ()
) -> dict[str, Matches]:
    """By channel. Each scores the shots from 0, where the words are not found, to 1."""
    channels = [each for each in state.channels.values() if Words in each.accepts and (each.name in named or not named)]
    return {channel.name: matches for channel in channels for matches in channel.score(query, context)}


def _require_words(ranking: Ranking, by_channel: dict[str, Matches], index: Snapshot) -> None:
    """Beside a picture or a person, the words only choose among the shots. Alone, they rank them too."""
    scores = np.sum([matches.scores for matches in by_channel.values()], axis=0)
    if not (ranking.allowed & (scores > 0)).any():
        _report_files_without_text(index, ranking.allowed)
    ranking.allowed &= scores > 0
    ranking.quote = next(filter(None, (matches.quote for matches in by_channel.values())), None)
    if not ranking.fusions:
        ranking.scores = scores
        ranking.shares = {name: matches.scores for name, matches in by_channel.items()}


def _favour_topic_text(ranking: Ranking, by_channel: dict[str, Matches]) -> None:
    weight = TOPIC_TEXT_WEIGHT * ranking.scores.max()
    for name, matches in by_channel.items():
        ranking.shares[name] = weight * matches.scores
        ranking.scores = ranking.scores + ranking.shares[name]


def _apply_verdicts(ranking: Ranking, context: SearchContext) -> None:
    relevant = list(context.right)
    ranking.scores[relevant] += np.ptp(ranking.scores) + EPSILON  # above every other shot
    ranking.probabilities[relevant] = 1
    ranking.allowed[list(context.wrong)] = False


def _report_files_without_text(index: Snapshot, allowed: Array) -> None:
    searched = [index.sources[stem.decode()] for stem in np.unique(index.catalogue.shots["stem"][allowed])]
    if without := sum(not source.has_text for source in searched):
        notice = f"{without:,} of the {len(searched):,} files searched have no text at all, apart from their names."
        if any(
            not (source.still or source.has_text or source.is_covered_by(SpeechExtractor.name)) for source in searched
        ):
            notice += f" To search what is said in them, run {index.store.command_to_add(SpeechExtractor.name)}."
        notify(notice)
