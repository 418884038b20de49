"""What the benchmarks share: a judged collection, a measured command, and tables in Markdown."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

import shotseek

SHOTSEEK = Path(sys.executable).with_name("shotseek")


@dataclass(frozen=True)
class Collection:
    """A folder with media/, topics/, qrels.txt and groups.tsv, and perhaps shots.txt and collection.xml."""

    folder: Path

    @property
    def topics(self) -> Path:
        return next(self.folder.glob("topics/topics.*"))

    @property
    def footage(self) -> Path:
        """The collection whose media it is about. `tv-actions` has only further topics for `tv`."""
        return (
            self.folder if (self.folder / "media").exists() else self.folder.with_name(self.folder.name.split("-")[0])
        )

    @property
    def qrels(self) -> Path:
        return self.folder / "qrels.txt"

    @property
    def groups(self) -> dict[str, str]:
        return dict(line.split() for line in (self.folder / "groups.tsv").read_text().splitlines())

    def index_command(self, index: Path, *options: str) -> list:
        tables = ["--shots", self.folder / "shots.txt", "--collection", self.folder / "collection.xml"]
        return [SHOTSEEK, "index", self.folder / "media", "--index", index, *options, *tables * tables[1].exists()]

    def indexed(self, kept: Path, profile: str = "default") -> shotseek.Index:
        """Its index in the folder `kept`, made if it is not there yet. "described" is the default with descriptions."""
        index = kept / f"{self.footage.name}-{profile}"
        options = ["--add", "descriptions"] if profile == "described" else ["--profile", profile]
        if not index.exists():
            subprocess.run(Collection(self.footage).index_command(index, *options), check=True)
        return shotseek.Index(index)

    def by_group(self, values: Mapping[str, float]) -> dict[str, float]:
        grouped = defaultdict(list)
        for topic, group in self.groups.items():
            if topic in values:
                grouped[group].append(values[topic])
        return {group: mean(each) for group, each in grouped.items()}

    def score(self, run: Path) -> dict[str, float]:
        """mAP by group."""
        topics = shotseek.evaluate(self.qrels, run, skip_unjudged=True).topics
        return self.by_group({topic: measures["map"] for topic, measures in topics.items()})


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor_seconds: float
    megabytes: int
    """The peak of its largest process."""
    output: str


def measured(command: Sequence[object]) -> Measured:
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(output)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, round(peak / 1e6), output)


def apart(step, *arguments):
    """Run a step in a new process. A command that this one starts would else report this one's peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(step, *arguments).result()


def average_precision(shots: Iterable[str], grades: Mapping[str, int]) -> float:
    """Shots judged -1 are left out."""
    kept = [grades.get(shot, 0) for shot in shots if grades.get(shot, 0) >= 0]
    ranks = [rank for rank, grade in enumerate(kept, 1) if grade]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / sum(grade > 0 for grade in grades.values())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
    print()


def print_by_group(rows: Mapping[str, Mapping[str, float]]) -> None:
    groups = list(dict.fromkeys(group for row in rows.values() for group in row))
    lines = ([name, *(row.get(group, "") for group in groups), mean(row.values())] for name, row in rows.items())
    print_table(["", *groups, "mean"], lines)
