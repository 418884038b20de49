"""Fit the models of a hit's probability, and report how they do on topics that the fit has not seen.

Each topic also runs on another collection, and on any further index, where all of its hits are wrong. A large
synthetic index, made by `benchmarks.scale` from the first collection, shows how the evidence changes with size.
"""

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import synthetic
from benchmarks.judged import Collection, print_table
from shotseek import Index, TopicType
from shotseek.common.plots import lines_svg
from shotseek.eval.qrels import read_qrels
from shotseek.search.engine import search_context
from shotseek.search.options import Options
from shotseek.search.ranking import rank_target
from shotseek.search.scoring import probability
from shotseek.search.topics.files import read_topics

FOLDS = 5
DEPTH = 100
"""So many of each search's first hits are fitted on. In a large index, they are spread over as many times more."""
WEIGHTS = {(True, False): 1, (False, False): 0.5, (True, True): 0.1, (False, True): 0.05}
"""Of a group's searches, by whether the target is there and the index is large. Copies say less than real footage."""
REGULARISATION = 30
"""scikit-learn's C."""
BINS = np.array([0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1])
PLAIN_CHANNELS = ("sift", "rgb", "colour", "bow")
"""Those of an index without models, for which the model of geometry is fitted."""


@dataclass(frozen=True, eq=False)
class Case:
    """One search's first hits, as one model sees them."""

    model: str
    group: str
    fold: int
    features: dict[str, np.ndarray]
    grades: np.ndarray
    relevant: float
    """How many shots of the index show the target, for each hit of which one is kept."""
    is_large: bool
    emphasis: float = 1
    """The weight of its group."""

    @property
    def setting(self) -> tuple[bool, bool]:
        return self.relevant > 0, self.is_large


