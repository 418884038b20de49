"""Index and search judged collections through the command line: time, memory, size and mAP by group.

With --peer, the stock stack (tools/peer.py, two folders above a collection) runs on the same cores in the same run.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.judged import SHOTSEEK, Collection, measured, print_by_group, print_table


def ours(collection: Collection, kept: Path) -> tuple[list, dict[str, float]]:
    index, run = kept / f"{collection.folder.name}-default", kept / f"{collection.folder.name}.run"
    shutil.rmtree(index, ignore_errors=True)
    indexing = measured(collection.index_command(index))
    searching = measured([SHOTSEEK, "search", collection.topics, "--index", index, "--out", run])
    seconds = json.loads(Path(f"{run}.settings.json").read_text())["seconds"].values()
    size = sum(file.stat().st_size for file in index.rglob("*") if file.is_file())
    megabytes = max(indexing.megabytes, searching.megabytes)
    return [indexing.seconds, sum(seconds) / len(seconds), megabytes, round(size / 1e6)], collection.score(run)


def stock(collection: Collection, python: Path, kept: Path) -> tuple[list, dict[str, float]]:
    """Its own clock leaves out its imports. Each group takes the best of its three runs."""
    out = kept / f"{collection.folder.name}-stock"
    done = measured([python, collection.folder.parents[1] / "tools/peer.py", collection.folder, out])
    indexing, a_topic = (float(re.search(rf"{name}\t([\d.]+)", done.output)[1]) for name in ("index", "search"))
    scores = [collection.score(run) for run in out.glob("*.run")]
    return [indexing, a_topic, done.megabytes, ""], {group: max(each[group] for each in scores) for group in scores[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, metavar="PYTHON", help="the Python of the stock stack's environment")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the indexes and runs here")
    options = parser.parse_args()
    subprocess.run([SHOTSEEK, "models", "--download"], check=False, capture_output=True)
    rows, scores = [], {"Shotseek": {}} | ({"stock stack": {}} if options.peer else {})
    with tempfile.TemporaryDirectory() as scratch:
        for collection in (Collection(folder.resolve()) for folder in options.collections):
            figures, by_group = ours(collection, options.keep or Path(scratch))
            rows.append([collection.folder.name, "Shotseek", *figures])
            scores["Shotseek"] |= by_group
            if options.peer:
                theirs, by_group = stock(collection, options.peer, options.keep or Path(scratch))
                ratios = [f"{their / our:.2f}×" for their, our in zip(theirs[:2], figures, strict=False)]
                rows += [["", "stock stack", *theirs], ["", "times as fast", *ratios, "", ""]]
                scores["stock stack"] |= by_group
    print_table(["collection", "", "indexing, s", "a topic, s", "largest process, MB", "index, MB"], rows)
    print_by_group(scores)


if __name__ == "__main__":
    main()
