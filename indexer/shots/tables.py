"""Shot tables: one time-code table for a collection, or a table of frame numbers for each video (.msb, V3C)."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.common.tables import Columns, integer, line_error, number, read_rows, text, word
from shotseek.common.text import folded, quoted, read_bytes
from shotseek.common.xml import parse_xml

MAX_COLLECTION_MEGABYTES = 50
"""The largest collection file that is read: enough for some 300,000 videos."""
SAME_MOMENT = 0.001
"""A listed time within this many seconds of a frame's means that frame. Matroska rounds frame times to this."""

_TABLE_SUFFIXES = re.compile(r"(\.(msb|sb|tsv|csv|txt))+$", re.IGNORECASE)
_TIME_CODE = re.compile(r"T?(\d{1,4}):([0-5]\d):([0-5]\d):(\d{1,9})F(\d{1,9})", re.IGNORECASE)
"""An MPEG-7 time point such as T00:01:02:24F25: hours, minutes, seconds, frames and the frame rate."""


@dataclass(frozen=True)
class ListedShot:
    """Seconds from the video's first frame; `end` is not part of the shot."""

    id: str
    start: float
    end: float


@dataclass(frozen=True)
class Listing:
    """One video's shots as its table gives them: frame numbers or seconds, with exclusive ends."""

    ids: tuple[str, ...]
    spans: tuple[tuple[float, float], ...]
    in_frames: bool

    @property
    def digest(self) -> str:
        """A short hash, by which an index notices that a video's listed shots have changed."""
        return hashlib.sha256(repr((self.ids, self.spans, self.in_frames)).encode()).hexdigest()[:16]

    def timed(self, frame_times: Array) -> list[ListedShot]:
        """The shots that the video has, in order. `frame_times` is each frame's time, then the video's end.

        A shot that runs into the next one, or past the video's end, stops there.
        """
        times = np.asarray(frame_times, np.float64)
        spans = np.array(self.spans).reshape(-1, 2)  # (shots, 2): start and end
        if self.in_frames:
            spans = times[spans.astype(np.int64).clip(0, len(times) - 1)]
        else:
            # A time that is a frame's, but for rounding, is snapped to that frame.
            nearest = times[np.searchsorted(times, spans - SAME_MOMENT).clip(max=len(times) - 1)]
            spans = np.where(nearest <= spans + SAME_MOMENT, nearest, spans)
        rows = sorted(
            (start, end, shot) for shot, (start, end) in zip(self.ids, spans.tolist(), strict=True) if start < end
        )
        limits = [start for start, _, _ in rows[1:]] + [float(times[-1])]
        return [
            ListedShot(shot, start, min(end, limit))
            for (start, end, shot), limit in zip(rows, limits, strict=False)
            if start < limit
        ]


@dataclass(frozen=True)
class _Video:
    name: str
    listing: Listing | None
    sample: bool = False


class ShotTable:
    """What the shot tables and the collection file say about each video."""

    def __init__(self, videos: list[_Video]) -> None:
        self._by_stem: dict[str, list[_Video]] = defaultdict(list)
        for video in videos:
            for key in {_reversed_parts(video.name)[0], _stem(video.name)}:
                self._by_stem[key].append(video)

    def of(self, video: Path) -> Listing | None:
        """The video's shots, or None if it is not listed."""
        found = self._find(video)
        return found.listing if found else None

    def is_sample(self, video: Path) -> bool:
        """Whether the collection keeps the video for topics' examples, and so out of runs."""
        found = self._find(video)
        return found is not None and found.sample

    def _find(self, video: Path) -> _Video | None:
        """The entry with the video's stem that matches its path best. A tie is an error."""
        ours = _reversed_parts(video.absolute().as_posix())

        def likeness(listed: _Video) -> tuple[int, bool, bool]:
            theirs = _reversed_parts(listed.name)
            shared_folders = 0
            for our_folder, their_folder in zip(ours[1:], theirs[1:], strict=False):
                if our_folder != their_folder:
                    break
                shared_folders += 1
            has_same_name = theirs[0] == ours[0]
            has_same_spelling = video.as_posix().endswith(listed.name)
            return shared_folders, has_same_name, has_same_spelling

        candidates = sorted(self._by_stem.get(_stem(video.name), []), key=likeness, reverse=True)
        if not candidates:
            return None
        best = candidates[0]
        if len(candidates) > 1 and likeness(best) == likeness(candidates[1]):
            names = f"{quoted(best.name)} or {quoted(candidates[1].name)}"
            raise ShotseekError(f"{video} could be the listed {names}; name it as one of them")
        return best


