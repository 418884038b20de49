"""Scoring every shot for one target: channels, fusion, and expansion from the first hits or the user's verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import inform
from shotseek.indexer.channels.channel import Channel, Descriptor, Matches, Subject, Unit
from shotseek.indexer.channels.exhaustive import Exhaustive
from shotseek.indexer.channels.identity import Identity
from shotseek.indexer.channels.table import channels_of, identity_channel
from shotseek.indexer.storage.parts import Table, length
from shotseek.search.evidence import Evidence, Moment, gather
from shotseek.search.faces import FaceSearch
from shotseek.search.session import State
from shotseek.search.subjects import Shown, guess_type, show
from shotseek.search.systems import Recipe, System
from shotseek.search.topics.topic import Target, TopicType

EXPANDED = "+"  # marks the name of a channel that was asked again
SEEDS = 3  # first hits
MOST_JUDGED = 10  # of each verdict, used as examples; the rest only move to the top or out
WRONG_SAY = 0.3  # of a shot judged wrong, against one judged right


@dataclass(frozen=True)
class Method:
    system: System
    channels: Sequence[str] = ()
    expand: bool = True
    right: Sequence[int] = ()
    wrong: Sequence[int] = ()


@dataclass
class Ranking:
    evidence: dict[str, Evidence] = field(default_factory=dict)
    normalised: dict[str, Array] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def shares(self) -> dict[str, Array]:
        """What each channel gives each shot. Their sum is the score."""
        total = sum(self.weights.values()) or 1
        return {name: scores * self.weights[name] / total for name, scores in self.normalised.items()}

    @property
    def scores(self) -> Array:
        return np.asarray(sum(self.shares.values()))

    @property
    def sure(self) -> Array:
        return np.asarray(np.any([each.sure for each in self.evidence.values()], axis=0))

    @property
    def known(self) -> Array:
        """The shots that some channel has seen: for faces alone, those with a face."""
        return np.asarray(np.any([~np.isnan(each.scores).all(0) for each in self.evidence.values()], axis=0))

    def moment(self, state: State, shot: int) -> Moment | None:
        """From the channel that gave most, preferring one that knows where the target lies."""
        ranked = sorted(
            self.evidence,
            key=lambda name: (
                not self.evidence[name].scores[:, shot].max() >= self.evidence[name].channel.sure,
                -self.weights[name] * self.normalised[name][shot],
            ),
        )
        moments = (self.evidence[name].moment(state.index.catalogue, shot) for name in ranked)
        first = None
        for moment in filter(None, moments):
            if moment.box is not None:
                return moment
            first = first or moment
        return first


def rank_target(state: State, target: Target, method: Method) -> tuple[Ranking, TopicType]:
    if target.person is not None:
        channel = identity_channel(state.index.manifest.settings)
        matches = FaceSearch(channel, state.cast).by_person(
            state.cast.person(target.person), method.right, method.wrong
        )
        return _fused(state, {channel.name: [matches]}, {channel.name: 1}, method), TopicType.PERSON
    shown = show(target.examples, state.toolkit)
    kind = target.type or guess_type(shown)
    if target.type is None:
        inform(f"Taking the example for {'an' if kind is TopicType.OBJECT else 'a'} {kind}. --type says otherwise.")
    recipe = _recipe(state, shown, kind, method)
    ranking = _fused(state, _matches(state, shown, kind, recipe, method), recipe.weights, method)
    if recipe.expansion and (method.expand or method.right or method.wrong):
        _expand(state, ranking, recipe.expansion, method)
    return ranking, kind


def _recipe(state: State, shown: Sequence[Shown], kind: TopicType, method: Method) -> Recipe:
    """The system's first recipe that applies, cut down to the channels that can be used and that the user allows."""
    channels = channels_of(state.index.manifest.settings)

    def usable(name: str) -> bool:
        if name not in channels or (method.channels and name not in method.channels):
            return False
        return channels[name].descriptor.unit is not Unit.FACE or any(each.face for each in shown)

    recipes = method.system.recipes[kind]
    if method.channels:  # the recipe that knows most of them; a channel that it lacks gets a middling weight
        wanted = [name for name in method.channels if usable(name)]
        if not wanted:
            raise ShotseekError("no example shows a face, and --channels names only face channels: add another")
        recipe = max(recipes, key=lambda each: len(each.weights.keys() & wanted))
        middling = float(np.median(list(recipe.weights.values())))
        recipe = replace(recipe, weights={name: recipe.weights.get(name, middling) for name in wanted})
    else:
        recipe = next(each for each in recipes if usable(next(iter(each.weights))))
        if kind is TopicType.PERSON and method.system.adaptive and not any(each.face for each in shown):
            inform("No example shows a face, so the search goes by appearance.")
    return Recipe(
        *(
            {name: weight for name, weight in part.items() if usable(name)}
            for part in (recipe.weights, recipe.expansion)
        )
    )


