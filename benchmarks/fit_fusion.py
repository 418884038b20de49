"""Fit the fusion's weights, and report what they score on topics that the fit has not seen.

Topics that share their channels and are all places, or all not, share weights. The weights go into search/systems.py.
The expansion's seeds come from the weights that are there now.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.judged import Collection, average_precision, print_by_group
from shotseek.eval.qrels import read_qrels
from shotseek.search.engine import search_context
from shotseek.search.options import Options
from shotseek.search.ranking import rank_target
from shotseek.search.scoring.fusion import confidence
from shotseek.search.systems import SYSTEMS
from shotseek.search.topics.files import read_topics
from shotseek.search.topics.topic import TopicType

SYSTEM = SYSTEMS["default"]
FOLDS = 5
SHRINKAGE = 1e-4


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    recipe: tuple
    scores: np.ndarray
    """(shots, channels), each scaled by its confidence."""
    grades: np.ndarray

    def precision(self, weights: np.ndarray) -> float:
        return average_precision(np.argsort(-self.scores @ weights, kind="stable"), dict(enumerate(self.grades)))


def cases_of(collection: Collection, kept: Path, profile: str):
    state, qrels = collection.indexed(kept, profile)._session.current(), read_qrels(collection.qrels)
    options = Options()
    for topic in read_topics(collection.topics):
        fusion = rank_target(state, topic.targets[0], options, search_context(state, options))
        judged = qrels[topic.number]
        grades = np.array([judged[shot].grade if shot in judged else 0 for shot in state.index.shot_numbers])
        scores = [
            term.scores * (1 + SYSTEM.confidence_gain * confidence(term.scores)) for term in fusion.terms.values()
        ]
        recipe = "place" if fusion.kind is TopicType.LOCATION else "other", *fusion.terms
        yield Case(collection.groups[topic.number], recipe, np.column_stack(scores), grades)


def fit(cases: list[Case]) -> np.ndarray:
    """Each relevant shot should outrank all irrelevant ones. The outer log keeps hopeless shots from ruling the fit."""
    sizes = Counter(case.group for case in cases)

    def loss(weights: np.ndarray) -> float:
        total = SHRINKAGE * weights @ weights
        for case in cases:
            scores = case.scores @ weights
            misses = np.logaddexp(0, logsumexp(scores[case.grades == 0]) - scores[case.grades > 0])
            total += np.log1p(misses).mean() / sizes[case.group]
        return total

    count = cases[0].scores.shape[1]
    return minimize(loss, np.full(count, 5.0), bounds=[(0, None)] * count, tol=1e-5).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--profile", default="default")
    options = parser.parse_args()
    by_recipe = defaultdict(list)
    for folder in options.collections:
        for case in cases_of(Collection(folder), options.kept, options.profile):
            by_recipe[case.recipe].append(case)
    results = {"fitted on all topics": defaultdict(list), f"{FOLDS}-fold cross-validation": defaultdict(list)}
    for (kind, *channels), cases in by_recipe.items():
        weights = fit(cases)
        print(f"{kind}, {len(cases)} topics:", dict(zip(channels, weights.round(1).tolist(), strict=True)))
        for fold in range(FOLDS):
            others = [case for at, case in enumerate(cases) if at % FOLDS != fold]
            unseen = fit(others) if others else np.ones(len(channels))
            for case in cases[fold::FOLDS]:
                for row, each in zip(results.values(), (weights, unseen), strict=True):
                    row[case.group].append(case.precision(each))
    print_by_group(
        {name: {group: float(np.mean(row[group])) for group in sorted(row)} for name, row in results.items()}
    )


if __name__ == "__main__":
    main()
