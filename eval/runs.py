"""Runs, as TREC text (`topic Q0 shot rank score tag`) and as NIST's XML."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.common.tables import MAX_MEGABYTES, Columns, integer, line_error, number, parse_rows, text, word
from shotseek.common.text import decode, quoted, read_bytes
from shotseek.common.xml import Element, is_xml, parse_xml

Run: TypeAlias = dict[str, list[str]]
"""Each topic's shots, best first."""
Rankings: TypeAlias = Mapping[str, Sequence[tuple[str, float]]]
"""Each topic's (shot, score) pairs, best first."""

MAX_SHOTS = 1000
"""TRECVID's limit on the shots returned for a topic."""
TIE_STEP = 1e-6
"""The least gap put between tied scores. Near 0, neighbouring floats are too close for some readers to tell apart."""
LARGEST_SCORE = 1e30
"""Scores are clipped to this magnitude, which leaves room within float32 to lower tied ones."""

DOCTYPE = 'videoSearchResults SYSTEM "http://www-nlpir.nist.gov/projects/tv2017/dtds/videoSearchResults.dtd"'
SEARCHER = "X"
"""NIST asks for a searcher's id even in an automatic run, and its example gives this one."""
NOT_IN_XML = re.compile("[\ufffe\uffff]")
"""The characters that `check_ids` allows but XML cannot hold."""
_OWN_LINE = re.compile(rb"\S+ Q0 \S+ \d+ \S+ shotseek\S*")
"""A row of a text run that Shotseek wrote."""

TOPIC = "topic|topicid|query|queryid|qid"
"""The names that a header may give the topic column, in runs and in qrels."""
SHOT = "shot|shotid|doc|docid|docno"
"""The same for the shot column."""
_COLUMNS: Columns = {
    TOPIC: word,
    "Q0|iter|iteration": word,
    SHOT: word,
    "rank": number,
    "score|sim": number,
    "tag|run|runid": text,
}


def read_run(path: Path) -> Run:
    """Read either format. Text is ranked as by trec_eval, by score and then shot id, both descending; XML by seqNum."""
    data = read_bytes(path, MAX_MEGABYTES)
    rows = _xml_rows(parse_xml(data, path)) if is_xml(data) else _text_rows(decode(data, path), path)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for line, topic, shot, score in rows:
        if shot in scores[topic]:
            raise line_error(path, line, f"topic {quoted(topic)} lists the shot {quoted(shot)} twice; keep one")
        scores[topic][shot] = score
    if not scores:
        raise ShotseekError(f"{path} holds no results; give a run as TREC text or NIST's XML")
    return {topic: _ranked(shot_scores) for topic, shot_scores in scores.items()}


def _ranked(scores: Mapping[str, float]) -> list[str]:
    pairs = sorted(((score, shot) for shot, score in scores.items()), reverse=True)
    return [shot for _, shot in pairs]


def _is_own_run(path: Path) -> bool:
    """Whether Shotseek wrote this run. Any other is protected, because searching again cannot restore it."""
    opening = opening_of(path)
    if is_xml(opening):
        return b'pid="shotseek' in opening and b'desc="Shotseek run' in opening
    if not _OWN_LINE.match(opening):
        return False
    with path.open("rb") as lines:
        return all(_OWN_LINE.fullmatch(line.strip()) for line in lines)


RUN = OutputKind("a run", _is_own_run)


def write_run(
    path: Path, rankings: Rankings, tag: str, seconds: Mapping[str, float], *, overwrite: bool = False
) -> None:
    """Write each topic's first 1,000 shots in the order given: as XML if `path` ends in .xml, and else as text.

    `tag` names the run, and `seconds` is the time that each topic took. With `overwrite`, a file that is not one of
    Shotseek's runs may be replaced.
    """
    rankings = {topic: ranking[:MAX_SHOTS] for topic, ranking in rankings.items()}
    for topic, ranking in rankings.items():
        check_ids(topic, *(shot for shot, _ in ranking))
    tag = re.sub(r"[^\w.+-]+", "_", tag) or "shotseek"
    content = _as_xml(rankings, tag, seconds) if path.suffix.lower() == ".xml" else _as_text(rankings, tag)
    Output(path, RUN, overwrite).write(content.encode())


def check_ids(*ids: str) -> None:
    """Refuse a topic or shot id that is not one word, or that holds control characters or undecodable bytes."""
    for name in ids:
        if name.split() != [name] or re.search(r"[\0-\x1f\ud800-\udfff]", name):
            raise ShotseekError(f"{quoted(name)} cannot be the id of a topic or shot; use one word")


def _text_rows(content: str, path: Path) -> Iterator[tuple[int, str, str, float]]:
    for line, (topic, _, shot, _, score, _) in parse_rows(content, path, _COLUMNS, extra=True):
        yield line, topic, shot, score


def _xml_rows(document: Element) -> Iterator[tuple[int, str, str, float]]:
    runs = list(document.all("videoSearchRunResult"))
    if len(runs) > 1:
        raise runs[1].error("a second run starts here; put each run in a file of its own")
    for result in document.all("videoSearchTopicResult"):
        topic = result.need("tNum")
        for item in result.all("item"):
            try:
                rank = integer(item.need("seqNum"))
            except ValueError as error:
                raise item.error(f"the seqNum {quoted(item.get('seqNum'))} {error}; give the shot's rank") from None
            yield item.line, topic, item.need("shotId"), -rank


def _strictly_decreasing(scores: Sequence[float]) -> Iterator[np.float32]:
    """The scores as float32, each lowered if need be to lie under the one before: readers sort by score alone."""
    previous = np.float32(np.inf)
    finite = np.nan_to_num(np.array(scores, np.float64)).clip(-LARGEST_SCORE, LARGEST_SCORE)
    for score in finite.astype(np.float32):
        if score >= previous:
            score = min(previous - np.float32(TIE_STEP), np.nextafter(previous, np.float32(-np.inf)))
        yield score
        previous = score


def _as_text(rankings: Rankings, tag: str) -> str:
    lines = []
    for topic, ranking in rankings.items():
        scores = _strictly_decreasing([score for _, score in ranking])
        for rank, ((shot, _), score) in enumerate(zip(ranking, scores, strict=True), 1):
            lines.append(f"{topic} Q0 {shot} {rank} {score!s} {tag}\n")
    return "".join(lines)


def _as_xml(rankings: Rankings, tag: str, seconds: Mapping[str, float]) -> str:
    root = ElementTree.Element("videoSearchResults")
    run = ElementTree.SubElement(
        root, "videoSearchRunResult", pType="F", pid=tag, priority="1", exampleSet="A", desc=f"Shotseek run {tag}"
    )
    for topic, ranking in rankings.items():
        elapsed = f"{seconds.get(topic, 0):.3f}"
        result = ElementTree.SubElement(
            run, "videoSearchTopicResult", tNum=topic, elapsedTime=elapsed, searcherId=SEARCHER
        )
        for rank, (shot, _) in enumerate(ranking, 1):
            if NOT_IN_XML.search(topic + shot):
                raise ShotseekError(f"XML cannot hold the id in {quoted(f'{topic} {shot}')}; write the run as text")
            ElementTree.SubElement(result, "item", seqNum=str(rank), shotId=shot)
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {DOCTYPE}>\n{body}\n'
