"""Scoring every shot for one target: choose the channels, ask them, fuse, and expand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import inform
from shotseek.indexer.channels.channel import Channel, Descriptor, Matches, Scale, Subject, Unit
from shotseek.indexer.channels.exhaustive import Exhaustive
from shotseek.indexer.channels.identity import Identity
from shotseek.indexer.channels.table import channels_of, identity_channel
from shotseek.indexer.storage.parts import Table
from shotseek.search.examples.subjects import Shown, guess_type, show
from shotseek.search.method import Method
from shotseek.search.scoring.expansion import diffuse, expand
from shotseek.search.scoring.faces import FaceSearch
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.session import State
from shotseek.search.systems import Recipe, System
from shotseek.search.topics.topic import Target, TopicType

UNFITTED = 0.05  # of a recipe's greatest weight, for a channel that the user adds to it
CLEARLY_HUMAN = 0.9  # a detector's score; animals and toys seldom reach it


def rank_target(state: State, target: Target, method: Method) -> tuple[Fusion, TopicType]:
    if target.person is not None:
        faces = FaceSearch(identity_channel(state.index.manifest.settings), state.cast, method)
        fusion = Fusion(method.system, state.index.catalogue)
        fusion.add(faces.channel, [faces.by_person(state.cast.person(target.person))], 1)
        return fusion, TopicType.PERSON
    if not target.examples:
        raise ShotseekError("a target needs an example, or the name of a person")
    shown = show(target.examples, state.toolkit)
    kind = target.type or guess_type(shown)
    fusion = _rank(state, shown, kind, method)
    if target.type is None:
        if kind is TopicType.PERSON and not method.channels and not fusion.sure.any():
            as_object = _rank(state, shown, TopicType.OBJECT, method)
            if _is_found_as_object(as_object, shown):
                fusion, kind = as_object, TopicType.OBJECT
        inform(f"Taking the example for {'an' if kind is TopicType.OBJECT else 'a'} {kind}. --type says otherwise.")
    return fusion, kind


def _is_found_as_object(fusion: Fusion, shown: Sequence[Shown]) -> bool:
    """Posters and pets have faces too. All portraits look alike, though, so a clearly human face needs geometry."""
    human = any(each.face and each.face.score >= CLEARLY_HUMAN for each in shown)
    witnesses = [each for each in fusion.evidence.values() if not human or each.channel.scale is Scale.VERIFIED]
    return any(each.sure.any() for each in witnesses)


def _rank(state: State, shown: Sequence[Shown], kind: TopicType, method: Method) -> Fusion:
    channels, fusion = channels_of(state.index.manifest.settings), Fusion(method.system, state.index.catalogue)

    def faces_to_compare() -> bool:
        return len(state.index.clusters) > 0 and any(each.face for each in shown)

    def usable(name: str) -> bool:
        allowed = name in channels and (name in method.channels or not method.channels)
        return allowed and (channels[name].descriptor.unit is not Unit.FACE or faces_to_compare())

    @cache
    def queries(descriptor: Descriptor) -> list[Table]:
        subjects = filter(None, (_subject(each, descriptor.unit, kind, method.system) for each in shown))
        return [(descriptor.describe_example or descriptor.describe)(subject, state.toolkit) for subject in subjects]

    recipe = _recipe(method.system.recipes[kind], usable, method.channels)
    if kind is TopicType.PERSON and not method.channels and not faces_to_compare():
        inform("No face was found in the examples, or none in the index, so the search goes by appearance.")
    for name, weight in recipe.weights.items():
        fusion.add(channels[name], _matches(state, channels[name], queries(channels[name].descriptor), method), weight)
    if recipe.expansion and (method.expand or method.right or method.wrong):
        expand(state.index, fusion, recipe.expansion, method)
    if recipe.diffusion and method.expand:
        diffuse(state.index, fusion, recipe.diffusion, method)
    return fusion


def _recipe(recipes: Sequence[Recipe], usable: Callable[[str], bool], named: Sequence[str]) -> Recipe:
    """The first recipe that applies, less the channels that cannot be used.

    For channels that the user names, the first recipe that they fill, or else the one that knows most of them.
    """
    if not named:
        recipe = next(each for each in recipes if usable(next(iter(each.weights))))
    elif wanted := list(filter(usable, named)):
        filled = (each for each in recipes if each.weights.keys() <= set(wanted))
        recipe = next(filled, max(recipes, key=lambda each: len(each.weights.keys() & wanted)))
        unfitted = UNFITTED * max(recipe.weights.values())
        recipe = replace(recipe, weights={name: recipe.weights.get(name, unfitted) for name in wanted})
    else:
        raise ShotseekError("there are no faces to compare, and --channels names only face channels: add another")
    first, again = ({name: part[name] for name in filter(usable, part)} for part in (recipe.weights, recipe.expansion))
    return replace(recipe, weights=first, expansion=again)


def _subject(shown: Shown, unit: Unit, kind: TopicType, system: System) -> Subject | None:
    if unit is Unit.FACE:
        return shown.face_subject()
    if kind is TopicType.LOCATION and system.masks_people:
        return shown.scene()
    return Subject(shown.region.picture, shown.region.mask if system.masked else None)


def _matches(state: State, channel: Channel, queries: Sequence[Table], method: Method) -> list[Matches]:
    index = state.index
    if isinstance(channel, Identity):
        examples = np.vstack([channel.vectors(query, index.learned[channel.name]) for query in queries])
        return [FaceSearch(channel, state.cast, method).by_examples(examples)]
    if isinstance(channel, Exhaustive):
        channel = replace(channel, norm=method.system.norm)
    return [channel.match(query, index) for query in queries]
