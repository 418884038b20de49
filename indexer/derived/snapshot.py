"""An index as one manifest describes it, open for reading. Later writes do not change what it shows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.indexer.channels.channel import Descriptor
from shotseek.indexer.channels.vocabulary import Vocabulary
from shotseek.indexer.derived.catalogue import Catalogue
from shotseek.indexer.derived.gathering import descriptor_rows
from shotseek.indexer.storage.folders import map_tables
from shotseek.indexer.storage.inverted_files import map_inverted_files
from shotseek.indexer.storage.manifest import Manifest, Source, read_manifest
from shotseek.indexer.storage.parts import Table, read_jpegs, read_owned
from shotseek.indexer.storage.store import Store


class Snapshot:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store, self.manifest, derived = store, manifest, manifest.derived
        folders = [store.derived(shard.folder) for shard in derived.shards]
        self.tables = [map_tables(folder) for folder in folders]
        self.inverted_files = [map_inverted_files(folder) for folder in folders]
        self.learned = map_tables(store.derived(derived.training)) if derived.training else {}
        clusters = map_tables(store.derived(derived.clusters)) if derived.clusters else None
        self.clusters: Array = clusters["tracks"]["cluster"] if clusters else np.empty(0, int)
        """Each track's cluster, before the user's edits."""
        self.parts = [part for shard in derived.shards for part in shard.parts]
        self.catalogue = Catalogue(self.tables, [len(shard.parts) for shard in derived.shards])
        self.sources = {source.stem: source for source in manifest.sources}
        self._vocabularies: dict[str, Vocabulary] = {}

    def vocabulary(self, channel: str) -> Vocabulary:
        if channel not in self._vocabularies:
            self._vocabularies[channel] = Vocabulary(self.learned[channel])
        return self._vocabularies[channel]

    @cached_property
    def shot_numbers(self) -> dict[str, int]:
        return {shot.decode(): number for number, shot in enumerate(self.catalogue.shots["id"].tolist())}

    def shot_number(self, shot: str) -> int:
        if shot not in self.shot_numbers:
            raise ShotseekError(f"the index has no shot {shot!r}: `shotseek shots` lists them")
        return self.shot_numbers[shot]

    def source_of(self, shot: int) -> Source:
        return self.sources[self.catalogue.shots["stem"][shot].decode()]

    def rows(self, descriptor: Descriptor) -> Iterator[Table]:
        """All of a descriptor's rows, from the parts."""
        return descriptor_rows(self.store, self.parts, descriptor)

    def rows_of(self, descriptor: Descriptor, owner: int) -> Table:
        """The rows of one keyframe or face."""
        owners = self.catalogue.owners(descriptor.unit)
        return read_owned(self.store.part(self.parts[owners["part"][owner]]), descriptor.table, owners["row"][owner])

    def thumbnails(self, keyframes: ArrayLike) -> list[bytes]:
        return self._jpegs(self.catalogue.keyframes, keyframes, "thumbnails")

    def crops(self, tracks: ArrayLike) -> list[bytes]:
        """Each track's best face."""
        return self._jpegs(self.catalogue.tracks, tracks, "crops")

    def _jpegs(self, owners: Table, numbers: ArrayLike, table: str) -> list[bytes]:
        parts, rows = (owners[column][np.asarray(numbers, int)] for column in ("part", "row"))
        files = np.empty(len(rows), object)
        for part in np.unique(parts):
            files[parts == part] = read_jpegs(self.store.part(self.parts[part]), table, rows[parts == part])
        return [bytes(file) for file in files]


def open_snapshot(store: Store) -> Snapshot:
    manifest = read_manifest(store.folder)
    while True:
        try:
            return Snapshot(store, manifest)
        except (OSError, ValueError, RuntimeError, KeyError, EOFError) as error:
            if is_machines_fault(error):
                raise
            # A writer may have replaced the manifest, and swept its folders, since it was read.
            if manifest == (manifest := read_manifest(store.folder)):
                raise ShotseekError(
                    f"{store.folder} has damaged search files: `shotseek check` rebuilds them"
                ) from error
