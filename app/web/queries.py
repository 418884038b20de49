"""From the page's queries to the API's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shotseek import Box, Example, ShotseekError, Target
from shotseek.common.notices import collecting_notices
from shotseek.hits import Hits
from shotseek.records import Person
from shotseek.search.topics.topic import Topic
from shotseek.web.context import Context, described
from shotseek.web.specs import ExampleSpec, Query, Source, TargetSpec


def picture_of(source: Source, here: Context) -> Example:
    if source.file is None:
        return Example(here.pictures.find(source.upload or ""))
    file = here.library.file(source.file)
    return Example(here.library.index.media_of(file.id), None if file.still else source.time)


def person_of(target: TargetSpec, here: Context) -> Person:
    return here.library.index.people.person(*target.tracks, target.person or "")


def topic_of(query: Query, here: Context) -> Topic:
    """Without a number."""
    targets = tuple(_target(target, here) for target in query.targets)
    within: tuple[Path, ...] = (here.library.place(query.within),) if query.within else ()
    return Topic("", targets, words=query.text.strip(), within=within)


def hits_of(query: Query, here: Context, top: int, right: Sequence[str] = (), wrong: Sequence[str] = ()) -> Hits:
    if here.indexing.status.state == "running" and not here.library.files_by_id():
        raise ShotseekError("no file is indexed yet. This search runs by itself when the first ones are.")
    topic = topic_of(query, here)
    with here.models:
        return here.library.index.find(
            *topic.targets, text=topic.words, within=topic.within, top=top, right=right, wrong=wrong
        )


def answer_to(query: Query, here: Context, top: int, right: Sequence[str], wrong: Sequence[str]) -> dict[str, Any]:
    """The hits with all that the page shows of them."""
    with collecting_notices() as notices:
        hits = hits_of(query, here, top, right, wrong)
    files = here.library.files_by_path()
    shown = [{**hit.as_dict(), "file": files[hit.path].id} for hit in hits if hit.path in files]
    used = [described(files[path]) for path in {hit.path for hit in hits} if path in files]
    return {"hits": shown, "files": used, "notices": notices, "types": hits.types, "ruled_out": hits.ruled_out}


def _target(target: TargetSpec, here: Context) -> Target:
    if sum(map(bool, (target.examples, target.person, target.describe))) != 1:
        raise ShotseekError("a target needs examples, a person or a description: give one of them")
    if target.person:
        return Target(person=person_of(target, here).person)
    return Target([_example(each, here) for each in target.examples], target.type, describe=target.describe)


def _example(example: ExampleSpec, here: Context) -> Example:
    return replace(picture_of(example.source, here), box=example.box and Box(*example.box), end=example.end)
