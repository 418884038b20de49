"""Time, memory and recall on synthetic indexes of several sizes, made from a collection's real index.

Each step runs in a process of its own. Memory is that process's peak, less the files that it has mapped.
"""

import argparse
import json
import tempfile
import threading
import time
from pathlib import Path
from statistics import mean

import numpy as np
import psutil

from benchmarks import synthetic
from benchmarks.judged import SHOTSEEK, Collection, apart, measured, print_table
from benchmarks.videos import excerpt
from shotseek import Index, remove_files
from shotseek.eval.qrels import read_qrels
from shotseek.features.codes import sign_bits
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.evidence import inverted
from shotseek.indexer.evidence.queries import ExamplePicture
from shotseek.indexer.evidence.vocabulary import vocabulary_of
from shotseek.indexer.extractors.sift.matching import PROBES
from shotseek.indexer.extractors.sift.queries import query_from_example
from shotseek.indexer.storage.manifest import Manifest
from shotseek.indexer.storage.manifest_file import read_manifest
from shotseek.indexer.storage.store import Store
from shotseek.search.examples.loading import load_example
from shotseek.search.topics.files import read_topics

TOPICS_A_TYPE, FIRST_HITS = 8, 20
FEATURES_A_TOPIC, NEAREST = 6, 10


class Memory:
    def __init__(self) -> None:
        self.gigabytes = 0.0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            now = psutil.Process().memory_info()
            self.gigabytes = max(self.gigabytes, (now.rss - getattr(now, "shared", 0)) / 1e9)
            time.sleep(0.02)


def timed(action, *arguments, **options):
    began = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - began, result


def deriving(folder: Path) -> dict:
    memory, manifest = Memory(), read_manifest(folder)
    seconds, _ = timed(publish, Store(folder), Manifest(manifest.settings), manifest)
    return {"Building the derived files, s": round(seconds), "its memory, GB": f"{memory.gigabytes:.1f}"}


def built(real: Path, hours: float, folder: Path) -> dict:
    """The figures of building the index. They are kept with it, for a later run that finds it there."""
    if not (record := folder.with_name(f"{folder.name}.json")).exists():
        synthetic.write_parts(real, hours, folder)
        record.write_text(json.dumps(apart(deriving, folder)))
    return json.loads(record.read_text())


def topics_of(collection: Collection, kind: str) -> list:
    return [topic for topic in read_topics(collection.topics) if topic.targets[0].type == kind][:TOPICS_A_TYPE]


def searching(folder: Path, collection: Collection) -> dict:
    """Topics are timed on their second run, when their share of the index is in the page cache."""
    memory, qrels = Memory(), read_qrels(collection.qrels)
    opening, index = timed(Index, folder)
    info, shards = index.info(), len(read_manifest(folder).derived.shards)
    figures = {
        "Shots": f"{info.shots:,}",
        "Size, GB": f"{info.bytes / 1e9:.1f}",
        "Shards": shards,
        "Opening, s": opening,
    }
    for kind in ("person", "object", "location"):
        topics = topics_of(collection, kind)
        first, second = ([timed(index.find, *topic.targets, top=1000) for topic in topics] for _ in range(2))
        shares = [precision(hits, qrels[topic.number]) for topic, (_, hits) in zip(topics, second, strict=True)]
        figures[f"{kind.upper()} topic, s"] = mean(seconds for seconds, _ in second)
        figures[f"{kind} topic's first run, s"] = mean(seconds for seconds, _ in first)
        figures[f"{kind} precision"] = f"{mean(shares):.2f}"
    return figures | {"Memory while searching, GB": f"{memory.gigabytes:.1f}"}


def precision(hits: list, judged: dict) -> float:
    """Of the first hits, the share that are copies of relevant shots. Those of shots judged -1 are left out."""
    grades = [judged[shot].grade if shot in judged else 0 for shot in (synthetic.original(hit.shot) for hit in hits)]
    known = np.array([grade > 0 for grade in grades if grade >= 0])
    return float(known[: min(FIRST_HITS, max(1, known.sum()))].sum() / min(FIRST_HITS, max(1, known.sum())))


def recall(folder: Path, collection: Collection) -> dict:
    """The share of a SIFT feature's nearest codes that the probed lists hold, against a search of all lists."""
    state, asked = Index(folder)._session.current(), []
    for topic in topics_of(collection, "object") + topics_of(collection, "location"):
        region = load_example(topic.targets[0].examples[0])
        values = query_from_example(ExamplePicture(region.picture, region.mask)).values
        asked.append(np.random.default_rng(0).permutation(values)[:FEATURES_A_TOPIC])
    codes, vocabulary = sign_bits(np.concatenate(asked)), vocabulary_of(state.index, "sift")

    def distances(lists: np.ndarray) -> np.ndarray:
        files = [shard.inverted_files["sift"] for shard in state.index.files("sift").shards]
        found = [file.search(codes, lists, NEAREST)[0] for file in files]
        return np.sort(np.hstack(found))[:, :NEAREST]

    probed = distances(inverted.probed_lists(state.index, "sift", codes, PROBES))
    exact = distances(np.tile(np.arange(len(vocabulary.words)), (len(codes), 1)))
    return {f"Recall of the {NEAREST} nearest features": f"{(probed <= exact[:, -1:]).mean():.2f}"}


def adding(folder: Path, collection: Collection) -> dict:
    """A minute of the collection's first video, through the command line, against the same in a new index."""
    with tempfile.TemporaryDirectory() as scratch:
        clip = excerpt(min(collection.folder.glob("media/*")), Path(scratch, "minute.mp4"), 60)
        added, alone = (measured([SHOTSEEK, "index", clip, "--index", each]) for each in (folder, Path(scratch, "new")))
        remove_files(clip, folder)
    return {"Adding a minute, s": f"{added.seconds:.0f} (alone, {alone.seconds:.0f})"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept; an hour takes 0.3 GB")
    parser.add_argument("collection", type=Path, help="of videos")
    parser.add_argument("hours", type=float, nargs="+")
    options = parser.parse_args()
    collection, columns = Collection(options.collection.resolve()), []
    for hours in options.hours:
        folder = options.kept.resolve() / f"synthetic-{hours:g}"
        figures = built(collection.indexed(options.kept).folder, hours, folder)
        for step in (searching, recall, adding):
            figures |= apart(step, folder, collection)
        columns.append(figures)
    rows = ([name, *(figures[name] for figures in columns)] for name in columns[0])
    print_table(["Hours", *(f"{hours:g}" for hours in options.hours)], rows)


if __name__ == "__main__":
    main()
