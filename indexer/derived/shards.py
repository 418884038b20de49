"""Dividing the segments among shards, and making each new shard's catalogue. Sizes are bytes of parts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from shotseek.indexer.reading.gathering import gather_catalogue
from shotseek.indexer.storage.folders import new_folder, save_table
from shotseek.indexer.storage.manifest import Shard, Source
from shotseek.indexer.storage.store import Store

LARGEST_SHARD = 2**31
"""Building one holds about as much in memory."""
ALWAYS_MERGED = 2**25
"""So much of the smallest shards is rebuilt to take in any new segment, which takes a second or two."""
MERGED = 4
"""So is this many times the new segments' size. Every shard slows a query, but rebuilding must stay a small cost."""

Bundle = tuple[str, ...]
"""The parts of structure that stay in one shard: a batch of stills, or a whole video, to number its shots."""


def shards_for(store: Store, sources: Sequence[Source], old: Sequence[Shard]) -> list[Shard]:
    """The `old` shards that still hold, and new ones for the other segments. A new one has no channel's files yet."""
    parts_of_bundle: dict[Bundle, set[str]] = defaultdict(set)
    for source in sorted(sources, key=lambda source: source.stem):
        parts_of_bundle[tuple(source.parts)].update(source.all_parts)

    def sizes_outside(shards: Sequence[Shard]) -> dict[Bundle, int]:
        housed = {part for shard in shards for part in shard.parts}
        return {
            bundle: sum(store.part(part).stat().st_size for part in parts)
            for bundle, parts in parts_of_bundle.items()
            if bundle[0] not in housed
        }

    present = {part for bundle in parts_of_bundle for part in bundle}
    kept = [shard for shard in old if present.issuperset(shard.parts)]
    kept = _not_merged(kept, sum(sizes_outside(kept).values()))
    by_stem = {source.stem: source for source in sources}
    return kept + [_new_shard(store, parts, size, by_stem) for parts, size in _grouped(sizes_outside(kept))]


def _not_merged(shards: Sequence[Shard], new_size: int) -> list[Shard]:
    """The shards, less the small ones that are to be rebuilt as one with so much that is new."""
    if not new_size:
        return list(shards)
    room = min(max(ALWAYS_MERGED, MERGED * new_size), LARGEST_SHARD - new_size)
    by_size = sorted(shards, key=lambda shard: shard.size)
    merged = by_size[: bisect_right(list(accumulate(shard.size for shard in by_size)), room)]
    return [shard for shard in shards if shard not in merged]


def _grouped(sizes: dict[Bundle, int]) -> Iterator[tuple[list[str], int]]:
    """The parts and the size of each new shard."""
    group: list[str] = []
    total = 0
    for bundle, size in sizes.items():
        if group and total + size > LARGEST_SHARD:
            yield group, total
            group = []
            total = 0
        group += bundle
        total += size
    if group:
        yield group, total


def _new_shard(store: Store, parts: list[str], size: int, sources: dict[str, Source]) -> Shard:
    catalogue = gather_catalogue(store, parts, sources)
    with new_folder(store, "shard") as folder:
        save_table(folder, "shots", catalogue.shots)
        save_table(folder, "keyframes", catalogue.keyframes)
    return Shard(folder.name, parts, size)