def cases_of(collection: Collection, index: Index, absent_from: list[Index], large: Index):
    qrels = read_qrels(collection.qrels)
    for number, topic in enumerate(read_topics(collection.topics)):
        target = topic.targets[0]
        searches = [(each, Options()) for each in (index, *absent_from)]
        if target.type is not TopicType.PERSON and number % 2:
            searches += [(each, Options(channels=PLAIN_CHANNELS)) for each in (index, absent_from[-1])]
        if number % 2 == 0:
            searches.append((large, Options()))
        for searched, options in searches:
            state = searched._session.current()
            fusion = rank_target(state, target, options, search_context(state, options))
            judged = {} if searched in absent_from else qrels[topic.number]
            shots = map(synthetic.original, state.index.shot_numbers)
            grades = np.array([judged[shot].grade if shot in judged else 0 for shot in shots])
            step = max(1, len(grades) // probability.SMALL_INDEX)
            first = np.argsort(-fusion.scores, kind="stable")[::step][:DEPTH]
            # Where a face speaks beside the look, the look's model is the last.
            for model, features in list(probability.features_of(fusion).items())[-1:]:
                rows = {name: values[first] for name, values in features.items()}
                group = collection.groups[topic.number]
                relevant = (grades > 0).sum() / step
                yield Case(model, group, number // 2 % FOLDS, rows, grades[first], relevant, searched is large)


def fit(cases: list[Case]) -> LogisticRegression:
    """Each group counts alike, however many topics it has."""
    sizes = Counter((case.group, case.setting) for case in cases)
    weights = [case.emphasis * WEIGHTS[case.setting] / sizes[case.group, case.setting] for case in cases]
    row_weights = np.repeat(np.divide(weights, np.mean(weights)), [len(case.grades) for case in cases])
    grades = np.concatenate([case.grades for case in cases])
    rows = np.vstack([matrix(case) for case in cases])
    is_sure = grades >= 0
    return LogisticRegression(C=REGULARISATION, solver="newton-cholesky").fit(
        rows[is_sure], grades[is_sure] > 0, row_weights[is_sure]
    )


def matrix(case: Case) -> np.ndarray:
    return np.column_stack(list(case.features.values()))


def cross_validated(cases: list[Case]) -> dict[Case, np.ndarray]:
    predictions = {}
    for model, fold in {(case.model, case.fold) for case in cases}:
        own = [case for case in cases if case.model == model]
        fitted = fit([case for case in own if case.fold != fold])
        for case in own:
            if case.fold == fold:
                predicted = fitted.predict_proba(matrix(case))[:, 1].clip(max=probability.SUREST)
                predictions[case] = probability.falling(predicted)
    return predictions


def print_confidence(predictions: dict[Case, np.ndarray]) -> None:
    by_group = defaultdict(list)
    for case in sorted(predictions, key=lambda case: case.group):
        by_group[case.group].append(case)
    rows = []
    for group, cases in by_group.items():
        present = [case for case in cases if case.relevant]
        grades = np.concatenate([case.grades[predictions[case] >= probability.CONFIDENT] for case in present])
        right = (grades > 0).sum()
        fooled = [predictions[case][0] >= probability.CONFIDENT for case in cases if not case.relevant]
        recall = right / sum(case.relevant for case in present)
        rows.append([group, right / max(1, (grades >= 0).sum()), recall, float(np.mean(fooled))])
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
    print_table(["", "precision", "recall", "absent targets with a confident hit"], rows)


def print_large(predictions: dict[Case, np.ndarray]) -> None:
    rows = []
    for group in sorted({case.group for case in predictions if case.relevant}):
        cases = [case for case in predictions if case.group == group]
        grades = np.concatenate([case.grades[predictions[case] >= probability.CONFIDENT] for case in cases])
        right = (grades > 0).sum()
        rows.append([group, right / max(1, (grades >= 0).sum()), right / sum(case.relevant for case in cases)])
    print_table(["In the large index", "precision", "recall"], rows)
    fooled = [each[0] >= probability.CONFIDENT for case, each in predictions.items() if not case.relevant]
    print(f"{sum(fooled)} of {len(fooled)} absent targets have a confident hit there.")


def plot_reliability(predictions: dict[Case, np.ndarray], file: Path) -> None:
    lines = {}
    for model in sorted({case.model for case in predictions}):
        cases = [case for case in predictions if case.model == model]
        grades = np.concatenate([case.grades for case in cases])
        predicted = np.concatenate([predictions[case] for case in cases])[grades >= 0]
        is_right = grades[grades >= 0] > 0
        bins = np.digitize(predicted, BINS)
        points = [(predicted[bins == each].mean(), is_right[bins == each].mean()) for each in np.unique(bins)]
        lines[f"the model of {model}"] = np.transpose(points)
    lines["perfect"] = np.array([[0, 1], [0, 1]])
    file.write_text(lines_svg(lines, "<title>Reliability</title>", "Stated probability", "Share that is right"))


def write_models(cases: list[Case]) -> None:
    models = json.loads(probability.FILE.read_text())
    for model in sorted({case.model for case in cases}):
        own = [case for case in cases if case.model == model]
        fitted = fit(own)
        values = np.round([*fitted.intercept_, *fitted.coef_[0]], 3).tolist()
        models[model] = dict(zip(["intercept", *own[0].features], values, strict=True))
    probability.FILE.write_text(json.dumps(models, indent=2) + "\n")


def report(cases: list[Case], plot: Path | None) -> None:
    everywhere = cross_validated(cases)
    predictions = {case: each for case, each in everywhere.items() if not case.is_large}
    print_confidence({case: each for case, each in predictions.items() if case.model != "geometry"})
    print("With the channels of an index without models\n")
    print_confidence({case: each for case, each in predictions.items() if case.model == "geometry"})
    print_large({case: each for case, each in everywhere.items() if case.is_large})
    if plot:
        plot_reliability(predictions, plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("collections", type=Path, nargs="+", help="two or more; the first is the others' stranger")
    parser.add_argument("--absent", type=Path, nargs="*", default=[], help="indexes that hold none of the targets")
    parser.add_argument("--large", type=Path, required=True, help="a synthetic index made from the first collection")
    parser.add_argument("--plot", type=Path, help="where to draw the reliability, as SVG")
    options = parser.parse_args()
    collections = [Collection(folder) for folder in options.collections]
    indexes = [collection.indexed(options.kept) for collection in collections]
    strangers = [indexes[1], *[indexes[0]] * (len(indexes) - 1)]
    cases = []
    for collection, index, stranger in zip(collections, indexes, strangers, strict=True):
        cases += cases_of(collection, index, [stranger, *map(Index, options.absent)], Index(options.large))
    write_models(cases)
    report(cases, options.plot)


if __name__ == "__main__":
    main()
