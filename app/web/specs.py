"""Queries as the page sends them. Pictures, files and folders are named by id, never by path."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from shotseek import TopicType

MOST_HITS = 1000
"""The most hits that one search returns, which is the depth of a run."""
MOST_EXAMPLES = 12
"""The most examples of one target. It bounds how long one query holds the models."""
LONGEST_TEXT = 1000
"""The most characters in a query's words or a person's name."""
MOST_TARGETS = 2
"""The most targets in a query. A topic has the same limit, so any query can be saved as one."""
KNOWN_BY = 5
"""So many tracks stand for a person in a search."""

Number = Annotated[float, Field(ge=0, lt=1e9, allow_inf_nan=False)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Top = Annotated[int, Field(ge=1, le=MOST_HITS)]


class Strict(BaseModel):
    """A request body in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid")


class Source(BaseModel):
    """An upload, an indexed still, or the frame of an indexed video at `time`."""

    upload: str | None = None
    file: str | None = None
    time: Number = 0.0


class ExampleSpec(Strict):
    """A picture, and the target's x, y, width and height in it."""

    source: Source
    box: tuple[Number, Number, Number, Number] | None = None
    end: Number | None = None
    """Makes it a clip, from the source's time to this one."""


class TargetSpec(Strict):
    """One target: examples, a person or a description."""

    examples: list[ExampleSpec] = Field(default=[], max_length=MOST_EXAMPLES)
    type: TopicType | None = None
    person: Text | None = None
    tracks: list[Text] = Field(default=[], max_length=KNOWN_BY)
    """Some of the person's. Whoever has most of them is meant, so that a search outlives edits of people."""
    describe: Text | None = None


class Query(Strict):
    targets: list[TargetSpec] = Field(default=[], max_length=MOST_TARGETS)
    text: Text = ""
    within: str | None = None
    """The id of a file or a folder."""
