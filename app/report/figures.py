"""The report's pictures, each with its caption. No caption holds a path."""

from dataclasses import dataclass

from shotseek import Example, Index, ShotseekError, Target
from shotseek.common.clock import clock
from shotseek.common.notices import notify
from shotseek.library import Library
from shotseek.media import marked_jpeg
from shotseek.report.folder import Folder

EXAMPLE_SIDE = 480


@dataclass(frozen=True)
class Figure:
    address: str | None
    """None if the picture cannot be had."""
    caption: str


class Figures:
    def __init__(self, index: Index, folder: Folder) -> None:
        self._library, self._folder = Library(index), folder
        self._shots: dict[str, Figure] = {}

    def shot(self, shot: str) -> Figure:
        if shot not in self._shots:
            self._shots[shot] = self._shot(shot)
        return self._shots[shot]

    def examples(self, target: Target) -> list[Figure]:
        return [*([self._person(target.person)] if target.person else []), *map(self._example, target.examples)]

    def _shot(self, shot: str) -> Figure:
        try:
            found = self._library.index.shot(shot)
        except ShotseekError:
            return Figure(None, "not in the index")
        caption = f"{found.path.name} at {clock(found.start)}" if found.end else found.path.name
        return Figure(self._folder.add(self._library.thumbnail(found)), caption)

    def _example(self, example: Example) -> Figure:
        caption = example.source.name + ("" if example.time is None else f" at {clock(example.time)}")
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
        return Figure(self._folder.add(people.face(longest.track)) if longest else None, person)


def _left_out(caption: str, error: ShotseekError) -> Figure:
    notify(f"An example is left out: {error}")
    return Figure(None, caption)
