"""How much of an index's room on disk each extractor takes."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.indexer.storage import format_2
from shotseek.indexer.storage.manifest import Built, Manifest, Training
from shotseek.indexer.storage.parts import read_part
from shotseek.indexer.storage.store import Store

SAMPLED_PARTS = 3
"""An extractor's share of the parts of format 2, which hold all extractors' tables, is measured on so many."""


def size_of_extractor(store: Store, manifest: Manifest, extractor: str, channels: Collection[str]) -> int:
    """The bytes of its parts, and of its channels' derived files."""
    sources = manifest.sources
    parts = {part for source in sources for part in source.evidence.get(extractor, ())}
    parts |= {part for source in sources if (part := source.part_read_by(extractor))}
    shared = sorted(parts.intersection(part for source in sources for part in source.parts))
    size = sum(_size(store.part(part)) for part in parts.difference(shared))
    if shared:
        size += round(_share_of(store, shared, extractor) * sum(_size(store.part(part)) for part in shared))

    derived = manifest.derived
    records: list[Mapping[str, Training | Built]] = [derived.training, derived.summaries]
    records += [shard.channels for shard in derived.shards]
    for channel in channels:
        for folder in {by_channel[channel].folder for by_channel in records if channel in by_channel}:
            is_its_own = folder.rpartition("-")[0].endswith(f"-{channel}")
            with suppress(FileNotFoundError), os.scandir(store.derived(folder)) as files:
                size += sum(file.stat().st_size for file in files if is_its_own or file.name.startswith(f"{channel}."))
    return size


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):  # a writer may be at work
        return path.stat().st_size
    return 0


def _share_of(store: Store, shared: list[str], extractor: str) -> float:
    own = 0
    total = 0
    for part in shared[:SAMPLED_PARTS]:
        with suppress(ShotseekError):  # `check` reports a damaged one
            for name, _, table in read_part(store.part(part)).tables():
                size = sum(
                    sum(map(len, column)) if column.dtype == object else column.nbytes for column in table.values()
                )
                total += size
                own += size if name in format_2.TABLES[extractor] else 0
    return own / max(total, 1)
