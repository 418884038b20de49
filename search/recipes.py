"""Choosing the channels and weights for one target, among those that can answer it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.indexer.evidence.channel import Channel
from shotseek.search.systems import Recipe, System
from shotseek.search.topics.topic import TopicType

UNFITTED = 0.05
"""The weight of a channel that the user adds to a recipe and that has none of its own, as a share of the greatest."""
OPTIONAL = "gist"
"""The channel that a recipe is whole without. It must not change what the others weigh."""


def choose_recipe(
    system: System,
    kind: TopicType,
    channels: Mapping[str, Channel[Any]],
    can_answer: Callable[[str], bool],
    named: Sequence[str],
) -> Recipe:
    """A recipe of only such channels as `can_answer`, and if the user has `named` any, of only those."""
    recipes = system.recipes[kind]
    if named:
        wanted = list(filter(can_answer, named))
        if not wanted:
            raise ShotseekError(
                "no channel in --channels can compare these examples, as with faces where there are none: add another"
            )
        recipe = _most_like(recipes, wanted)
    else:
        recipe = next((each for each in recipes if can_answer(next(iter(each.weights)))), recipes[-1])
        wanted = list(filter(can_answer, recipe.weights))
        if system.admits_plugins:
            wanted += [name for name, each in channels.items() if kind in each.weights and can_answer(name)]
        if not wanted:
            raise ShotseekError("the index has no channel for this search: add one with `shotseek index --add sift`")
    greatest = max(weight for name, weight in recipe.weights.items() if name != OPTIONAL)
    weights = {name: recipe.weights.get(name, greatest * channels[name].weights.get(kind, UNFITTED)) for name in wanted}
    return replace(
        recipe,
        weights=weights,
        expansion={name: weight for name, weight in recipe.expansion.items() if name in weights},
        reranking={name: weight for name, weight in recipe.reranking.items() if name in weights},
        diffusion={name: weight for name, weight in recipe.diffusion.items() if name in weights},
    )


def _most_like(recipes: Sequence[Recipe], wanted: list[str]) -> Recipe:
    """The first recipe that these channels fill, or else the one that knows most of them."""
    filled = [recipe for recipe in recipes if recipe.weights.keys() - {OPTIONAL} <= set(wanted)]
    return filled[0] if filled else max(recipes, key=lambda recipe: len(recipe.weights.keys() & wanted))
