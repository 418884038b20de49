"""Topics in TOML, the form that people write by hand."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.features.in_memory import InMemory
from shotseek.search.topics.fields import topic_number, within
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.topic import Example, Target, Topic, TopicType, topic_type

Table: TypeAlias = dict[str, Any]

TARGET_KEYS = ("type", "person", "describe", "examples")
"""The keys of a target. A topic with a single target may hold them itself."""
REGION_KEYS = ("mask", "box", "polygon")
"""The keys that mark the target in an example. An example has one of them at most."""
LARGEST_NUMBER = 1e9
"""A bound beyond any picture's side or video's length. Comparing with it also rejects inf and nan."""
_BACKSLASH_ESCAPES = str.maketrans({"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r"})
"""Turns the control characters that TOML's escapes give back into what was typed."""


def toml_topics(content: str, path: Path) -> list[Topic]:
    """Parse `content`, the text of the file `path`. Pictures are looked for from that file's folder."""
    finder = Finder(path.parent)
    topics = []
    with within(str(path)):
        try:
            document = tomllib.loads(content)
        except (ValueError, RecursionError) as error:
            advice = "correct it (a path with backslashes goes in 'single quotes')"
            raise ShotseekError(f"this is not valid TOML: {error}; {advice}") from None
        tables = _list(_table(document, "topic"), "topic")
        for position, table in enumerate(tables, 1):
            with within(f"[[topic]] {position}"):
                topics.append(_topic(table, finder))
    return topics


def toml_text(topic: Topic, folder: Path) -> str:
    """One [[topic]] table. Files below `folder` are named relative to it, so that the two can move together."""
    targets = [
        _without_empty(
            type=target.type,
            person=target.person,
            describe=target.describe,
            examples=[_example_table(one, folder) for one in target.examples],
        )
        for target in topic.targets
    ]
    body = targets[0] if len(targets) == 1 else _without_empty(targets=targets)
    places = [place.as_posix() for place in topic.within]
    table = _without_empty(number=topic.number, title=topic.title, text=topic.text, words=topic.words, within=places)
    table |= body
    return tomli_w.dumps({"topic": table}).replace("[topic]", "[[topic]]", 1)


def _topic(value: object, finder: Finder) -> Topic:
    table = _table(value, "number", "title", "text", "words", "within", "targets", *TARGET_KEYS)
    if type(table.get("number")) not in (int, str):
        raise ShotseekError("it needs a whole number or a word as its number; add a line such as number = 1")
    inline_target = {key: table[key] for key in TARGET_KEYS if key in table}
    if inline_target and "targets" in table:
        key = next(iter(inline_target))
        raise ShotseekError(f"it has both targets and {key}; move the latter into one of the targets")
    written_targets = [inline_target] if inline_target else _list(table, "targets")
    targets = tuple(_target(target, finder) for target in written_targets)
    if len(targets) > 2:
        raise ShotseekError("a topic has two targets at most; split it")
    if not (targets or _string(table, "text") or _string(table, "words")):
        raise ShotseekError("it asks for nothing; give it examples, a person, a description or a text")
    places = tuple(finder.file(_path({"place": place}, "place")) for place in _list(table, "within"))
    texts = {key: _string(table, key) for key in ("text", "words", "title")}
    return Topic(topic_number(str(table["number"])), targets, within=places, **texts)


def _target(value: object, finder: Finder) -> Target:
    table = _table(value, *TARGET_KEYS)
    examples = tuple(_example(example, finder) for example in _list(table, "examples"))
    kind = topic_type(_string(table, "type"))
    person = _string(table, "person")
    description = _string(table, "describe")
    if not (examples or person or description):
        raise ShotseekError("a target needs examples, a person or describe; add one, or give the topic a text alone")
    if person and kind in (TopicType.OBJECT, TopicType.LOCATION, TopicType.ACTION):
        raise ShotseekError(f"a named person cannot have the type {kind}; to ask for both, list two targets")
    return Target(examples, kind, person or None, description or None)


