"""Accuracy tables: systems side by side, each channel left out, feedback, compound topics and confidence."""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.judged import Collection, average_precision, print_by_group, print_table
from shotseek import TopicType
from shotseek.eval.qrels import read_qrels
from shotseek.search.topics.files import read_topics

JUDGED = 10
FEWEST_SHOTS = 2  # relevant to a compound topic
MOST_COMPOUNDS = 25  # of each kind
SYSTEMS = {
    "default": ("default", {}),
    "default, no face model": ("no-face-model", {}),
    "default, no learned model": ("plain", {}),
    "nii1": ("classic", {"system": "nii1"}),
    "nii1-l2": ("classic", {"system": "nii1-l2"}),
    "nii2": ("classic", {"system": "nii2"}),
}
CHANNELS = ("face", "sift", "whole", "patches")
PARTS = {
    "default": ("default", {}),
    "without expansion": ("default", {"expand": False}),
    **{f"without {name}": ("default", {"channels": tuple(set(CHANNELS) - {name})}) for name in CHANNELS},
}


class Bench:
    def __init__(self, collection: Collection, kept: Path) -> None:
        self.collection, self.name = collection, collection.folder.name
        self.index = cache(lambda profile="default": collection.indexed(kept, profile))
        self.topics = {topic.number: topic.targets[0] for topic in read_topics(collection.topics)}
        self.grades = {
            topic: {shot: judgment.grade for shot, judgment in judged.items()}
            for topic, judged in read_qrels(collection.qrels).items()
        }
        self.hits = cache(lambda profile, **options: self.index(profile).search(collection.topics, **options).hits)

    def score(self, hits) -> dict[str, float]:
        precisions = {topic: average_precision((hit.shot for hit in hits[topic]), self.grades[topic]) for topic in hits}
        return self.collection.by_group(precisions)

    def of_type(self, kind: TopicType) -> dict:
        return {number: target for number, target in self.topics.items() if target.type is kind}


def variants(benches: list[Bench], table: dict) -> None:
    rows = defaultdict(dict)
    for (name, (profile, options)), bench in product(table.items(), benches):
        rows[name] |= bench.score(bench.hits(profile, **options))
    print_by_group(rows)


def feedback(benches: list[Bench]) -> None:
    """The rest of the ranking is scored too, since moving the judged shots gains even if nothing is learned."""
    rows = defaultdict(dict)
    for bench in benches:
        before, judged = bench.hits("default"), {}
        for topic, hits in before.items():
            sure = [hit.shot for hit in hits if bench.grades[topic].get(hit.shot, 0) >= 0]
            judged[topic] = {shot: bench.grades[topic].get(shot, 0) for shot in sure[:JUDGED]}
        with tempfile.TemporaryDirectory() as scratch:
            lines = (f"{topic} 0 {shot} {grade}\n" for topic in judged for shot, grade in judged[topic].items())
            Path(scratch, "marks").write_text("".join(lines))
            after = bench.index().search(bench.collection.topics, feedback=Path(scratch, "marks")).hits
        rows["before"] |= bench.score(before)
        rows["after"] |= bench.score(after)
        rest = {topic: bench.grades[topic] | dict.fromkeys(judged[topic], -1) for topic in judged}
        for name, hits in (("before", before), ("after", after)):
            left = {t: average_precision((h.shot for h in hits[t]), rest[t]) for t in rest if 1 in rest[t].values()}
            rows[f"unjudged shots only, {name}"] |= bench.collection.by_group(left)
    print_by_group(rows)


def compounds(benches: list[Bench]) -> None:
    """Every person topic with every place or object topic; a shot is relevant if it is to both."""
    rows = []
    for bench, kind in product(benches, (TopicType.LOCATION, TopicType.OBJECT)):
        cases = []
        for pair in product(bench.of_type(TopicType.PERSON), bench.of_type(kind)):
            first, second = (bench.grades[topic] for topic in pair)
            both = {shot: min(first[shot], second[shot]) for shot in first if first[shot] and second.get(shot)}
            if sum(grade > 0 for grade in both.values()) >= FEWEST_SHOTS:
                cases.append((pair, both))
        precisions = []
        for pair, both in cases[:: len(cases) // MOST_COMPOUNDS + 1]:
            alone = [bench.hits("default")[topic] for topic in pair]
            rankings = [bench.index().find(*(bench.topics[topic] for topic in pair), top=1000), *alone]
            precisions.append([average_precision((hit.shot for hit in hits), both) for hits in rankings])
        if precisions:
            rows.append(
                [f"{bench.name}: person and {kind}", len(precisions), *map(mean, zip(*precisions, strict=True))]
            )
    print_table(["", "topics", "both targets", "the person alone", "the other alone"], rows)


def confidence(benches: list[Bench]) -> None:
    rows = []
    for bench, other in product(benches, repeat=2):
        for group in sorted(set(bench.collection.groups.values())):
            topics = [topic for topic, its in bench.collection.groups.items() if its == group]
            if other is bench:
                hits = [(hit, bench.grades[t].get(hit.shot, 0)) for t in topics for hit in bench.hits("default")[t]]
                sure = [grade for hit, grade in hits if hit.confident and grade >= 0]
                relevant = sum(grade > 0 for t in topics for grade in bench.grades[t].values())
                rows.append([group, bench.name, sum(sure) / relevant, sum(sure) / max(1, len(sure)), ""])
            elif bench.topics[topics[0]].type is TopicType.PERSON:
                fooled = sum(any(hit.confident for hit in other.index().find(bench.topics[t])) for t in topics)
                rows.append([group, other.name, "", "", f"{fooled} of {len(topics)}"])
    header = ["topics", "run against", "relevant shots confident", "confident hits relevant", "with a confident hit"]
    print_table(header, rows)


def untyped(benches: list[Bench]) -> None:
    """As `find` runs without --type."""
    scores = {}
    for bench in benches:
        topics = bench.topics.items()
        scores |= bench.score({n: bench.index().find(replace(target, type=None), top=1000) for n, target in topics})
    print_by_group({"type left to find": scores})


TABLES = {
    "systems": lambda benches: variants(benches, SYSTEMS),
    "channels": lambda benches: variants(benches, PARTS),
    "feedback": feedback,
    "compounds": compounds,
    "confidence": confidence,
    "untyped": untyped,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept, and made if they are missing")
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    options = parser.parse_args()
    benches = [Bench(Collection(folder), options.kept) for folder in options.collections]
    for name in options.only:
        print(f"{name}\n")
        TABLES[name](benches)


if __name__ == "__main__":
    main()
