"""Scoring every shot for one target: choose the channels, ask them, fuse, and expand."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import inform, notify
from shotseek.indexer.evidence.channel import Channel, Scale, SearchContext
from shotseek.indexer.evidence.queries import (
    Clips,
    Description,
    ExamplePicture,
    Faces,
    NamedPerson,
    Nearby,
    Pictures,
    Query,
)
from shotseek.indexer.extractors.descriptions.stored import EXTRACTOR as DESCRIPTIONS
from shotseek.indexer.extractors.registry import blamed
from shotseek.indexer.people.tracks import LEARNED_IDENTITY
from shotseek.search.examples.clips import action_frames
from shotseek.search.examples.subjects import LoadedExample, guess_type, load_examples, with_later_views
from shotseek.search.options import Options
from shotseek.search.recipes import choose_recipe
from shotseek.search.scoring.expansion import diffuse, expand, rerank
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.scoring.probability import CONFIDENT, estimate
from shotseek.search.scoring.scenes import carry_through_scenes
from shotseek.search.session import State
from shotseek.search.systems import SYSTEMS, System
from shotseek.search.topics.topic import Target, TopicType


def rank_target(state: State, target: Target, options: Options, context: SearchContext) -> Fusion:
    """The evidence for a target. Its `kind` is the type that it was searched for as."""
    if target.person is not None:
        return _rank_person(state, NamedPerson(target.person), options, context)
    if not target.examples and not target.describe:
        raise ShotseekError("a target needs an example, the name of a person or a description")
    if target.is_described:
        return _rank_described(state, target, options, context)
    _report_unusable(state, options.channels)
    examples = load_examples(target.examples, state)
    kind = target.type or guess_type(examples)
    examples = with_later_views(target.examples, examples, kind, state)
    rank_as = partial(_rank_examples, state, examples, options=options, context=context)
    fusion = rank_as(kind)
    if target.type is None:
        if fusion.kind is TopicType.PERSON and not options.channels:
            fusion = _as_object_if_better(fusion, examples, rank_as)
        article = "an" if fusion.kind is TopicType.OBJECT else "a"
        inform(f"Searching for {article} {fusion.kind}. If that is wrong, give --type.")
    if _is_by_face_alone(fusion, options):
        if any(each.has_clear_face for each in examples) or _confident_count(fusion):
            _add_scenes(state, fusion, context)
        else:
            inform("The face in the examples is too unclear to go by, so the search goes by hair and clothes.")
            fusion = rank_as(TopicType.CHARACTER)
    _report_coverage(state, fusion)
    return fusion


def _as_object_if_better(
    as_person: Fusion, examples: Sequence[LoadedExample], rank_as: Callable[[TopicType], Fusion]
) -> Fusion:
    found_as_person = _confident_count(as_person)
    if found_as_person and not any(each.may_be_a_picture for each in examples):
        return as_person
    as_object = rank_as(TopicType.OBJECT)
    is_better = _is_found_as_object(as_object, examples) and _confident_count(as_object) >= found_as_person
    return as_object if is_better else as_person


def _is_by_face_alone(fusion: Fusion, options: Options) -> bool:
    """Whether the search is for a person, by the face model only, and the user has left the channels to us."""
    return fusion.kind is TopicType.PERSON and fusion.evidence.keys() == {LEARNED_IDENTITY} and not options.channels


def _rank_person(state: State, query: NamedPerson, options: Options, context: SearchContext) -> Fusion:
    channels = [channel for channel in state.channels.values() if NamedPerson in channel.accepts]
    if not channels:
        raise ShotseekError(f"the index holds no faces: {state.index.store.command_to_add('faces')} describes them")
    fusion = Fusion(SYSTEMS[options.system], state.index, TopicType.PERSON)
    for channel in channels:
        fusion.add(channel, channel.score(query, context), 1)
    if _is_by_face_alone(fusion, options):
        _add_scenes(state, fusion, context)
    _report_coverage(state, fusion)
    return fusion


def _rank_described(state: State, target: Target, options: Options, context: SearchContext) -> Fusion:
    if reason := state.unusable.get(DESCRIPTIONS):
        raise ShotseekError(f"{DESCRIPTIONS} cannot be searched, since {reason}")
    if DESCRIPTIONS not in state.extractors:
        command = state.index.store.command_to_add(DESCRIPTIONS)
        raise ShotseekError(f"a search by description or for an action needs {DESCRIPTIONS}: add them with {command}")
    query = Description(target.describe) if target.describe else Clips(list(map(action_frames, target.examples)))
    fusion = Fusion(SYSTEMS[options.system], state.index, TopicType.ACTION)
    for channel in (channel for channel in state.channels.values() if type(query) in channel.accepts):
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
    fusion = Fusion(system, state.index, kind)
    for name, weight in recipe.weights.items():
        channel = state.channels[name]
        with blamed(channel.extractor):
            fusion.add(channel, channel.score(queries.of(channel), context), weight)
    if context.expand or context.right or context.wrong:
        expand(fusion, recipe.expansion, context)
    if recipe.reranking:
        rerank(fusion, recipe, queries.pictures, context)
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
        examples = self._examples
        if self._kind is TopicType.CHARACTER:  # a model of human faces takes all drawn ones for much the same
            examples = [each for each in examples if each.has_clear_face]
        faces = list(filter(None, (example.aligned_face() for example in examples)))
        return Faces(faces) if faces else None


def _add_scenes(state: State, fusion: Fusion, context: SearchContext) -> None:
    for channel in state.channels.values() if context.expand else ():
        if Nearby in channel.accepts and channel.extractor not in state.unusable:
            carry_through_scenes(fusion, channel, context)


def _confident_count(fusion: Fusion) -> int:
    return int((estimate(fusion).values >= CONFIDENT).sum())


def _is_found_as_object(fusion: Fusion, examples: Sequence[LoadedExample]) -> bool:
    """Posters and pets have faces too. All portraits look alike, though, so a clearly human face needs geometry."""
    is_human = any(each.has_clear_face for each in examples)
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
