"""The channels of SigLIP's vectors: `description` for words, `action` for clips, and `gist` for pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.common.text import quoted
from shotseek.features.siglip import TEXT_TOKENS, PictureTower
from shotseek.indexer.evidence.channel import (
    MOST_JUDGED,
    WRONG_WEIGHT,
    Channel,
    IndexedChannel,
    Matches,
    Scale,
    SearchContext,
    ShardContents,
)
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Clips, Description, ExamplePicture, Pictures, Seed
from shotseek.indexer.extractors.descriptions.actions import load_actions, load_text_tower, shared_action
from shotseek.indexer.extractors.descriptions.stored import EXTRACTOR, TABLE, stored_vectors
from shotseek.indexer.reading.snapshot import Learned
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import stack

LIKE_AN_ACTION = 0.85
"""A text that has this cosine with one of the vocabulary's actions is taken for an action."""
BASELINE_WEIGHTS = {True: 0.8, False: 0.25}
"""The share of a keyframe's baseline that is taken off, by whether the text is an action, as the baseline's are."""
USUAL_BASELINE = 0.12
"""It is put back, so that scores are on one scale whatever that share is."""
EXAMPLE_MARGIN = 0.1
"""The share of its target's sides that is kept around it."""
LOOK_WEIGHT = 0.1
"""Of a keyframe's likeness to the judged shots, against its cosine with the words, which varies far less."""


def load_picture_tower(models: LoadedModels) -> PictureTower:
    return PictureTower(models.file, models.runtime)


class Described(IndexedChannel[Description]):
    """Its files in each shard are the ones that all three channels read."""

    accepts = (Description,)

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if rows := stack(list(shard.stored(EXTRACTOR).of_keyframes(TABLE))):
            save_table(folder, TABLE, rows)

    def score(self, query: Description, context: SearchContext) -> list[Matches]:
        return _matches(_vector_of_words(query.text, context.models), context)


class Action(Channel[Clips]):
    """Puts into words what the clips have in common, and looks for that."""

    accepts = (Clips,)

    def score(self, query: Clips, context: SearchContext) -> list[Matches]:
        stored = stored_vectors(context.index)
        if not len(stored):
            return []
        tower = context.models.get(load_picture_tower)
        clips = [np.array([tower.embed(frame) for frame in frames]) for frames in query.examples]
        return _matches(shared_action(clips, context.models.get(load_actions), stored.sample), context)


class Gist(Channel[Pictures | Seed]):
    """Compares an example with whole keyframes. It knows what a thing is called, which DINOv2 does not."""

    accepts = (Pictures, Seed)
    scale = Scale.ABSOLUTE
    averages_examples = False

    def score(self, query: Pictures | Seed, context: SearchContext) -> list[Matches]:
        stored = stored_vectors(context.index)
        if not len(stored):
            return []
        if isinstance(query, Pictures):
            pictures = np.array(query.described(_describe_example, context.models))
        elif np.isnan(stored.baselines[query.keyframe]):
            return []
        else:
            pictures = stored.of_keyframes(np.array([query.keyframe]))
        return [Matches(context.index.catalogue.keyframe_units, scores) for scores in stored.likeness(pictures)]


def _describe_example(example: ExamplePicture, models: LoadedModels) -> Array:
    return models.get(load_picture_tower).embed(example.around_target(EXAMPLE_MARGIN)[0])


def _vector_of_words(text: str, models: LoadedModels) -> Array:
    if not (letters := "".join(filter(str.isalnum, text))):
        raise ShotseekError(f"the description {quoted(text)} has no words: say what the shot shows")
    if 2 * len(letters.encode("ascii", "ignore")) < len(letters):
        notify("Descriptions are understood well only in English.")
    tower = models.get(load_text_tower)
    if len(tower.tokens(text)) >= TEXT_TOKENS:
        raise ShotseekError(f"the description {quoted(text)} is too long for the model: keep it to about 40 words")
    return tower.embed(text)


def _matches(wanted: Array, context: SearchContext) -> list[Matches]:
    is_action = bool((context.models.get(load_actions) @ wanted).max() >= LIKE_AN_ACTION)
    scores = _fits(wanted, is_action, context)
    if context.right or context.wrong:
        scores = _with_feedback(wanted, is_action, scores, context)
    return [Matches(context.index.catalogue.keyframe_units, scores)]


def _fits(wanted: Array, is_action: bool, context: SearchContext) -> Array:
    """(keyframes,): how much nearer each is to a text's vector than to everyday actions at large."""
    stored = stored_vectors(context.index)
    scores: Array = stored.products(wanted[None])[0] - BASELINE_WEIGHTS[is_action] * (stored.baselines - USUAL_BASELINE)
    if context.keyframes is not None:
        scores[~context.keyframes] = np.nan
    return scores


def _with_feedback(wanted: Array, is_action: bool, scores: Array, context: SearchContext) -> Array:
    """Of an action, the judged shots say what is done. Their looks would only bring more of their sets and actors."""
    stored = stored_vectors(context.index)
    actions = context.models.get(load_actions)
    looks = np.zeros(len(scores))
    for shots, weight in ((context.right, 1), (context.wrong, -WRONG_WEIGHT)):
        if not len(keyframes := _matched_keyframes(shots, scores, context)):
            continue
        judged = stored.of_keyframes(keyframes)
        if is_action:
            wanted = wanted + weight * shared_action(list(judged[:, None]), actions, stored.sample)
        else:
            looks += weight * stored.likeness(judged).mean(0)
    return _fits(unit(wanted), is_action, context) if is_action else scores + LOOK_WEIGHT * looks


def _matched_keyframes(shots: Sequence[int], scores: Array, context: SearchContext) -> Array:
    spans = [context.index.catalogue.keyframe_units.of_shot(shot) for shot in shots[:MOST_JUDGED]]
    return np.array([own.start + np.nanargmax(scores[own]) for own in spans if not np.isnan(scores[own]).all()])
