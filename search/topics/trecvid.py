"""TRECVID's topic files: one typed target (to 2015), a person at a location (2016-2018), a person's action (2019)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.common.xml import Element
from shotseek.search.topics.fields import topic_number, within
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.places import action_examples, place_examples
from shotseek.search.topics.topic import Example, Target, Topic, TopicType, topic_type

ROLES = (TopicType.PERSON, TopicType.LOCATION, TopicType.OBJECT, TopicType.ACTION)
"""The XML attributes that name a topic's targets, such as person="Ann". Each is also that target's type."""


def xml_topics(document: Element, places: Path | None) -> list[Topic]:
    """The topics of a parsed file. `places` holds a folder of examples for each location or action that is named."""
    finder = Finder(document.path.parent)

    @cache
    def examples_named(role: TopicType, name: str) -> tuple[Example, ...]:
        return (action_examples if role is TopicType.ACTION else place_examples)(name, finder, places)

    topics = []
    for element in document.all("videoInstanceTopic"):
        with within(f"{element.path}, line {element.line}"):
            topics.append(_topic(element, finder, examples_named))
    return topics


def _topic(element: Element, finder: Finder, examples_named: Callable[[TopicType, str], tuple[Example, ...]]) -> Topic:
    """A topic that is well formed but cannot be run is returned with the reason, so that the others still run."""
    number = topic_number(element.get("num"))
    names = {role: name for role in ROLES if (name := element.get(role))}
    text = element.get("text") or " ".join(names.values())

    # An example without a `target` attribute shows the topic's first target.
    default_role = next(iter(names)) if names else topic_type(element.get("type"))
    examples_by_role: dict[TopicType | None, list[Example]] = {role: [] for role in names or [default_role]}
    for image in element.all("imageExample"):
        role = topic_type(image.get("target")) or default_role
        examples_by_role.setdefault(role, []).append(_example(image, finder))
    if len(examples_by_role) > 2:
        raise ShotseekError("a topic has two targets at most; split it")

    targets = []
    for role, examples in examples_by_role.items():
        name = names.get(role, "") if role else ""
        if examples:
            targets.append(Target(tuple(examples), role))
        elif name and role is TopicType.PERSON:
            targets.append(Target(type=role, person=name))
        elif name and role is TopicType.ACTION:
            clips = examples_named(role, name)
            targets.append(Target(clips, role, describe=None if clips else name.replace("_", " ")))
        elif name and role is TopicType.LOCATION:
            pictures = examples_named(role, name)
            if not pictures:
                advice = "put some in a folder of that name, beside the topic file or in the folder of places"
                return Topic(number, (), text, f"the location {quoted(name)} has no pictures; {advice}")
            targets.append(Target(pictures, role))
        elif role or not text or len(examples_by_role) > 1:
            # Only a topic that is text alone, with no type and no other target, can do without examples.
            return Topic(number, (), text, f"its {role or 'target'} has no examples; add an imageExample")
    return Topic(number, tuple(targets), text)


def _example(image: Element, finder: Finder) -> Example:
    if not image.get("src"):
        raise ShotseekError("an imageExample has no src; name its picture")
    mask = image.get("mask")
    return replace(finder.example(image.get("src")), mask=finder.file(mask) if mask else None)
