"""An index as one manifest describes it, open for reading. Later writes do not change what it shows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NewType, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.indexer.reading.catalogue import Catalogue
from shotseek.indexer.reading.stored import StoredRows, first_keyframes
from shotseek.indexer.storage.folders import map_tables
from shotseek.indexer.storage.inverted_files import InvertedFile, map_inverted_files
from shotseek.indexer.storage.manifest import Manifest, Source, evidence_parts
from shotseek.indexer.storage.manifest_file import read_manifest
from shotseek.indexer.storage.places import paths_under
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table

Kept = TypeVar("Kept")
Learned = NewType("Learned", dict[str, Array])
"""The parameters that a channel has learned from the collection, by name. Unlike columns, they differ in length."""


@dataclass(frozen=True)
class ShardFiles:
    """One channel's derived files in one shard."""

    folder: Path
    tables: dict[str, Table]
    inverted_files: dict[str, InvertedFile]


@dataclass(frozen=True)
class ChannelFiles:
    """All of one channel's derived files."""

    learned: Learned | None = None
    """None if it learns nothing, or had nothing to learn from."""
    shards: list[ShardFiles] = field(default_factory=list)
    summary: dict[str, Table] = field(default_factory=dict)


class Snapshot:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        """Every derived file is mapped at once, so that it outlives its removal by a writer."""
        self.store = store
        self.manifest = manifest
        self.sources = {source.stem: source for source in manifest.sources}
        shards = manifest.derived.shards
        self.parts = [part for shard in shards for part in shard.parts]
        """Each segment's part of structure."""
        opened = cache(self._open_folder)
        segment_offsets = np.cumsum([0, *(len(shard.parts) for shard in shards)])
        self.catalogue = Catalogue([opened(shard.folder).tables for shard in shards], segment_offsets)
        # A repair leaves out the damaged files of single shards, and a channel is of use only with all of its own.
        channels = set.intersection(*(set(shard.channels) for shard in shards)) if shards else set()
        self._files = {channel: self._open_channel(channel, opened) for channel in channels}
        self._kept: dict[Hashable, Any] = {}

    def files(self, channel: str) -> ChannelFiles:
        """Empty for a channel that has none."""
        return self._files.get(channel) or ChannelFiles()

    def stored(self, extractor: str) -> StoredRows:
        def make() -> StoredRows:
            parts = evidence_parts(self.manifest.sources, extractor)
            return StoredRows(self.store, [parts.get(segment) for segment in self.parts], self._first_keyframes)

        return self.keep(("stored", extractor), make)

    def rows_of_keyframe(self, extractor: str, table: str, keyframe: int) -> Table:
        keyframes = self.catalogue.keyframes
        return self.stored(extractor).of_one(table, keyframes["part"][keyframe], keyframes["row"][keyframe])

    def coverage(self, extractor: str) -> Array | None:
        """(shots,) bool: those that an extractor of segments has described. None if that is all of them."""

        def make() -> Array | None:
            missing = [stem.encode() for stem, source in self.sources.items() if extractor not in source.evidence]
            return ~np.isin(self.catalogue.shots["stem"], missing) if missing else None

        return self.keep(("coverage", extractor), make)

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` gives, worked out once for this state of the index."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    @cached_property
    def shot_numbers(self) -> dict[str, int]:
        return {shot.decode(): number for number, shot in enumerate(self.catalogue.shots["id"].tolist())}

    def shot_number(self, shot: str) -> int:
        if shot not in self.shot_numbers:
            raise ShotseekError(f"the index has no shot {shot!r}: `shotseek shots` lists them")
        return self.shot_numbers[shot]

    def source_of(self, shot: int) -> Source:
        return self.sources[self.catalogue.shots["stem"][shot].decode()]

    def sources_within(self, places: Sequence[Path]) -> list[Source]:
        """Those at or under these files and folders. With no places, all."""
        sources = list(self.sources.values())
        paths = {path for place in places for path in paths_under((each.path for each in sources), place)}
        return [source for source in sources if source.path in paths] if places else sources

    def shots_of(self, sources: Sequence[Source]) -> Array:
        """(shots,) bool."""
        if len(sources) == len(self.sources):
            return np.ones(self.catalogue.shot_count, bool)
        return np.isin(self.catalogue.shots["stem"], [source.stem.encode() for source in sources])

    def thumbnails(self, keyframes: ArrayLike) -> list[bytes]:
        structure = StoredRows(self.store, self.parts, self._first_keyframes)
        return structure.jpegs("thumbnails", self.catalogue.keyframes, keyframes)

    @cached_property
    def _first_keyframes(self) -> Array:
        return first_keyframes(self.catalogue.keyframes, len(self.parts))

    def _open_folder(self, name: str) -> ShardFiles:
        folder = self.store.derived(name)
        return ShardFiles(folder, map_tables(folder), map_inverted_files(folder))

    def _open_channel(self, channel: str, opened: Callable[[str], ShardFiles]) -> ChannelFiles:
        derived = self.manifest.derived
        training = derived.training.get(channel)
        learned = opened(training.folder).tables.get(channel) if training else None
        summary = derived.summaries.get(channel)
        return ChannelFiles(
            learned=None if learned is None else Learned(learned),
            shards=[opened(shard.channels[channel].folder) for shard in derived.shards],
            summary=opened(summary.folder).tables if summary else {},
        )


def open_snapshot(store: Store) -> Snapshot:
    """The index as it is now."""
    manifest = read_manifest(store.folder)
    while True:
        try:
            return Snapshot(store, manifest)
        except (OSError, ValueError, RuntimeError, KeyError, EOFError) as error:
            if is_machines_fault(error):
                raise
            # A writer may have replaced the manifest, and swept its folders, since it was read.
            latest = read_manifest(store.folder)
            if latest == manifest:
                raise ShotseekError(
                    f"{store.folder} has damaged search files: `shotseek check` rebuilds them"
                ) from error
            manifest = latest
