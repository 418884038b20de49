"""Accuracy tables: systems side by side, each channel left out, feedback, compound topics, dark faces."""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.judged import Collection, average_precision, print_by_group, print_table
from shotseek import Example, TopicType
from shotseek.eval.qrels import read_qrels
from shotseek.features.pictures import decode_jpeg
from shotseek.search.topics.files import read_topics

JUDGED = 10
FEWEST_SHOTS = 2  # relevant to a compound topic
MOST_COMPOUNDS = 25  # of each kind
MID_FACE = slice(45, 100), slice(30, 82)  # of an aligned crop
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


def feedback(benches: list[Bench], profile: str = "default") -> None:
    """The rest of the ranking is scored too, since moving the judged shots gains even if nothing is learned."""
    rows = defaultdict(dict)
    for bench in benches:
        before, judged = bench.hits(profile), {}
        for topic, hits in before.items():
            sure = [hit.shot for hit in hits if bench.grades[topic].get(hit.shot, 0) >= 0]
            judged[topic] = {shot: bench.grades[topic].get(shot, 0) for shot in sure[:JUDGED]}
        with tempfile.TemporaryDirectory() as scratch:
            lines = (f"{topic} 0 {shot} {grade}\n" for topic in judged for shot, grade in judged[topic].items())
            Path(scratch, "marks").write_text("".join(lines))
            after = bench.index(profile).search(bench.collection.topics, feedback=Path(scratch, "marks")).hits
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


def shades(benches: list[Bench]) -> None:
    """Each labelled portrait is an example. There are no labels of skin tone, so the face's lightness stands in."""
    rows = []
    for bench in benches:
        labels = bench.collection.folder / "identities.tsv"
        if not labels.exists():
            continue
        person_of = dict(line.split("\t") for line in labels.read_text().splitlines())
        index = bench.index()
        largest = {track.shot: track for track in sorted(index.people.tracks(), key=lambda track: track.box.h)}
        results = []
        for track in (largest[shot] for shot in person_of if shot in largest):
            hits = index.find(Example(track.path, box=track.box), type="person", confident=True, top=1000)
            is_right = [person_of.get(hit.shot) == person_of[track.shot] for hit in hits if hit.shot != track.shot]
            lightness = decode_jpeg(index.people.face(track.track))[MID_FACE].mean()
            results.append((lightness, is_right.count(True), is_right.count(False)))
        results.sort()
        tenth = len(results) // 10
        for name, some in (("darkest tenth", results[:tenth]), ("the rest", results[tenth:])):
            _, right, wrong = zip(*some, strict=True)
            rows.append([f"{bench.name}: {name}", len(some), sum(right), sum(wrong), mean(map(bool, wrong)) * 1.0])
    print_table(["", "examples", "right confident hits", "false ones", "examples with a false one"], rows)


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
    "shades": shades,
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
