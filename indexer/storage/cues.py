"""Keeping each video's subtitles in a part of their own, so that they can change without decoding it again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import last_change
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import Part, Table, blob, is_whole, length, read_tables
from shotseek.indexer.storage.store import Store, digest
from shotseek.indexer.subtitles.cues import Cue, Subtitles, Track, shifted
from shotseek.indexer.subtitles.sidecars import sidecars

READER_VERSION = 1
"""Raise this when subtitles are read better. Every index then reads its own again, and decodes no picture for it."""
EMBEDDED = "embedded"
BESIDE = "beside"


def with_embedded(store: Store, source: Source, subtitles: Subtitles) -> Source:
    """The source with the subtitles of its own streams. Those beside it are then read again."""
    source = _with_tracks(store, source, {EMBEDDED: subtitles.tracks, BESIDE: []})
    return replace(source, sidecars="", subtitle_reader=READER_VERSION, subtitle_notices={EMBEDDED: subtitles.notices})


def with_sidecars(store: Store, source: Source) -> tuple[Source, dict[str, str]]:
    """Read a video's subtitle files, if they have changed. Also gives the reason for each damaged one, by path."""
    from shotseek.indexer.subtitles.files import read_subtitles  # which a search need not load

    files = sidecars(source.file)
    versions = [(file.name, file.stat().st_size, last_change(file.stat())) for file in files]
    state = digest(READER_VERSION, versions) if files else ""
    if state == source.sidecars:
        return source, {}
    beside = Subtitles()
    unread = {}
    for file in files:
        try:
            beside.extend(_on_videos_clock(read_subtitles(file), str(file), source))
        except ShotseekError as error:
            unread[str(file)] = str(error)
    source = _with_tracks(store, source, {EMBEDDED: stored_tracks(store, source, [EMBEDDED]), BESIDE: beside.tracks})
    notices = source.subtitle_notices | {BESIDE: beside.notices}
    return replace(source, sidecars="unread" if unread else state, subtitle_notices=notices), unread


def stored_tracks(store: Store, source: Source, origins: Sequence[str] = (EMBEDDED, BESIDE)) -> list[Track]:
    if not source.subtitles:
        return []
    tracks = []
    for origin in origins:
        texts, spans, single_cues = read_tables(
            store.part(source.subtitles), f"{origin}-tracks", f"{origin}-cues", origin
        )
        tracks += _tracks_of_format_2(single_cues) if single_cues else _tracks(texts, spans)
    return tracks


def _on_videos_clock(subtitles: Subtitles, file: str, source: Source) -> Subtitles:
    """Broadcasters time subtitles by the tape's time code, which often starts at 10:00:00:00."""
    first = min((track[0].start for track in subtitles.tracks), default=0)
    if first < source.duration:
        return subtitles
    if source.timecode:
        hours, minutes, seconds, frames = map(int, source.timecode.replace(";", ":").replace(".", ":").split(":"))
        origin = 3600 * hours + 60 * minutes + seconds + frames / source.frame_rate
        # Where 30 frames stand for 29.97, a time code that drops none runs that much slower than the clock.
        for start in (origin * round(source.frame_rate) / source.frame_rate, origin):
            if 0 <= first - start < source.duration:
                return replace(subtitles, tracks=[shifted(track, -start) for track in subtitles.tracks])
    notice = f"{file} begins at {first:,.0f} s, after its video has ended; correct its times or its name"
    return Subtitles(notices=[*subtitles.notices, notice])


def _with_tracks(store: Store, source: Source, tracks_by_origin: dict[str, list[Track]]) -> Source:
    if not any(tracks_by_origin.values()):
        return replace(source, subtitles=None)
    name = digest(source.stem, tracks_by_origin)
    if is_whole(store.part(name)):  # a reader may have it open, and Windows would then refuse to replace it
        return replace(source, subtitles=name)
    part = Part()
    part.add_source(source)
    for origin, tracks in tracks_by_origin.items():
        for track in tracks:
            text = "\n".join(cue.text for cue in track).encode(errors="replace")
            part.add(f"{origin}-tracks", {"text": blob(text)}, "sources")
            part.add(f"{origin}-cues", {"span": np.array([(cue.start, cue.end) for cue in track])}, f"{origin}-tracks")
    part.write(store.part(name))
    return replace(source, subtitles=name)


def _tracks(texts: Table, spans: Table) -> list[Track]:
    tracks = []
    for number in range(length(texts)):
        lines = bytes(texts["text"][number]).decode().split("\n")
        own_spans = spans["span"][spans["owner"] == number].tolist()
        tracks.append([Cue(start, end, line) for (start, end), line in zip(own_spans, lines, strict=True)])
    return tracks


def _tracks_of_format_2(table: Table) -> list[Track]:
    """That format has a row a cue, with one track after another. A track starts where time goes back."""
    rows = zip(table["span"].tolist(), table["text"], strict=True)
    cues = [Cue(start, end, bytes(text).decode()) for (start, end), text in rows]
    firsts = [0, *(np.flatnonzero(np.diff(table["span"][:, 0]) < 0) + 1).tolist(), len(cues)]
    return [cues[first:stop] for first, stop in pairwise(firsts)]
