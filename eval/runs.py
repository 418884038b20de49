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

MAX_SHOTS = 1000  # TRECVID's limit for a topic
TIE_STEP = 1e-6  # parts tied scores near 0, where neighbouring floats are too close for some readers
LARGEST_SCORE = 1e30  # leaves room to step down within float32

DOCTYPE = 'videoSearchResults SYSTEM "http://www-nlpir.nist.gov/projects/tv2017/dtds/videoSearchResults.dtd"'
SEARCHER = "X"  # NIST asks for one even in an automatic run, and its example gives this
NOT_IN_XML = re.compile("[\ufffe\uffff]")
_OWN_LINE = re.compile(rb"\S+ Q0 \S+ \d+ \S+ shotseek\S*")

TOPIC, SHOT = "topic|topicid|query|queryid|qid", "shot|shotid|doc|docid|docno"
_COLUMNS: Columns = {
    TOPIC: word,
    "Q0|iter|iteration": word,
    SHOT: word,
    "rank": number,
    "score|sim": number,
    "tag|run|runid": text,
}


def read_run(path: Path) -> Run:
    """Text is ordered as trec_eval orders it, by score and then by shot id, both descending; XML by seqNum."""
    data = read_bytes(path, MAX_MEGABYTES)
    rows = _xml_rows(parse_xml(data, path)) if is_xml(data) else _text_rows(decode(data, path), path)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for line, topic, shot, score in rows:
        if shot in scores[topic]:
            raise line_error(path, line, f"topic {quoted(topic)} lists the shot {quoted(shot)} twice; keep one")
        scores[topic][shot] = score
    if not scores:
        raise ShotseekError(f"{path} holds no results; give a run as TREC text or NIST's XML")
    return {
        topic: [shot for _, shot in sorted(((score, shot) for shot, score in shots.items()), reverse=True)]
        for topic, shots in scores.items()
    }


def _is_own_run(path: Path) -> bool:
    """Another system's run, or one that was edited for a submission, cannot be made again by searching."""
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
    """Write each topic's (shot, score) pairs in the order given. `seconds` is the time that each topic took."""
    rankings = {topic: ranking[:MAX_SHOTS] for topic, ranking in rankings.items()}
    for topic, ranking in rankings.items():
        check_ids(topic, *(shot for shot, _ in ranking))
    tag = re.sub(r"[^\w.+-]+", "_", tag) or "shotseek"
    content = _as_xml(rankings, tag, seconds) if path.suffix.lower() == ".xml" else _as_text(rankings, tag)
    Output(path, RUN, overwrite).write(content.encode())


def check_ids(*ids: str) -> None:
    for name in ids:
        if name.split() != [name] or re.search(r"[\0-\x1f\ud800-\udfff]", name):
            raise ShotseekError(f"{quoted(name)} cannot be the id of a topic or shot; use one word")


def _text_rows(content: str, path: Path) -> Iterator[tuple[int, str, str, float]]:
    for line, (topic, _, shot, _, score, _) in parse_rows(content, path, _COLUMNS, extra=True):
        yield line, topic, shot, score


def _xml_rows(document: Element) -> Iterator[tuple[int, str, str, float]]:
    if later := list(document.all("videoSearchRunResult"))[1:]:
        raise later[0].error("a second run starts here; put each run in a file of its own")
    for result in document.all("videoSearchTopicResult"):
        topic = result.need("tNum")
        for item in result.all("item"):
            try:
                rank = integer(item.need("seqNum"))
            except ValueError as error:
                raise item.error(f"the seqNum {quoted(item.get('seqNum'))} {error}; give the shot's rank") from None
            yield item.line, topic, item.need("shotId"), -rank


def _falling(scores: Sequence[float]) -> Iterator[np.float32]:
    """The scores as float32, each lowered if need be to lie under the one before: readers sort by score alone."""
    previous = np.float32(np.inf)
    for score in np.nan_to_num(np.array(scores, np.float64)).clip(-LARGEST_SCORE, LARGEST_SCORE).astype(np.float32):
        if score >= previous:
            score = min(previous - np.float32(TIE_STEP), np.nextafter(previous, np.float32(-np.inf)))
        yield (previous := score)


def _as_text(rankings: Rankings, tag: str) -> str:
    return "".join(
        f"{topic} Q0 {shot} {rank} {score!s} {tag}\n"
        for topic, ranking in rankings.items()
        for rank, ((shot, _), score) in enumerate(zip(ranking, _falling([s for _, s in ranking]), strict=True), 1)
    )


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
