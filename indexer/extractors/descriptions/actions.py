"""A vocabulary of everyday actions, and what a picture shows of each.

A picture's own vector is mostly about its set and its actors. Its likeness to each action's words is not.
"""

from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array, unit
from shotseek.features.models.runtime import cached
from shotseek.features.siglip import DIMENSIONS, SIGLIP, TextTower
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.storage.names import digest

FILE = Path(__file__).with_suffix(".txt")
"""Raise the extractor's version when this changes, since each stored baseline depends on it."""
PROMPT = "people {}"
SHARPNESS = 50
"""Turns cosines into logits."""
COMMONNESS_WEIGHT = 0.5
"""How far an action counts for less because much of the collection looks like it."""
FOCUS = 6
"""Logits for each standard deviation by which the clips favour one action over the others."""


def load_text_tower(models: LoadedModels) -> TextTower:
    return TextTower(models.file, models.runtime)


def action_names() -> list[str]:
    return [line for line in FILE.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def load_actions(models: LoadedModels) -> Array:
    """(actions, 768): each one's vector. They take seconds to work out, so they are kept in the user's cache."""
    prompts = [PROMPT.format(name) for name in action_names()]

    def prepare() -> bytes:
        tower = load_text_tower(models)
        return np.array([tower.embed(prompt) for prompt in prompts], "<f4").tobytes()

    kept = cached(f"actions-{digest(SIGLIP.sha256, prompts)}.f32", prepare)
    return np.frombuffer(kept if isinstance(kept, bytes) else kept.read_bytes(), "<f4").reshape(-1, DIMENSIONS)


def baselines(vectors: Array, actions: Array) -> Array:
    """(n,): a soft maximum of each picture's cosines with all actions.

    Some pictures are near every text. A description that beats this is a better account than anything everyday.
    """
    return np.asarray(np.logaddexp.reduce(SHARPNESS * vectors @ actions.T, axis=1) / SHARPNESS)


def log_shares(vectors: Array, actions: Array) -> Array:
    """(n, actions): the logarithm of the probability that each picture shows each action, if it shows one."""
    return np.asarray(SHARPNESS * (vectors @ actions.T - baselines(vectors, actions)[:, None]))


def shared_action(clips: list[Array], actions: Array, usual: Array) -> Array:
    """(768,): a blend of the actions that all of the clips show at some moment, as if it were a description's vector.

    Each clip is (frames, 768). `usual` has the vectors of some keyframes from across the collection.
    """
    commonness = np.log(np.exp(log_shares(usual, actions)).mean(0) + 1e-9)
    shown = np.mean([log_shares(frames, actions).max(0) for frames in clips], axis=0) - COMMONNESS_WEIGHT * commonness
    return unit(np.exp(FOCUS * (shown - shown.max()) / shown.std()) @ actions)
