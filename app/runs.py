"""The result of a file of topics."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.eval.runs import RUN, write_run
from shotseek.hits import Hits, data_frame

SETTINGS = OutputKind("a run's settings", lambda path: opening_of(path).split()[:2] == [b"{", b'"shotseek":'])


@dataclass(frozen=True, repr=False)
class Run:
    """The hits for a file of topics, and how long each search took. Each field is keyed by topic number."""

    hits: dict[str, Hits]
    seconds: dict[str, float]
    refused: dict[str, str]
    """Why a topic could not be run."""

    def __repr__(self) -> str:
        hits = sum(map(len, self.hits.values()))
        return f"<Run: {len(self.hits):,} topics, {hits:,} hits, {len(self.refused):,} refused>"

    def to_pandas(self) -> Any:
        """As `Hits.to_pandas`, with a first column for the topic."""
        return data_frame([{"topic": topic} | hit.as_dict() for topic, hits in self.hits.items() for hit in hits])

    def write(self, out: Path, tag: str, settings: Mapping[str, object], *, overwrite: bool = False) -> None:
        """Write the run to `out` under the name shotseek-`tag`, and its `settings` to OUT.settings.json.

        Earlier runs are replaced, and other files only with `overwrite`.
        """
        rankings = {topic: [(hit.shot, hit.score) for hit in hits] for topic, hits in self.hits.items()}
        write_run(out, rankings, f"shotseek-{tag}", self.seconds, overwrite=overwrite)
        record = {"shotseek": version("shotseek"), **settings, "seconds": self.seconds, "refused": self.refused}
        for settings_file in run_outputs(out, overwrite)[1:]:
            settings_file.write(json.dumps(record, indent=2, default=str).encode())


def run_outputs(out: Path, overwrite: bool) -> list[Output]:
    """The run's file, and then that of its settings. A run that goes to a pipe or device gets no settings file."""
    run = Output(out, RUN, overwrite)
    if run.is_stream:
        return [run]
    return [run, Output(out.with_name(f"{out.name}.settings.json"), SETTINGS, overwrite)]
