"""Keeping outputs off an index's own files and its media."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from shotseek.common.outputs import Output
from shotseek.indexer.media.suffixes import SUBTITLE_SUFFIXES
from shotseek.indexer.storage.manifest_file import read_manifest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.subtitles.sidecars import sidecars


def check_output(output: Output, index_folder: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse an output that may not be replaced. The `inputs`, the index and its media never may."""
    output.check(chain(inputs, _index_files_like(output.path, Store(index_folder))))


def _index_files_like(path: Path, store: Store) -> Iterator[Path]:
    """The files of an index and its media that an existing file could be. The rest may be many, and on slow drives."""
    real = path.resolve()
    if store.owns(real):
        yield real
    names = {path.name.casefold(), real.name.casefold()}
    size = path.stat().st_size
    is_subtitles = real.suffix.lower() in {*SUBTITLE_SUFFIXES, ".xml"}
    manifest = read_manifest(store.folder)
    for source in (*manifest.sources, *manifest.lost):
        if source.size == size or source.file.name.casefold() in names:
            yield source.file
        if is_subtitles and source.has_text and source.file.parent.is_dir():
            yield from sidecars(source.file)
