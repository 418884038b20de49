"""Accuracy and time of each clusterer on a collection's labelled faces. All other tracks take part too."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.judged import Collection, print_table
from shotseek import Index
from shotseek.indexer.clustering.registry import CLUSTERERS

NEED_A_NUMBER = ("mutual-information",)


def rows_of(collection: Collection, kept: Path):
    labels = next(file for name in ("faces.tsv", "identities.tsv") if (file := collection.folder / name).exists())
    with tempfile.TemporaryDirectory() as scratch:
        people = Index(shutil.copytree(collection.indexed(kept).folder, Path(scratch, "index"))).people
        regulars = sum(person.tracks > 1 for person in people.ranked())
        for method in CLUSTERERS:
            began = time.perf_counter()
            people.cluster(method, regulars if method in NEED_A_NUMBER else None)
            seconds = time.perf_counter() - began
            yield [collection.folder.name, method, *vars(people.score(labels)).values(), f"{seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a folder in which indexes are kept")
    parser.add_argument("collections", type=Path, nargs="+")
    options = parser.parse_args()
    rows = (row for folder in options.collections for row in rows_of(Collection(folder), options.kept))
    print_table(["", "method", "WCP", "clusters", "purity", "coverage", "DER", "pairwise F1", "seconds"], rows)


if __name__ == "__main__":
    main()
