"""Scoring every shot for one target: choose the channels, ask them, fuse, and expand."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import inform, notify
from shotseek.indexer.evidence.channel import Channel, Scale, SearchContext
from shotseek.indexer.evidence.queries import ExamplePicture, Faces, NamedPerson, Pictures, Query
from shotseek.indexer.extractors.registry import blamed
from shotseek.search.examples.subjects import LoadedExample, guess_type, load_examples
from shotseek.search.options import Options
from shotseek.search.recipes import choose_recipe
from shotseek.search.scoring.expansion import diffuse, expand
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS, System
from shotseek.search.topics.topic import Target, TopicType

CLEARLY_HUMAN = 0.9
"""A detector's score that animals and toys seldom reach."""


def rank_target(state: State, target: Target, options: Options, context: SearchContext) -> tuple[Fusion, TopicType]:
    """The evidence for a target, and the type that it was searched for as."""
    if target.person is not None:
        return _rank_person(state, NamedPerson(target.person), options, context), TopicType.PERSON
    if not target.examples:
        raise ShotseekError("a target needs an example, or the name of a person")
    _report_unusable(state, options.channels)
    examples = load_examples(target.examples, state)
    kind = target.type or guess_type(examples)
    fusion = _rank_examples(state, examples, kind, options, context)
    if target.type is None:
        if kind is TopicType.PERSON and not options.channels and not fusion.confident.any():
            as_object = _rank_examples(state, examples, TopicType.OBJECT, options, context)
            if _is_found_as_object(as_object, examples):
                fusion = as_object
                kind = TopicType.OBJECT
        inform(f"Searching for {'an' if kind is TopicType.OBJECT else 'a'} {kind}. If that is wrong, give --type.")
    _report_coverage(state, fusion)
    return fusion, kind


def _rank_person(state: State, query: NamedPerson, options: Options, context: SearchContext) -> Fusion:
    channels = [channel for channel in state.channels.values() if NamedPerson in channel.accepts]
    if not channels:
        raise ShotseekError("the index holds no faces: `shotseek index --add faces` describes them")
    fusion = Fusion(SYSTEMS[options.system], state.index)
    for channel in channels:
        fusion.add(channel, channel.score(query, context), 1)
    _report_coverage(state, fusion)
    return fusion


def _rank_examples(
    state: State, examples: Sequence[LoadedExample], kind: TopicType, options: Options, context: SearchContext
) -> Fusion:
    system = SYSTEMS[options.system]
    queries = _Queries(state, examples, kind, system)

    def can_answer(name: str) -> bool:
        channel = state.channels.get(name)
        return channel is not None and channel.extractor not in state.unusable and queries.of(channel) is not None

    recipe = choose_recipe(system, kind, state.channels, can_answer, options.channels)
    if kind is TopicType.PERSON and not options.channels and queries.faces is None:
        inform("No face was found in the examples, or none in the index, so the search goes by appearance.")
    fusion = Fusion(system, state.index)
    for name, weight in recipe.weights.items():
        channel = state.channels[name]
        with blamed(channel.extractor):
            fusion.add(channel, channel.score(queries.of(channel), context), weight)
    if context.expand or context.right or context.wrong:
        expand(fusion, recipe.expansion, context)
    if context.expand:
        diffuse(fusion, recipe.diffusion, context)
    return fusion


class _Queries:
    """A target's examples in each form that a channel may accept. Faces are looked for only if one asks for them."""

    def __init__(self, state: State, examples: Sequence[LoadedExample], kind: TopicType, system: System) -> None:
        self._state = state
        self._examples = examples
        self._kind = kind
        self._system = system

    def of(self, channel: Channel[Any]) -> Query | None:
        """None if the examples have nothing that the channel accepts."""
        if Pictures in channel.accepts:
            return self.pictures
        return self.faces if Faces in channel.accepts else None

    @cached_property
    def pictures(self) -> Pictures:
        if self._kind is TopicType.LOCATION and self._system.masks_people:
            return Pictures([example.scene() for example in self._examples])
        regions = [example.region for example in self._examples]
        return Pictures([ExamplePicture(each.picture, each.mask if self._system.masked else None) for each in regions])

    @cached_property
    def faces(self) -> Faces | None:
        if not len(self._state.cast.tracks):
            return None
        faces = list(filter(None, (example.aligned_face() for example in self._examples)))
        return Faces(faces) if faces else None


def _is_found_as_object(fusion: Fusion, examples: Sequence[LoadedExample]) -> bool:
    """Posters and pets have faces too. All portraits look alike, though, so a clearly human face needs geometry."""
    is_human = any(each.face and each.face.score >= CLEARLY_HUMAN for each in examples)
    trusted = [each for each in fusion.evidence.values() if not is_human or each.channel.scale is Scale.VERIFIED]
    return any(each.confident.any() for each in trusted)


def _report_unusable(state: State, named: Sequence[str]) -> None:
    """It is an error if the user has named only such channels."""
    extractors = [state.channels[name].extractor for name in named]
    for name, reason in state.unusable.items():
        if set(extractors) == {name}:
            raise ShotseekError(f"{name} cannot be searched, since {reason}")
        notify(f"The search does without {name}, since {reason}.")


def _report_coverage(state: State, fusion: Fusion) -> None:
    sources = state.index.sources.values()
    for name in dict.fromkeys(each.channel.extractor for each in fusion.evidence.values() if each.covered is not None):
        covered = sum(name in source.evidence for source in sources)
        fate = "ranked without it" if fusion.looked_at.all() else "left out"
        notify(
            f"The extractor {name} covers only {covered:,} of {len(sources):,} files, and the others are {fate}. "
            "`shotseek index` completes it."
        )
