"""Topics in TOML, the form that people write by hand."""

import tomllib
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.search.topics.fields import topic_number, within
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.topic import Example, Target, Topic, TopicType, topic_type

Table: TypeAlias = dict[str, Any]

TARGET_KEYS = ("type", "person", "examples")
REGION_KEYS = ("mask", "box", "polygon")
LARGEST_NUMBER = 1e9  # beyond any picture's side or video's length; also keeps out inf and nan


def toml_topics(content: str, path: Path) -> list[Topic]:
    finder = Finder(path.parent)
    topics = []
    with within(str(path)):
        try:
            document = tomllib.loads(content)
        except (ValueError, RecursionError) as error:
            advice = "correct it (a path with backslashes goes in 'single quotes')"
            raise ShotseekError(f"this is not valid TOML: {error}; {advice}") from None
        for position, table in enumerate(_list(_table(document, "topic"), "topic"), 1):
            with within(f"[[topic]] {position}"):
                topics.append(_topic(table, finder))
    return topics


def toml_text(topic: Topic, folder: Path) -> str:
    """One [[topic]] table. Files below `folder` are named relative to it, so that the two can move together."""
    targets = [
        _filled(type=target.type, person=target.person, examples=[_written(one, folder) for one in target.examples])
        for target in topic.targets
    ]
    body = targets[0] if len(targets) == 1 else _filled(targets=targets)
    table = _filled(number=topic.number, text=topic.text) | body
    return tomli_w.dumps({"topic": table}).replace("[topic]", "[[topic]]", 1)


def _topic(value: object, finder: Finder) -> Topic:
    table = _table(value, "number", "text", "targets", *TARGET_KEYS)
    if type(table.get("number")) not in (int, str):
        raise ShotseekError("it needs a whole number or a word as its number; add a line such as number = 1")
    own = {key: table[key] for key in TARGET_KEYS if key in table}
    if own and "targets" in table:
        raise ShotseekError(f"it has both targets and {next(iter(own))}; move the latter into one of the targets")
    targets = tuple(_target(target, finder) for target in ([own] if own else _list(table, "targets")))
    if len(targets) > 2:
        raise ShotseekError("a topic has two targets at most; split it")
    if not targets and not _string(table, "text"):
        raise ShotseekError("it asks for nothing; give it examples, a person or a text")
    return Topic(topic_number(str(table["number"])), targets, _string(table, "text"))


def _target(value: object, finder: Finder) -> Target:
    table = _table(value, *TARGET_KEYS)
    examples = tuple(_example(example, finder) for example in _list(table, "examples"))
    kind, person = topic_type(_string(table, "type")), _string(table, "person")
    if not examples and not person:
        raise ShotseekError("a target needs examples or a person; add one, or give the topic a text alone")
    if person and kind in (TopicType.OBJECT, TopicType.LOCATION):
        raise ShotseekError(f"a named person is no {kind}; to ask for both, list two targets")
    return Target(examples, kind, person or None)


def _example(value: object, finder: Finder) -> Example:
    table = _table({"image": value} if isinstance(value, str) else value, "image", "time", *REGION_KEYS)
    if not _string(table, "image"):
        raise ShotseekError('an example has no image; write it as { image = "a.jpg" }')
    if sum(key in table for key in REGION_KEYS) > 1:
        raise ShotseekError("an example has more than one of mask, box and polygon; keep one")
    source, time = finder.source(_path(table, "image"))
    if "time" in table:
        if time is not None:
            raise ShotseekError("an example has both @SECONDS and a time; keep one")
        if not _is_number(table["time"]) or (time := float(table["time"])) < 0:
            raise ShotseekError(f"the time {quoted(table['time'])} is not seconds from the start; write time = 3.5")
    box = Box(*_numbers(table["box"], 4, "box = [x, y, width, height]")) if "box" in table else None
    if box and min(box.w, box.h) <= 0:
        raise ShotseekError(f"the box {quoted(table['box'])} is empty; write box = [x, y, width, height]")
    corners = [_numbers(corner, 2, "polygon = [[x, y], [x, y], [x, y]]") for corner in _list(table, "polygon")]
    if "polygon" in table and len(corners) < 3:
        raise ShotseekError("a polygon has fewer than three corners; add more")
    mask = finder.file(_path(table, "mask")) if _string(table, "mask") else None
    return Example(source, time, mask, box, tuple((x, y) for x, y in corners) or None)


def _table(value: object, *keys: str) -> Table:
    if not isinstance(value, dict):
        raise ShotseekError(f"{quoted(value)} is not a table; write one with the keys {', '.join(keys)}")
    table = {key.lower(): item for key, item in value.items()}
    if unknown := [key for key in table if key not in keys]:
        raise ShotseekError(f"the key {quoted(unknown[0])} is unknown; here you can use {', '.join(keys)}")
    if len(table) < len(value):
        raise ShotseekError("a key is given twice, in different letter case; keep one")
    return table


def _list(table: Table, key: str) -> list[object]:
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def _string(table: Table, key: str) -> str:
    if not isinstance(value := table.get(key, ""), str):
        raise ShotseekError(f"the {key} {quoted(value)} is not text; put it in quotes")
    return value.strip()


def _path(table: Table, key: str) -> str:
    """In "shots\\new.jpg" TOML sees a line feed, where its writer meant a separator and a letter."""
    return _string(table, key).translate({8: r"\b", 9: r"\t", 10: r"\n", 12: r"\f", 13: r"\r"})


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST_NUMBER


def _numbers(value: object, count: int, form: str) -> list[float]:
    if not isinstance(value, list) or len(value) != count or not all(map(_is_number, value)):
        raise ShotseekError(f"{quoted(value)} is not {count} numbers; write {form}")
    return [float(item) for item in value]


def _written(example: Example, folder: Path) -> Table:
    def name(file: Path) -> str:
        file = file.absolute()
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

    return _filled(
        image=name(example.source),
        time=None if example.time is None else float(example.time),
        mask=example.mask and name(example.mask),
        box=[float(side) for side in example.box or ()],
        polygon=[[float(x), float(y)] for x, y in example.polygon or ()],
    )


def _filled(**values: object) -> Table:
    return {key: value for key, value in values.items() if value not in (None, "", [])}