def _matches(
    state: State, shown: Sequence[Shown], kind: TopicType, recipe: Recipe, method: Method
) -> dict[str, list[Matches]]:
    index, queries, found = state.index, dict[Descriptor, list[Table]](), {}
    for name in recipe.weights:
        channel = channels_of(index.manifest.settings)[name]
        descriptor = channel.descriptor
        if descriptor not in queries:
            describe = descriptor.describe_example or descriptor.describe
            subjects = (_subject(each, descriptor.unit, kind, method.system) for each in shown)
            queries[descriptor] = [describe(subject, state.toolkit) for subject in subjects if subject]
        if isinstance(channel, Exhaustive):
            channel = replace(channel, norm=method.system.norm)
        if isinstance(channel, Identity) and name in index.learned:
            examples = np.vstack([channel.vectors(query, index.learned[name]) for query in queries[descriptor]])
            found[name] = [
                FaceSearch(channel, state.cast).by_examples(examples, method.expand, method.right, method.wrong)
            ]
        else:
            found[name] = [channel.match(query, index) for query in queries[descriptor]]
    return found


def _subject(shown: Shown, unit: Unit, kind: TopicType, system: System) -> Subject | None:
    if unit is Unit.FACE:
        return shown.face_subject()
    if system.adaptive:
        return shown.subject(kind)
    return Subject(shown.region.picture, shown.region.mask if system.masked else None)


def _fused(state: State, found: Mapping[str, list[Matches]], weights: Mapping[str, float], method: Method) -> Ranking:
    ranking, system = Ranking(), method.system
    for name, matches in found.items():
        evidence = gather(channels_of(state.index.manifest.settings)[name], matches, state.index.catalogue, system)
        ranking.evidence[name] = evidence
        ranking.normalised[name] = system.normalise(name, system.pool(name, evidence.scores))
        ranking.weights[name] = weights[name] * (confidence(name, ranking.normalised[name]) if system.adaptive else 1)
    return ranking


def confidence(name: str, normalised: Array) -> float:
    return 1.0


def _expand(state: State, ranking: Ranking, weights: Mapping[str, float], method: Method) -> None:
    """Ask again with the first hits as examples. Geometry trusts only those that it has verified, or the user has."""
    scores = ranking.scores
    scores[list(method.wrong)] = -np.inf
    first = np.argsort(-scores, kind="stable")[: min(SEEDS, len(scores) // 10)].tolist() if method.expand else []
    right, wrong = list(method.right[:MOST_JUDGED]), list(method.wrong[:MOST_JUDGED])
    moments = {shot: ranking.moment(state, shot) for shot in {*first, *right, *wrong}}
    for name, weight in weights.items():
        channel = ranking.evidence[name].channel
        trusted = [shot for shot in first if name != "sift" or ranking.evidence[name].sure[shot]]
        liked, disliked = (
            _from_seeds(state, channel, {shot: moments[shot] for shot in seeds}, method.system)
            for seeds in (right or trusted, wrong)
        )
        ranking.normalised[name + EXPANDED] = liked - WRONG_SAY * disliked
        ranking.weights[name + EXPANDED] = weight


def _from_seeds(state: State, channel: Channel, seeds: Mapping[int, Moment | None], system: System) -> Array:
    index, rows = state.index, []
    for shot, moment in seeds.items():
        if moment is not None:
            keyframe = index.catalogue.keyframe_near(shot, moment.time)
            if length(query := channel.recall(index, keyframe, moment.box)):
                (row,) = gather(channel, [channel.match(query, index)], index.catalogue, system).scores
                row[shot] = np.fmax.reduce(np.delete(row, shot), initial=0)  # its likeness to itself is no evidence
                rows.append(row)
    if not rows:
        return np.zeros(length(index.catalogue.shots))
    return system.normalise(channel.name, system.pool(channel.name, np.array(rows)))
