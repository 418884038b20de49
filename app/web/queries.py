"""Queries as the page sends them. Pictures and files are named by id, never by path."""

from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from shotseek import Box, Example, Hit, ShotseekError, Target, TopicType
from shotseek.web.context import Context

MOST_HITS = 1000
"""The most hits that one search returns, which is the depth of a run."""
MOST_EXAMPLES = 12
"""The most examples of one target. It bounds how long one query holds the models."""
LONGEST_TEXT = 1000
"""The most characters in a query's words or a person's name."""
MOST_TARGETS = 2
"""The most targets in a query. A topic has the same limit, so any query can be saved as one."""

Number = Annotated[float, Field(ge=0, lt=1e9, allow_inf_nan=False)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Strict(BaseModel):
    """A request body in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid")


class Source(BaseModel):
    """An upload, an indexed still, or the frame of an indexed video at `time`."""

    upload: str | None = None
    file: str | None = None
    time: Number = 0

    def example(self, context: Context, box: Box | None = None) -> Example:
        """This picture as an example, with the target in `box` if one is given."""
        if self.file is not None:
            file = context.library.file(self.file)
            time = None if file.still else self.time
            return Example(context.library.index.media_of(file.id), time, box=box)
        upload = context.uploads.find(self.upload or "")
        if upload is None:
            raise ShotseekError("the server no longer has this picture: add it again")
        return Example(upload, box=box)


class ExampleSpec(Strict):
    """A picture, and the target's x, y, width and height in it."""

    source: Source
    box: tuple[Number, Number, Number, Number] | None = None
    end: Number | None = None
    """Makes it a clip, from the source's time to this one."""

    def example(self, context: Context) -> Example:
        return replace(self.source.example(context, self.box and Box(*self.box)), end=self.end)


class TargetSpec(Strict):
    """One target: examples, a named person or a description."""

    examples: list[ExampleSpec] = Field([], max_length=MOST_EXAMPLES)
    type: TopicType | None = None
    person: Text | None = None
    describe: Text | None = None

    def target(self, context: Context) -> Target:
        if sum(map(bool, (self.examples, self.person, self.describe))) != 1:
            raise ShotseekError("a target needs examples, a person or a description: give one of them")
        if not self.examples:
            return Target(person=self.person, describe=self.describe)
        return Target(tuple(each.example(context) for each in self.examples), self.type)


class Query(Strict):
    """The part of a search that can be saved as a topic."""

    targets: list[TargetSpec] = Field([], max_length=MOST_TARGETS)
    text: Text = ""


class Search(Query):
    """A query, limited to the file `within` if given, with the shots judged `right` and `wrong` as feedback."""

    within: str | None = None
    right: list[str] = []
    wrong: list[str] = []
    top: int = Field(100, ge=1, le=MOST_HITS)

    def hits(self, context: Context) -> list[Hit]:
        targets = [spec.target(context) for spec in self.targets]
        within = [context.library.file(self.within).path] if self.within else []
        with context.models:
            return context.library.index.find(
                *targets, text=self.text, within=within, top=self.top, right=self.right, wrong=self.wrong
            )
