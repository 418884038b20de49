"""The report's pictures, each with its caption. No caption holds a path."""

import re
from dataclasses import dataclass, replace

from shotseek import Example, Index, ShotseekError, Target
from shotseek.common.clock import clock
from shotseek.common.notices import notify
from shotseek.library import Library
from shotseek.media import marked_jpeg
from shotseek.report.folder import Folder

NAMED_BY_CONTENT = re.compile(r"[0-9a-f]{16}\.\w+")
"""As the pictures of a topic that was saved from the web app are."""
EXAMPLE_SIDE = 480
"""The longer side, in pixels, at which a topic's examples are shown."""


@dataclass(frozen=True)
class Figure:
    address: str | None
    """The picture's URL, relative to the page. None if the picture is missing or unreadable."""
    caption: str


class Figures:
    """Makes the report's pictures as the page asks for them, and stores them in its folder."""

    def __init__(self, index: Index, folder: Folder) -> None:
        self._library = Library(index)
        self._folder = folder
        self._shots: dict[str, Figure] = {}

    def shot(self, shot: str) -> Figure:
        """The thumbnail of the shot with this id."""
        if shot not in self._shots:
            self._shots[shot] = self._shot(shot)
        return self._shots[shot]

    def examples(self, target: Target) -> list[Figure]:
        """The face of the person that `target` names, if any, and then its examples with their masks."""
        figures = [self._person(target.person)] if target.person else []
        return figures + [self._example(example, number) for number, example in enumerate(target.examples, 1)]

    def _shot(self, shot: str) -> Figure:
        try:
            found = self._library.index.shot(shot)
        except ShotseekError:
            return Figure(None, "not in the index")
        caption = f"{found.path.name} at {clock(found.start)}" if found.end else found.path.name
        return Figure(self._folder.add(self._library.thumbnail(found)), caption)

    def _example(self, example: Example, number: int) -> Figure:
        name = f"Example {number}" if NAMED_BY_CONTENT.fullmatch(example.source.name) else example.source.name
        caption = name + ("" if example.time is None else f" at {clock(example.time)}")
        if example.end is not None:
            caption += f" to {clock(example.end)}"
        elif example.time is None and example.video:
            example = replace(example, time=0)
        try:
            return Figure(self._folder.add(marked_jpeg(example, EXAMPLE_SIDE)), caption)
        except ShotseekError as error:
            return _left_out(caption, error)

    def _person(self, person: str) -> Figure:
        people = self._library.index.people
        try:
            longest = max(people.tracks(person), key=lambda track: track.end - track.start, default=None)
        except ShotseekError as error:
            return _left_out(person, error)
        if longest is None:
            return Figure(None, person)
        return Figure(self._folder.add(people.face(longest.track)), person)


def _left_out(caption: str, error: ShotseekError) -> Figure:
    notify(f"An example is left out: {error}")
    return Figure(None, caption)
