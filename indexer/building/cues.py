"""Keeping each video's subtitles in a part of their own, so that they can change without decoding it again."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import Part, read_tables
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.text.subtitles import Cue, read_cues, sidecars


def store_cues(store: Store, source: Source, *, embedded: list[Cue], beside: list[Cue] | None = None) -> Source:
    """The source with these cues: those of its own streams, and those of the files beside it."""
    tables = {name: cues for name, cues in {"embedded": embedded, "beside": beside}.items() if cues}
    if not tables:
        return replace(source, subtitles=None, sidecars="")
    part, name = Part(), digest(source.stem, tables)
    part.add_source(source.stem, Path(source.path))
    for table, cues in tables.items():
        texts = np.array([cue.text.encode(errors="replace") for cue in cues])
        part.add(table, {"span": np.array([(cue.start, cue.end) for cue in cues]), "text": texts}, "sources")
    part.write(store.part(name))
    return replace(source, subtitles=name, sidecars="")


def stored_cues(store: Store, source: Source, tables: tuple[str, ...] = ("embedded", "beside")) -> list[Cue]:
    found = read_tables(store.part(source.subtitles), *tables) if source.subtitles else []
    return [
        Cue(start, end, text.decode())
        for table in filter(None, found)
        for (start, end), text in zip(table["span"].tolist(), table["text"].tolist(), strict=True)
    ]


def with_sidecars(store: Store, source: Source, skip: Callable[[str, str], None]) -> Source:
    """Read the subtitle files beside a video, if they have changed. `skip` gets an unreadable one and its reason."""
    files = sidecars(Path(source.path))
    state = digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]) if files else ""
    if state == source.sidecars:
        return source
    cues = []
    for file in files:
        try:
            cues += read_cues(file)
        except ShotseekError as error:
            skip(str(file), str(error))
            state = "unread"
    embedded = stored_cues(store, source, ("embedded",))
    return replace(store_cues(store, source, embedded=embedded, beside=cues), sidecars=state)
