"""The channels of SigLIP's vectors: `description` for words and for clips of an action, and `gist` for pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.features.siglip import TEXT_TOKENS, UNKNOWN, PictureTower
from shotseek.indexer.evidence.channel import Channel, IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Clips, Description, ExamplePicture, Pictures, Seed
from shotseek.indexer.extractors.descriptions.actions import load_actions, load_text_tower, shared_action
from shotseek.indexer.extractors.descriptions.stored import EXTRACTOR, TABLE, stored_vectors
from shotseek.indexer.reading.snapshot import Learned
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.tables import stack

BASELINE_WEIGHT = 0.6
"""The share of a keyframe's baseline that is taken off. Short descriptions gain from more, and detailed ones lose."""
EXAMPLE_MARGIN = 0.1
"""The share of its target's sides that is kept around it."""
MOST_JUDGED = 10
"""So many shots of each verdict are learned from."""
RIGHT_WEIGHT = 0.04
"""Of a keyframe's likeness to the shots judged right, against its cosine with the words, which varies far less."""
WRONG_WEIGHT = 0.02


def load_picture_tower(models: LoadedModels) -> PictureTower:
    return PictureTower(models.file, models.runtime)


class Described(IndexedChannel[Description | Clips]):
    """Scores each keyframe by how much nearer it is to the words than to everyday actions at large."""

    accepts = (Description, Clips)

    def build(self, shard: ShardContents, learned: Learned | None, folder: Path) -> None:
        if rows := stack(list(shard.stored(EXTRACTOR).of_keyframes(TABLE))):
            save_table(folder, TABLE, rows)

    def score(self, query: Description | Clips, context: SearchContext) -> list[Matches]:
        stored = stored_vectors(context.index)
        if not len(stored):
            return []
        if isinstance(query, Description):
            wanted = _vector_of_words(query.text, context.models)
        else:
            tower = context.models.get(load_picture_tower)
            clips = [np.array([tower.embed(frame) for frame in frames]) for frames in query.examples]
            wanted = shared_action(clips, context.models.get(load_actions), stored.sample)
        scores = stored.products(wanted[None])[0] - BASELINE_WEIGHT * stored.baselines
        if context.keyframes is not None:
            scores[~context.keyframes] = np.nan
        like_right = _like_judged(context.right, scores, context)
        like_wrong = _like_judged(context.wrong, scores, context)
        scores += RIGHT_WEIGHT * like_right - WRONG_WEIGHT * like_wrong
        return [Matches(context.index.catalogue.keyframe_units, scores)]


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
    tower = models.get(load_text_tower)
    tokens = tower.tokens(text)
    if len(tokens) >= TEXT_TOKENS:
        raise ShotseekError(f"the description {quoted(text)} is too long for the model: keep it to about 40 words")
    if not any(map(str.isalnum, text)) or 4 * tokens.count(UNKNOWN) > len(tokens):
        raise ShotseekError(f"the model cannot read the description {quoted(text)}: write it in English")
    return tower.embed(text)


def _like_judged(shots: Sequence[int], scores: Array, context: SearchContext) -> Array | float:
    """Each keyframe's mean likeness to those at which these shots matched."""
    spans = [context.index.catalogue.keyframe_units.of_shot(shot) for shot in shots[:MOST_JUDGED]]
    matched = [own.start + np.nanargmax(scores[own]) for own in spans if not np.isnan(scores[own]).all()]
    if not matched:
        return 0.0
    stored = stored_vectors(context.index)
    return np.asarray(stored.likeness(stored.of_keyframes(np.array(matched))).mean(0))
