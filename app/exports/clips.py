"""Selects as video files of their own."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.outputs import Output, OutputKind
from shotseek.exports.selects import Select, cuts_of
from shotseek.index import Index
from shotseek.indexer.media.clips import is_own_clip, write_clip
from shotseek.outputs import check_output
from shotseek.paths import AnyPath
from shotseek.search.results import Hit

CLIP = OutputKind("a clip", is_own_clip)
LONGEST_NAME = 60
"""Characters of a shot's id that go into a file's name."""


def write_clips(
    index: Index,
    selects: Iterable[Hit | Select],
    folder: AnyPath,
    *,
    handles: float = 0,
    overwrite: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Path]:
    """Cut each hit into an MP4 at its full size, with the frames that an edit list would name. Returns the files.

    They are numbered in the order given. Earlier clips of the same names are replaced, and other files only with
    `overwrite`. Nothing is written unless all can be.
    """
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise ShotseekError(f"{folder} is a file: name a folder for the clips")
    cuts = cuts_of(index.snapshot(), selects, handles)
    files = [folder / f"{number:03}-{_plain(cut.shot)}.mp4" for number, cut in enumerate(cuts, 1)]
    videos = [index.media_of(cut.source.stem) for cut in cuts]
    for file in files:
        check_output(Output(file, CLIP, overwrite), index.folder)
    for done, (cut, video, file) in enumerate(zip(cuts, videos, files, strict=True), 1):
        write_clip(video, cut.first / cut.rate, cut.stop / cut.rate, file, max_side=None)
        progress(done / len(cuts))
    return files


def _plain(name: str) -> str:
    """Fit for a file's name on any system."""
    return re.sub(r"[^\w.-]", "_", name)[:LONGEST_NAME]
