"""Time every command, API call and web route once, on a small and a large input. The indexes are left as they are."""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.interfaces.calls import calls
from benchmarks.interfaces.commands import commands
from benchmarks.interfaces.inputs import add_detection_data, prepared
from benchmarks.interfaces.routes import routes
from benchmarks.judged import print_table
from shotseek.search.topics.files import read_topics

SMALL_STEP = 20  # the small input has one in so many of the detection data's pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path, help="its first person topic and first object topic are the queries")
    parser.add_argument("detection", type=Path, help="the folder of face detection data")
    parser.add_argument("small", type=Path, help="an index")
    parser.add_argument("large", type=Path, help="an index")
    options = parser.parse_args()
    every = [topic.targets[0] for topic in read_topics(options.topics)]
    targets = {kind: next(target for target in every if target.type == kind) for kind in ("person", "object")}
    rows = defaultdict(list)
    for index, step in ((options.small, SMALL_STEP), (options.large, 1)):
        with tempfile.TemporaryDirectory(dir=index.resolve().parent) as scratch:
            on = prepared(Path(scratch), index, targets)
            add_detection_data(on.folder, options.detection, step)
            for jobs in (commands, calls, routes):
                for name, action in jobs(on):
                    began = time.perf_counter()
                    action()
                    rows[name].append(f"{1000 * (time.perf_counter() - began):,.0f}")
                (on.index / "people.json").unlink()
    print_table(["Milliseconds", "Small", "Large"], ([name, *cells] for name, cells in rows.items()))


if __name__ == "__main__":
    main()
