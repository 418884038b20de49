"""Keeping each video's subtitles in a part of their own, so that they can change without decoding it again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import Part, blob, is_whole, read_tables
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.text.subtitles import Cue, read_cues, sidecars


def store_cues(store: Store, source: Source, *, embedded: Sequence[Cue], beside: Sequence[Cue] = ()) -> Source:
    """The source with these cues: those of its own streams, and those of the files beside it."""
    tables = {name: cues for name, cues in {"embedded": embedded, "beside": beside}.items() if cues}
    if not tables:
        return replace(source, subtitles=None, sidecars="")
    part, name = Part(), digest(source.stem, tables)
    part.add_source(source)
    for table, cues in tables.items():
        texts = np.concatenate([blob(cue.text.encode(errors="replace")) for cue in cues])
        part.add(table, {"span": np.array([(cue.start, cue.end) for cue in cues]), "text": texts}, "sources")
    if not is_whole(store.part(name)):  # a reader may have it open, and Windows would then refuse to replace it
        part.write(store.part(name))
    return replace(source, subtitles=name, sidecars="")


def stored_cues(store: Store, source: Source, tables: tuple[str, ...] = ("embedded", "beside")) -> list[Cue]:
    found = read_tables(store.part(source.subtitles), *tables) if source.subtitles else []
    return [
        Cue(start, end, bytes(text).decode())
        for table in filter(None, found)
        for (start, end), text in zip(table["span"].tolist(), table["text"], strict=True)
    ]


def with_sidecars(store: Store, source: Source) -> tuple[Source, dict[str, str]]:
    """Read the subtitle files beside a video, if they have changed. Also gives the reason for each unreadable one."""
    files = sidecars(Path(source.path))
    state = digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]) if files else ""
    if state == source.sidecars:
        return source, {}
    cues, unread = [], {}
    for file in files:
        try:
            cues += read_cues(file)
        except ShotseekError as error:
            unread[str(file)] = str(error)
    source = store_cues(store, source, embedded=stored_cues(store, source, ("embedded",)), beside=cues)
    return replace(source, sidecars="unread" if unread else state), unread
