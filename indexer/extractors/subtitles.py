"""Keeping each video's subtitles in a part of their own, so that they can change without decoding it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import last_change
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.extractor import EarlierFindings, FileFindings, PacketExtractor
from shotseek.indexer.media.video import Video
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import Part, read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table, blob, length
from shotseek.indexer.subtitles.cues import Cue, Subtitles, Track, shifted
from shotseek.indexer.subtitles.sidecars import sidecars

EMBEDDED = "embedded"
"""The origin of the tracks in the video's own streams."""
BESIDE = "beside"
"""The origin of those in subtitle files."""


@dataclass(frozen=True)
class SubtitleExtractor(PacketExtractor):
    name = "subtitles"

    def state(self, source: Source) -> str:
        files = sidecars(source.file)
        return digest([(file.name, file.stat().st_size, last_change(file.stat())) for file in files]) if files else ""

    def read_file(self, source: Source, probe: Callable[[], Video], earlier: EarlierFindings | None) -> FileFindings:
        # A search loads this module too, and has no need of the readers.
        from shotseek.indexer.subtitles.files import read_subtitles
        from shotseek.indexer.subtitles.streams import embedded_subtitles

        if earlier is None:
            embedded = embedded_subtitles(probe())
        else:
            embedded = Subtitles(_tracks_in(earlier.part, EMBEDDED), earlier.notices.get(EMBEDDED, []))
        beside = Subtitles()
        errors = {}
        for file in sidecars(source.file):
            try:
                beside.extend(_on_videos_clock(read_subtitles(file), str(file), source))
            except ShotseekError as error:
                errors[str(file)] = str(error)
        by_origin = {EMBEDDED: embedded, BESIDE: beside}
        notices = {origin: found.notices for origin, found in by_origin.items() if found.notices}
        return FileFindings(_part_of(source, by_origin), notices, errors)

    def channels(self) -> Sequence[Channel[Any]]:
        """None of its own: the `text` channel, which every index has, reads its tracks."""
        return ()


def has_subtitles(source: Source) -> bool:
    return source.part_read_by(SubtitleExtractor.name) is not None


def stored_tracks(store: Store, source: Source) -> list[Track]:
    name = source.part_read_by(SubtitleExtractor.name)
    part = store.part(name) if name else None
    return _tracks_in(part, EMBEDDED) + _tracks_in(part, BESIDE)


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


def _part_of(source: Source, by_origin: dict[str, Subtitles]) -> Part | None:
    if not any(found.tracks for found in by_origin.values()):
        return None
    part = Part()
    part.add_source(source)
    for origin, found in by_origin.items():
        for track in found.tracks:
            text = "\n".join(cue.text for cue in track).encode(errors="replace")
            part.add(f"{origin}-tracks", {"text": blob(text)}, "sources")
            part.add(f"{origin}-cues", {"span": np.array([(cue.start, cue.end) for cue in track])}, f"{origin}-tracks")
    return part


def _tracks_in(part: Path | None, origin: str) -> list[Track]:
    if part is None:
        return []
    texts, spans, single_cues = read_tables(part, f"{origin}-tracks", f"{origin}-cues", origin)
    return _tracks_of_format_2(single_cues) if single_cues else _tracks(texts, spans)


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
