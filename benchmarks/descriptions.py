"""Descriptions and actions: accuracy, feedback, the models of probability, and speed against `transformers`.

The collections of descriptions and actions and those of instances are all run on indexes with `descriptions`.
"""

import argparse
import re
import shutil
import tempfile
import time
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import fit_probability, scale
from benchmarks.accuracy import Bench, feedback, variants
from benchmarks.judged import SHOTSEEK, Collection, measured, print_table
from shotseek import Index, build_index
from shotseek.search.engine import search_context
from shotseek.search.options import Options
from shotseek.search.ranking import rank_target
from shotseek.search.scoring import probability
from shotseek.search.topics.files import read_topics

LARGE_HOURS = 100
QUERIES = ("a rocket lifting off", "two people at a table", "a dog in the snow", "someone opening a door")
STOCK = """
import os, sys, time, multiprocessing
import av, torch
from transformers import SiglipVisionModel

def describe(path):
    with av.open(path) as video:
        taken = 0
        for frame in video.decode(video=0):
            if frame.time >= taken / 2:
                pixels = torch.from_numpy(frame.to_ndarray(format="rgb24", width=224, height=224)) / 127.5 - 1
                model(pixel_values=pixels.permute(2, 0, 1)[None])
                taken += 1

torch.set_num_threads(1)
torch.set_grad_enabled(False)
model = SiglipVisionModel.from_pretrained("google/siglip-base-patch16-224").eval()
began = time.perf_counter()
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    pool.map(describe, sys.argv[1:], 1)
print("seconds", time.perf_counter() - began)
"""


def cases_of(bench: Bench, absent_from: Index):
    for number, topic in enumerate(read_topics(bench.collection.topics)):
        for index in (bench.index("described"), absent_from) if len(topic.targets) == 1 else ():
            state = index._session.current()
            fusion = rank_target(state, topic.targets[0], Options(), search_context(state, Options()))
            judged = {} if index is absent_from else bench.grades[topic.number]
            grades = np.array([judged.get(shot, 0) for shot in state.index.shot_numbers])
            first = np.argsort(-fusion.scores, kind="stable")[: fit_probability.DEPTH]
            ((model, features),) = probability.features_of(fusion).items()
            rows = {name: values[first] for name, values in features.items()}
            group = bench.collection.groups[topic.number]
            fold = number % fit_probability.FOLDS
            emphasis = list(bench.collection.groups.values()).count(group) ** 0.5  # four topics say less than 200
            yield fit_probability.Case(model, group, fold, rows, grades[first], (grades > 0).sum(), False, emphasis)


def confidence(benches: list[Bench]) -> None:
    """Of the shipped models, which were fitted without `gist`."""
    rows = []
    for bench in benches:
        groups = bench.collection.groups
        for group in dict.fromkeys(groups.values()):
            topics = [topic for topic in groups if groups[topic] == group]
            hits = bench.hits("described")
            grades = np.array([bench.grades[t].get(hit.shot, 0) for t in topics for hit in hits[t] if hit.confident])
            relevant = sum(grade > 0 for topic in topics for grade in bench.grades[topic].values())
            rows.append([group, (grades > 0).sum() / max(1, (grades >= 0).sum()), (grades > 0).sum() / relevant])
    print_table(["Confident hits", "precision", "recall"], [*rows, ["mean", *np.mean([row[1:] for row in rows], 0)]])


def adding(collection: Collection, kept: Path, python: Path) -> None:
    """Ours is the whole command. The stock figure leaves out its imports and the loading of its model."""
    with tempfile.TemporaryDirectory() as scratch:
        index = shutil.copytree(collection.indexed(kept).folder, Path(scratch, "index"))
        before = Index(index).info()
        ours = measured([SHOTSEEK, "index", "--add", "descriptions", "--index", index]).seconds
        megabytes = (Index(index).info().bytes - before.bytes) / 1e6 / (before.seconds / 3600)
    stock = measured([python, "-c", STOCK, *sorted(collection.folder.glob("media/*"))])
    theirs = float(re.search(r"seconds ([\d.]+)", stock.output)[1])
    print_table(
        ["adding, s", "transformers, s", "times as fast", "MB an hour"], [[ours, theirs, theirs / ours, megabytes]]
    )


def enlarged(real: Path) -> Path:
    """A synthetic index with the descriptions alone, which is all that such a search reads."""
    large = real.with_name(f"{real.name}-{LARGE_HOURS}h")
    with tempfile.TemporaryDirectory() as scratch:
        alone = shutil.copytree(real, Path(scratch, "index"))
        build_index(index=alone, drop="faces,sift,appearance,classical")
        scale.built(alone, LARGE_HOURS, large)
    return large


def querying(folder: Path) -> list:
    index = Index(folder)
    index.find(describe="warming up")
    seconds = []
    for query in QUERIES:
        began = time.perf_counter()
        index.find(describe=query)
        seconds.append(time.perf_counter() - began)
    cold = measured([SHOTSEEK, "find", "--describe", QUERIES[0], "--index", folder]).seconds
    return [folder.name, mean(seconds), cold]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("--described", type=Path, nargs="+", default=[], help="collections of descriptions and actions")
    parser.add_argument("--fit", type=Path, metavar="INDEX", help="refit their probabilities, with this one as absent")
    parser.add_argument("--instances", type=Path, nargs="+", default=[], help="collections of people and things")
    parser.add_argument("--peer", type=Path, nargs=2, metavar=("PYTHON", "VIDEOS"), help="time adding, on a collection")
    parser.add_argument("--query", type=Path, metavar="VIDEOS", help="time a description, on it and on copies of it")
    options = parser.parse_args()
    described = [Bench(Collection(folder), options.kept) for folder in options.described]
    if options.fit:
        cases = [case for bench in described for case in cases_of(bench, Index(options.fit))]
        fit_probability.write_models(cases)
        fit_probability.print_confidence(fit_probability.cross_validated(cases))
    elif described:
        feedback(described, "described")
    if instances := [Bench(Collection(folder), options.kept) for folder in options.instances]:
        variants(instances, {"with descriptions": ("described", {})})
        confidence(instances)
    if options.peer:
        adding(Collection(options.peer[1]), options.kept, options.peer[0])
    if options.query:
        real = Collection(options.query).indexed(options.kept, "described").folder
        print_table(["index", "warm, s", "the command, s"], map(querying, (real, enlarged(real))))


if __name__ == "__main__":
    main()
