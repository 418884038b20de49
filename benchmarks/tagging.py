"""How often `tag` names the right product first, with a collection's product examples as the catalogue."""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.judged import Collection, print_table
from shotseek.eval.qrels import read_qrels
from shotseek.search.topics.files import read_topics


def write_catalogue(collection: Collection, group: str, folder: Path) -> list[str]:
    """A sub-folder for each topic of the group, named by its number."""
    topics = [topic for topic in read_topics(collection.topics) if collection.groups[topic.number] == group]
    for topic in topics:
        (folder / topic.number).mkdir()
        for file in (file for example in topic.targets[0].examples for file in example.files):
            shutil.copy(file, folder / topic.number)
    return [topic.number for topic in topics]


def scored(collection: Collection, group: str, kept: Path) -> list:
    index = collection.indexed(kept)
    with tempfile.TemporaryDirectory() as folder:
        names = write_catalogue(collection, group, Path(folder))
        began = time.perf_counter()
        tags = index.tag(folder).tags
        seconds = time.perf_counter() - began
    qrels = read_qrels(collection.qrels)
    truth = defaultdict(set)
    for name in names:
        for shot in (shot for shot, judgment in qrels[name].items() if judgment.grade > 0):
            truth[shot].add(name)
    unjudged = {shot for name in names for shot, judgment in qrels[name].items() if judgment.grade < 0}
    firsts = {tag.shot: tag.name for tag in reversed(tags)}
    right = sum(firsts.get(shot) in own for shot, own in truth.items())
    others = {shot.shot for shot in index.shots()} - truth.keys() - unjudged
    tagged = len(others & firsts.keys())
    return [group, len(names), f"{right} of {len(truth)}", right / len(truth), f"{tagged} of {len(others)}", seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("collection", type=Path)
    parser.add_argument("groups", nargs="+", help="of topics, each of which becomes a catalogue")
    options = parser.parse_args()
    rows = (scored(Collection(options.collection), group, options.kept) for group in options.groups)
    print_table(["catalogue", "entries", "right name first", "share", "other shots tagged", "seconds"], rows)


if __name__ == "__main__":
    main()
