"""Training the sliding-window detector: a linear SVM, with one round of hard negative mining."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from sklearn.linear_model import SGDClassifier

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.faces.reference.hog import HogModel, HogSettings, pyramid, windows_above
from shotseek.features.faces.reference.hog_features import CHANNELS, WINDOW, crop_features

RANDOM_NEGATIVES = 8_000
"""The number of random face-free windows that the first SVM learns from."""
HARD_NEGATIVES = 12_000
"""The most false positives of the first SVM that are added for the second."""
HARD_MARGIN = -1.0
"""A window with a lower SVM margin is not a hard negative, because it would not be a support vector."""
SCENE_STEP = 2**0.5
"""The ratio of a scene's pyramid levels. Closer levels would repeat the same negatives."""
EPOCHS = 12
"""The passes of stochastic gradient descent over the examples."""
LEARNING_RATE = 0.2
"""The step of the descent, before it is divided by the square root of the number of features."""


def train_hog(faces: Array, scenes: Callable[[], Iterable[Array]], scene_count: int, settings: HogSettings) -> HogModel:
    """Learn a detector from (n, 36, 36) grey crops of `faces`.

    `scenes` yields `scene_count` grey pictures without faces. It is called twice, so that they need not fit in memory.
    """
    rng = np.random.default_rng(0)
    positives = np.concatenate([faces, faces[:, :, ::-1]])
    windows_per_scene = math.ceil(RANDOM_NEGATIVES / scene_count)
    negatives = [window for scene in scenes() for window in _random_windows(scene, windows_per_scene, rng)]
    if not negatives:
        raise ShotseekError(f"the scenes are too small: give pictures of at least {WINDOW}×{WINDOW} px")
    model = _fit(positives, negatives, settings)
    return _fit(positives, negatives + _hard_windows(model, scenes()), settings)


def _random_windows(scene: Array, count: int, rng: np.random.Generator) -> list[Array]:
    levels = [level for level, _ in pyramid(scene, 1, SCENE_STEP)]
    if not levels:
        return []
    windows = []
    for index in rng.integers(len(levels), size=count):
        height, width = levels[index].shape
        x, y = rng.integers([width - WINDOW + 1, height - WINDOW + 1])
        windows.append(_window(levels[index], x, y))
    return windows


def _hard_windows(model: HogModel, scenes: Iterable[Array]) -> list[Array]:
    hardest: list[tuple[float, Array]] = []
    for scene in scenes:
        for level, _ in pyramid(scene, 1, SCENE_STEP):
            corners, margins = windows_above(model, level, HARD_MARGIN)
            hardest += [(margin, _window(level, *corner)) for corner, margin in zip(corners, margins, strict=True)]
        hardest = sorted(hardest, key=lambda pair: -pair[0])[:HARD_NEGATIVES]
    return [window for _, window in hardest]


def _window(level: Array, x: int, y: int) -> Array:
    return level[y : y + WINDOW, x : x + WINDOW].copy()


def _fit(positives: Array, negatives: list[Array], settings: HogSettings) -> HogModel:
    """Averaged gradient descent reads the float32 features in place; liblinear would need a copy 4 times as large."""
    features = crop_features(np.concatenate([positives, negatives]), settings.cell)
    mean = features.mean(0)
    features -= mean  # descent converges far sooner on centred features
    is_face = np.arange(len(features)) < len(positives)
    svm = SGDClassifier(
        alpha=settings.regularisation,
        learning_rate="constant",
        eta0=LEARNING_RATE / features.shape[1] ** 0.5,
        average=2 * len(features),
        max_iter=EPOCHS,
        tol=None,
        random_state=0,
    ).fit(features, is_face)
    weights = svm.coef_[0].astype(np.float32)
    bias = float(svm.intercept_[0] - weights @ mean)  # for features that are not centred
    side = WINDOW // settings.cell
    return HogModel(weights.reshape(CHANNELS, side, side), bias, settings.threshold)
