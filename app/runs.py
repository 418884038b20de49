"""The result of a file of topics."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from shotseek.common.files import replacing
from shotseek.eval.runs import write_run
from shotseek.search.results import Hit


@dataclass(frozen=True)
class Run:
    """Each field is by topic number."""

    hits: dict[str, list[Hit]]
    seconds: dict[str, float]
    refused: dict[str, str]
    """Why a topic could not be run."""

    def write(self, out: Path, tag: str, settings: Mapping[str, object]) -> None:
        """Write the run, and beside it, in OUT.settings.json, how it was made."""
        rankings = {topic: [(hit.shot, hit.score) for hit in hits] for topic, hits in self.hits.items()}
        write_run(out, rankings, f"shotseek-{tag}", self.seconds)
        record = {"shotseek": version("shotseek"), **settings, "seconds": self.seconds, "refused": self.refused}
        with replacing(out.with_name(f"{out.name}.settings.json")) as draft:
            draft.write_text(json.dumps(record, indent=2, default=str))