def _example(value: object, finder: Finder) -> Example:
    table = _table({"image": value} if isinstance(value, str) else value, "image", "time", "end", *REGION_KEYS)
    if not _string(table, "image"):
        raise ShotseekError('an example has no image; write it as { image = "a.jpg" }')
    if sum(key in table for key in REGION_KEYS) > 1:
        raise ShotseekError("an example has more than one of mask, box and polygon; keep one")
    example = _timed(finder.example(_path(table, "image")), table)
    box = _box(table["box"]) if "box" in table else None
    polygon = _polygon(_list(table, "polygon")) if "polygon" in table else None
    mask = finder.file(_path(table, "mask")) if _string(table, "mask") else None
    return replace(example, mask=mask, box=box, polygon=polygon)


def _timed(example: Example, table: Table) -> Example:
    if "time" not in table and "end" not in table:
        return example
    if example.time is not None:
        raise ShotseekError("an example has both @SECONDS and a time; keep one")
    time = _seconds(table.get("time", 0))
    end = _seconds(table["end"]) if "end" in table else None
    if end is not None and end <= time:
        raise ShotseekError("an example does not end after its time; correct one of the two")
    return replace(example, time=time, end=end)


def _seconds(value: Any) -> float:
    if not _is_number(value) or value < 0:
        raise ShotseekError(f"the time {quoted(value)} is not seconds from the start; write time = 3.5")
    return float(value)


def _box(value: object) -> Box:
    form = "box = [x, y, width, height]"
    box = Box(*_numbers(value, 4, form))
    if min(box.w, box.h) <= 0:
        raise ShotseekError(f"the box {quoted(value)} is empty; write {form}")
    return box


def _polygon(values: list[object]) -> tuple[tuple[float, float], ...]:
    corners = [_numbers(corner, 2, "polygon = [[x, y], [x, y], [x, y]]") for corner in values]
    if len(corners) < 3:
        raise ShotseekError("a polygon has fewer than three corners; add more")
    return tuple((x, y) for x, y in corners)


def _table(value: object, *keys: str) -> Table:
    """Check that `value` is a table with no other keys than `keys`, and return it with its keys in lower case."""
    if not isinstance(value, dict):
        raise ShotseekError(f"{quoted(value)} is not a table; write one with the keys {', '.join(keys)}")
    table = {key.lower(): item for key, item in value.items()}
    if unknown := [key for key in table if key not in keys]:
        raise ShotseekError(f"the key {quoted(unknown[0])} is unknown; here you can use {', '.join(keys)}")
    if len(table) < len(value):
        raise ShotseekError("a key is given twice, in different letter case; keep one")
    return table


def _list(table: Table, key: str) -> list[object]:
    """The list under `key`. A single value counts as a list of one."""
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def _string(table: Table, key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise ShotseekError(f"the {key} {quoted(value)} is not text; put it in quotes")
    return value.strip()


def _path(table: Table, key: str) -> str:
    """In "shots\\new.jpg" TOML sees a line feed, where its writer meant a separator and a letter."""
    return _string(table, key).translate(_BACKSLASH_ESCAPES)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST_NUMBER


def _numbers(value: object, count: int, form: str) -> list[float]:
    if not isinstance(value, list) or len(value) != count or not all(map(_is_number, value)):
        raise ShotseekError(f"{quoted(value)} is not {count} numbers; write {form}")
    return [float(item) for item in value]


def _example_table(example: Example, folder: Path) -> Table:
    def name(file: Path | InMemory) -> str:
        if isinstance(file, InMemory):
            raise ShotseekError("a topic file cannot hold a picture from memory: save it, and give its path")
        file = file.absolute()
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

    return _without_empty(
        image=name(example.source),
        time=None if example.time is None else float(example.time),
        end=None if example.end is None else float(example.end),
        mask=example.mask and name(example.mask),
        box=[float(side) for side in example.box or ()],
        polygon=[[float(x), float(y)] for x, y in example.polygon or ()],
    )


def _without_empty(**values: object) -> Table:
    """A table of the values that are not empty."""
    return {key: value for key, value in values.items() if value not in (None, "", [])}
