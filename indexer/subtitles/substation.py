"""SubStation Alpha (SSA and ASS)."""

import re

from shotseek.indexer.subtitles.captions import Caption
from shotseek.indexer.subtitles.markup import TIME, seconds_of, styled_lines

USUAL_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
"""Of an event, unless a Format line says otherwise. The text is last, and may hold commas."""


def is_substation(content: str) -> bool:
    return re.search(r"^[ \t\ufeff]*\[(script info|events)\]", content, re.IGNORECASE | re.MULTILINE) is not None


def parse_substation(content: str) -> tuple[list[Caption], list[int]]:
    """The dialogue's captions, and the numbers of the lines that are malformed."""
    fields = USUAL_FIELDS
    captions = []
    malformed = []
    for number, line in enumerate(content.splitlines(), 1):
        kind, _, rest = line.partition(":")
        kind = kind.strip().lower()
        if kind == "format":
            named = [name.strip().lower() for name in rest.split(",")]
            fields = named if {"start", "end", "text"} <= set(named) else fields  # styles have a Format line too
        elif kind == "dialogue":
            event = dict(zip(fields, map(str.strip, rest.split(",", len(fields) - 1)), strict=False))
            if (
                len(event) == len(set(fields))
                and re.fullmatch(TIME, event["start"])
                and re.fullmatch(TIME, event["end"])
            ):
                captions.append(
                    Caption(seconds_of(event["start"]), seconds_of(event["end"]), styled_lines(event["text"]))
                )
            else:
                malformed.append(number)
    return captions, malformed