def read_shot_table(shots: Path | None, collection: Path | None) -> ShotTable:
    """Read `shots`, which is one table or a folder of them, and the XML file `collection`. Either may be None.

    The collection maps the tables' video ids to file names. Without it, a video's id is its file's name.
    """
    files = _read_collection(collection) if collection else {}
    id_of_stem = {_stem(video.name): video_id for video_id, video in files.items()}
    listings: dict[str, Listing] = {}
    for table in _tables_in(shots) if shots else []:
        name = _TABLE_SUFFIXES.sub("", table.name)
        own_id = name if _plain_id(name) in files else id_of_stem.get(_stem(name), name)
        for video_id, listing in _read_table(table, own_id):
            key = _plain_id(video_id) if _plain_id(video_id) in files else video_id
            if listings.setdefault(key, listing) != listing:
                raise ShotseekError(f"{table} lists the video {quoted(video_id)}, as another table does; keep one")
    if shots:
        counts = Counter(shot for listing in listings.values() for shot in listing.ids)
        if not counts:
            raise ShotseekError(f"{shots} lists no shots; give a shot table, or a folder of .msb, .sb or .tsv files")
        if twice := next((shot for shot, count in counts.items() if count > 1), None):
            raise ShotseekError(f"{shots} lists the shot {quoted(twice)} twice; give each shot its own id")
    videos = [_Video(video.name, listings.pop(video_id, None), video.sample) for video_id, video in files.items()]
    return ShotTable(videos + [_Video(name, listing) for name, listing in listings.items()])


def _time_code(field: str) -> tuple[int, int]:
    """The frame's number, and the frames a second."""
    if match := _TIME_CODE.fullmatch(field):
        hours, minutes, seconds, frames, rate = map(int, match.groups())
        if frames < rate:
            return ((hours * 60 + minutes) * 60 + seconds) * rate + frames, rate
    raise ValueError("is not a time code such as T00:01:02:24F25")


_TIME_CODES: Columns = {"video|videoid|file": text, "shot|shotid": word, "start": _time_code, "end": _time_code}
"""The columns of one table for a whole collection. A "|" separates the names that a header may give a column."""
_V3C: Columns = {"startframe": integer, "starttime": number, "endframe": integer, "endtime": number}
"""The columns of V3C's table for one video. Only the frame numbers are used."""
_FRAMES: Columns = {"startframe|start|first|firstframe": integer, "endframe|end|last|lastframe": integer}
"""The columns of an .msb or .sb table for one video."""
_Shots: TypeAlias = dict[str, tuple[float, float]]
"""The start and exclusive end of each shot, by its id."""


def _read_table(path: Path, own_id: str) -> Iterator[tuple[str, Listing]]:
    """Each video's id and shots. A table of frame numbers is about the video `own_id`, and numbers its rows from 1."""
    time_coded: dict[str, _Shots] = defaultdict(dict)
    numbered: _Shots = {}
    prefix = "shot" + re.sub(r"\s+", "_", own_id)
    for line, row in read_rows(path, _TIME_CODES, _V3C, _FRAMES):
        if isinstance(row[0], str):
            video_id, shot, (first, first_rate), (last, last_rate) = row
            span = (first / first_rate, (last + 1) / last_rate)
            if time_coded[video_id].setdefault(shot, span) != span:
                raise line_error(path, line, f"the shot {quoted(shot)} is listed twice; give each shot its own id")
        else:
            last_frame = row[2] if len(row) == len(_V3C) else row[1]
            span = (row[0], last_frame + 1)
            numbered[f"{prefix}_{len(numbered) + 1}"] = span
        if not 0 <= span[0] <= span[1]:
            raise line_error(
                path, line, "the shot ends before it starts, or starts before 0; give its first frame, then its last"
            )
    for video_id, listed in (time_coded or {own_id: numbered}).items():
        if listed:
            yield video_id, Listing(tuple(listed), tuple(listed.values()), in_frames=not time_coded)


def _tables_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    tables = (file for file in path.rglob("*") if _TABLE_SUFFIXES.search(file.name) and file.is_file())
    return sorted(file for file in tables if not file.name.lower().startswith((".", "readme.")))


def _read_collection(path: Path) -> dict[str, _Video]:
    files: dict[str, _Video] = {}
    for entry in parse_xml(read_bytes(path, MAX_COLLECTION_MEGABYTES), path).all("VideoFile"):
        video = _Video(entry.need("filename"), None, entry.get("use").lower() == "sample")
        if files.setdefault(_plain_id(entry.need("id")), video) != video:
            raise entry.error(f"the id {quoted(entry.get('id'))} is given twice; give each video its own")
    if not files:
        raise ShotseekError(f"{path} lists no videos; each is a <VideoFile> with an <id> and a <filename>")
    return files


def _plain_id(video_id: str) -> str:
    """The id without leading zeros, because spreadsheets turn 00031 into 31."""
    return video_id.lstrip("0") or "0"


def _reversed_parts(name: str) -> list[str]:
    """The file's name and then its folders, upwards, in one letter case."""
    return re.split(r"[/\\]+", folded(name))[::-1]


def _stem(name: str) -> str:
    """The file's name without its extension. An extension has a letter, so the stem of `news.2019` is all of it."""
    return re.sub(r"\.(?=\d*[a-z])[a-z0-9]{1,4}$", "", _reversed_parts(name)[0])
