"""Training the sliding-window detector: a linear SVM, then again with the windows that fooled it."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from sklearn.linear_model import SGDClassifier

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.features.faces.reference.hog import HogModel, HogSettings, pyramid, windows_above
from shotseek.features.faces.reference.hog_features import CHANNELS, WINDOW, crop_features

RANDOM_NEGATIVES = 8_000
HARD_NEGATIVES = 12_000
HARD_MARGIN = -1.0  # a window below this would not be a support vector
SCENE_STEP = 2**0.5  # closer levels would repeat the same negatives
EPOCHS = 12
STEP = 0.2  # of the descent, before it is scaled to the number of features


def train_hog(faces: Array, scenes: Callable[[], Iterable[Array]], scene_count: int, settings: HogSettings) -> HogModel:
    """Learn from (n, 36, 36) grey face crops and grey face-free scenes, which are read twice, one at a time."""
    rng = np.random.default_rng(0)
    positives = np.concatenate([faces, faces[:, :, ::-1]])
    share = math.ceil(RANDOM_NEGATIVES / scene_count)
    negatives = [window for scene in scenes() for window in _random_windows(scene, share, rng)]
    if not negatives:
        raise ShotseekError(f"the scenes are too small: give pictures of at least {WINDOW}×{WINDOW} px")
    model = _fit(positives, negatives, settings)
    return _fit(positives, negatives + _hard_windows(model, scenes()), settings)


def _random_windows(scene: Array, count: int, rng: np.random.Generator) -> list[Array]:
    levels = [level for level, _ in pyramid(scene, 1, SCENE_STEP)]
    chosen = [levels[index] for index in rng.integers(len(levels), size=count)] if levels else []
    return [_window(level, *rng.integers(np.subtract(level.shape[::-1], WINDOW - 1))) for level in chosen]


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
    svm = SGDClassifier(
        alpha=settings.regularisation,
        learning_rate="constant",
        eta0=STEP / features.shape[1] ** 0.5,
        average=2 * len(features),
        max_iter=EPOCHS,
        tol=None,
        random_state=0,
    ).fit(features, np.arange(len(features)) < len(positives))
    weights, side = svm.coef_[0].astype(np.float32), WINDOW // settings.cell
    return HogModel(
        weights.reshape(CHANNELS, side, side), float(svm.intercept_[0] - weights @ mean), settings.threshold
    )
