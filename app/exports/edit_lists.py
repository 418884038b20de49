"""Selects as one sequence for an editing program: OpenTimelineIO, a CMX 3600 EDL or Final Cut 7 XML."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.common.outputs import Output, OutputKind, opening_of
from shotseek.exports.selects import TITLE, Select, cuts_of
from shotseek.index import Index
from shotseek.indexer.media.probing import probe_quickly
from shotseek.indexer.media.sound import sound_channels
from shotseek.indexer.storage.manifest import Source
from shotseek.outputs import check_output
from shotseek.paths import AnyPath
from shotseek.search.results import Hit

SUFFIXES = (".otio", ".edl", ".xml")
EDIT_LIST = OutputKind("an edit list", lambda path: TITLE.encode() in opening_of(path, 1024))
REORDERED = 16
"""Only a file's opening is probed, and among its last so many frames, some may be missing."""
USUAL_CHANNELS = 2
"""Of a file that is offline, and cannot be asked."""


def edit_list_output(index_folder: Path, out: AnyPath, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Output:
    """Check that an edit list may be written to `out`, whose suffix gives its format."""
    output = Output(Path(out), EDIT_LIST, overwrite)
    check_output(output, index_folder, inputs)
    if output.path.suffix.lower() not in SUFFIXES:
        raise ShotseekError(f"{out} cannot be an edit list: end its name in {', '.join(SUFFIXES)}")
    return output


def write_edit_list(
    index: Index, selects: Iterable[Hit | Select], out: AnyPath, *, handles: float = 0, overwrite: bool = False
) -> None:
    """The hits from their in to their out points, in the order given, each with `handles` seconds more at both ends."""
    output = edit_list_output(index.folder, out, overwrite)
    output.write(edit_list(index, selects, output.path.suffix.lower(), handles).encode())


def edit_list(index: Index, selects: Iterable[Hit | Select], suffix: str, handles: float = 0) -> str:
    from shotseek.exports.timelines import FORMATS  # OpenTimelineIO is slow to import, and most searches export nothing

    cuts = cuts_of(index.snapshot(), selects, handles)
    sources = {cut.source.stem: cut.source for cut in cuts}
    channels_of = cache(lambda stem: _inspect(sources[stem]))
    return FORMATS[suffix](cuts, lambda cut: channels_of(cut.source.stem))


def _inspect(source: Source) -> int:
    """The number of its sound's channels, up to two. What may make its frames come out wrong is reported."""
    if not source.is_online():
        notify(f"{source.path} is offline, so the edit list takes it to have stereo sound.")
        return USUAL_CHANNELS
    video = probe_quickly(source.file)
    times = video.frame_times[:-REORDERED]
    if abs(times * video.frame_rate - np.arange(len(times))).max(initial=0) > 1:
        notify(
            f"{source.path} has a variable frame rate, which edit lists cannot hold. Its points are right in time only."
        )
    return min(sound_channels(video), USUAL_CHANNELS)
