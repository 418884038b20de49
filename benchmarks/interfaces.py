"""Time the command line, the API and the web app on some indexes, such as a small one and a large one.

The indexes are only read. Figures are the median of three tries, in milliseconds.
"""

import argparse
import socket
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx

from benchmarks.judged import SHOTSEEK, measured, print_table
from shotseek import Example, Index, Target
from shotseek.search.examples import load_example
from shotseek.search.topics.files import read_topics

TRIES = 3
START_UP = 30  # seconds


def milliseconds(action) -> int:
    def once() -> float:
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return round(1000 * median(once() for _ in range(TRIES)))


def commands(folder: Path, targets: dict[str, Target]):
    def run(*arguments):
        return lambda: measured([SHOTSEEK, *arguments, "--index", folder])

    yield "`--help`", lambda: measured([SHOTSEEK, "--help"])
    for kind, target in targets.items():
        yield (
            f"`find`, {kind}",
            run("find", target.examples[0].source, "--mask", target.examples[0].mask, "--type", kind),
        )
    for command in ("find --text episode", "shots", "info", "people list"):
        yield f"`{command}`", run(*command.split())


def calls(folder: Path, targets: dict[str, Target]):
    index = Index(folder)
    yield "`Index()`", lambda: Index(folder)
    for kind, target in targets.items():
        yield f"`Index.find`, {kind}", lambda target=target: index.find(target)
    yield "`Index.find`, text", lambda: index.find(text="episode")
    yield "`Index.shots`", index.shots
    yield "`people.ranked`", index.people.ranked


@contextmanager
def served(folder: Path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [SHOTSEEK, "serve", "--index", folder, "--port", str(port)]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=START_UP, trust_env=False) as client,
    ):
        try:
            for _ in range(10 * START_UP):
                with suppress(httpx.ConnectError):
                    client.get("/api/state")
                    break
                time.sleep(0.1)
            yield client
        finally:
            server.terminate()


def routes(client: httpx.Client, targets: dict[str, Target]):
    def request(method: str, route: str, **options):
        return lambda: client.request(method, route, **options).raise_for_status()

    def uploaded(example: Example) -> dict:
        source = request("POST", "/api/uploads", content=example.source.read_bytes())().json()
        return {"source": source, "box": list(load_example(example).box)}

    for kind, target in targets.items():
        query = {"targets": [{"type": kind, "examples": [uploaded(target.examples[0])]}], "top": 100}
        yield f"`/api/search`, {kind}", request("POST", "/api/search", json=query)
    shot = request("POST", "/api/search", json=query)().json()["hits"][0]["shot"]
    yield "`/media/thumbnail`", request("GET", "/media/thumbnail", params={"shot": shot})
    for route in ("/api/library", "/api/people"):
        yield f"`{route}`", request("GET", route)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path, help="its first person topic and first object topic are the queries")
    parser.add_argument("indexes", type=Path, nargs="+")
    options = parser.parse_args()
    every = [topic.targets[0] for topic in read_topics(options.topics)]
    targets = {kind: next(target for target in every if target.type == kind) for kind in ("person", "object")}
    rows = defaultdict(list)
    for folder in options.indexes:
        with served(folder) as client:
            for jobs in (commands(folder, targets), calls(folder, targets), routes(client, targets)):
                for name, action in jobs:
                    rows[name].append(milliseconds(action))
    print_table(["", *(folder.name for folder in options.indexes)], ([name, *cells] for name, cells in rows.items()))


if __name__ == "__main__":
    main()
