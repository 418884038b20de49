"""Ground truth: `topic 0 shot judgment` or, for a sampled pool, `topic 0 shot stratum judgment`."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import NamedTuple, TypeAlias

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.common.tables import MAX_MEGABYTES, Columns, integer, line_error, parse_rows, word
from shotseek.common.text import quoted, read_text
from shotseek.eval.runs import SHOT, TOPIC, check_ids


class Judgment(NamedTuple):
    """A grade above 0 is relevant; one below 0 is pooled but not judged. Only sampled pools have strata."""

    grade: int
    stratum: str | None = None


Judgments: TypeAlias = Mapping[str, Judgment]
"""One topic's judgments, by shot."""
Qrels: TypeAlias = dict[str, dict[str, Judgment]]
"""Judgments by topic, and then by shot."""

_GRADE = "judgment|judgement|relevance|rel|grade"
_KEY: Columns = {TOPIC: word, "0|iter|iteration|Q0": word, SHOT: word}
_LAYOUTS: list[Columns] = [{**_KEY, _GRADE: integer}, {**_KEY, "stratum": word, _GRADE: integer}]

_adding = Lock()
"""Held while a file is read and rewritten, so that two threads do not lose each other's judgments."""


def read_qrels(path: Path) -> Qrels:
    """The judgments in a file of either layout. A file with none is an error."""
    qrels = _parsed(read_text(path, MAX_MEGABYTES), path)
    if not qrels:
        raise ShotseekError(f"{path} holds no judgments; each row is: topic 0 shot judgment")
    return qrels


def is_sampled(qrels: Qrels) -> bool:
    """Whether the judgments are a stratified sample of the pool, which calls for inferred AP."""
    return any(judgment.stratum for judgments in qrels.values() for judgment in judgments.values())


def add_judgments(path: Path, topic: str, grades: Mapping[str, int]) -> None:
    """Record the topic's `grades`, by shot, in place of any earlier ones. The file's other lines stay as they are."""
    check_ids(topic, *grades)
    with _adding:
        before = read_text(path, MAX_MEGABYTES) if path.exists() else ""
        expected = _parsed(before, path)
        if is_sampled(expected):
            raise ShotseekError(f"{path} is a sampled pool, which more judgments would bias; save to another file")
        expected.setdefault(topic, {}).update({shot: Judgment(int(grade)) for shot, grade in grades.items()})
        stale = {line for line, row in parse_rows(before, path, *_LAYOUTS) if row[0] == topic and row[2] in grades}
        kept = [line for number, line in enumerate(before.rstrip().split("\n"), 1) if line and number not in stale]
        added = [f"{topic} 0 {shot} {int(grade)}" for shot, grade in grades.items()]
        content = "\n".join([*kept, *added, ""])
        # Under a header that reorders the columns, the added rows would be misread.
        if grades and _parsed(content, path) != expected:
            raise ShotseekError(f"{path} does not have its columns in the standard order; save to another file")
        with replacing(path.resolve()) as draft:
            draft.write_bytes(content.encode())


def _parsed(content: str, path: Path) -> Qrels:
    qrels: Qrels = defaultdict(dict)
    for line, (topic, _, shot, *stratum, grade) in parse_rows(content, path, *_LAYOUTS):
        judgment = Judgment(grade, *stratum)
        if qrels[topic].setdefault(shot, judgment) != judgment:
            raise line_error(path, line, f"{quoted(shot)} already has a different judgment for this topic; keep one")
    return dict(qrels)
