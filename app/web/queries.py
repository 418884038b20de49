"""Queries as the page sends them. Pictures and files are named by id, never by path."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from shotseek import Box, Example, Hit, ShotseekError, Target, TopicType
from shotseek.web.context import Context

MOST_HITS, MOST_EXAMPLES, LONGEST_TEXT = 1000, 12, 1000
MOST_TARGETS = 2  # as in a topic
Number = Annotated[float, Field(ge=0, lt=1e9, allow_inf_nan=False)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Source(BaseModel):
    """An upload, an indexed still, or the frame of an indexed video at `time`."""

    upload: str | None = None
    file: str | None = None
    time: Number = 0

    def example(self, context: Context, box: Box | None = None) -> Example:
        if self.file is not None:
            file = context.library.file(self.file)
            return Example(context.library.index.media_of(file.id), None if file.still else self.time, box=box)
        if (upload := context.uploads.find(self.upload or "")) is None:
            raise ShotseekError("the server no longer has this picture: add it again")
        return Example(upload, box=box)


class Marked(Strict):
    source: Source
    box: tuple[Number, Number, Number, Number] | None = None


class Wanted(Strict):
    examples: list[Marked] = Field([], max_length=MOST_EXAMPLES)
    type: TopicType | None = None
    person: Text | None = None

    def target(self, context: Context) -> Target:
        if bool(self.examples) == bool(self.person):
            raise ShotseekError("a target needs either examples or a person: give one of the two")
        if self.person:
            return Target(person=self.person)
        examples = (each.source.example(context, each.box and Box(*each.box)) for each in self.examples)
        return Target(tuple(examples), self.type)


class Query(Strict):
    targets: list[Wanted] = Field([], max_length=MOST_TARGETS)
    text: Text = ""


class Search(Query):
    within: str | None = None
    right: list[str] = []
    wrong: list[str] = []
    top: int = Field(100, ge=1, le=MOST_HITS)

    def hits(self, context: Context) -> list[Hit]:
        targets = [wanted.target(context) for wanted in self.targets]
        within = [context.library.file(self.within).path] if self.within else []
        with context.models:
            return context.library.index.find(
                *targets, text=self.text, within=within, top=self.top, right=self.right, wrong=self.wrong
            )
