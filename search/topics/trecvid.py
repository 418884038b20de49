"""TRECVID's topic files: one typed target (to 2015), a person at a location (2016-2018), a person's action (2019)."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.text import quoted
from shotseek.common.xml import Element
from shotseek.search.topics.fields import topic_number, within
from shotseek.search.topics.paths import Finder
from shotseek.search.topics.places import place_examples
from shotseek.search.topics.topic import Example, Target, Topic, TopicType, topic_type

ROLES = (TopicType.PERSON, TopicType.LOCATION, TopicType.OBJECT)
"""The XML attributes that name a topic's targets, such as person="Ann". Each is also that target's type."""


def xml_topics(document: Element, places: Path | None) -> list[Topic]:
    """The topics of a parsed file. `places` holds a folder of pictures for each location that a topic only names."""
    finder = Finder(document.path.parent)
    examples_of_place = cache(partial(place_examples, finder=finder, places=places))
    topics = []
    for element in document.all("videoInstanceTopic"):
        with within(f"{element.path}, line {element.line}"):
            topics.append(_topic(element, finder, examples_of_place))
    return topics


def _topic(element: Element, finder: Finder, examples_of_place: Callable[[str], tuple[Example, ...]]) -> Topic:
    """A topic that is well formed but cannot be run is returned with the reason, so that the others still run."""
    number = topic_number(element.get("num"))
    names = {role: name for role in ROLES if (name := element.get(role))}
    text = element.get("text") or " ".join([*names.values(), element.get("action")]).strip()
    if action := element.get("action"):
        return Topic(number, (), text, f"it asks for the action {quoted(action)}, and actions cannot be searched for")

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
        elif name and role is TopicType.LOCATION:
            pictures = examples_of_place(name)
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
    source, time = finder.source(image.get("src"))
    mask = image.get("mask")
    return Example(source, time, finder.file(mask) if mask else None)
