"""Bringing the derived files up to date with the parts, and then replacing the manifest in one step."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from shotseek.common.threads import single_threaded_blas
from shotseek.indexer.channels.table import channels_of
from shotseek.indexer.derived.clusters import cluster_tracks
from shotseek.indexer.derived.shards import build_shard, is_untrained_for, size_of, train, with_text
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.storage.manifest import Derived, Manifest, Shard, Source, write_manifest
from shotseek.indexer.storage.parts import read_part
from shotseek.indexer.storage.store import Store, digest

# Sizes are bytes of parts.
LARGEST_SHARD = 2**31  # building one holds about as much in memory
SMALL_INDEX = 2**29  # learning and building it afresh takes a fraction of a minute
ALWAYS_MERGED = 2**25  # so much of the smallest shards is rebuilt to take in any new part: a second or two
MERGED = 4  # and so many times the new parts' size: every shard slows a query, but rebuilding must stay a small cost
OUTGROWN = 2  # what was learned is learned again when the collection has grown or shrunk by this factor


def publish(store: Store, live: Manifest, wanted: Manifest, *, final: bool = True) -> Manifest:
    """Make `wanted` the live manifest, reusing what was derived for `live`. More is to come, unless it is `final`."""
    leaving = _leaving_batches(live, wanted.sources)
    renamed = {batch: digest(batch, sorted(stems)) for batch, stems in leaving.items()}
    wanted = replace(wanted, sources=[_in_renamed_batch(source, renamed) for source in wanted.sources])
    # If the manifest is replaced, the old parts go. If it is not, the rewritten ones do.
    with store.discarding({*(live.listed_parts - wanted.listed_parts), *renamed.values()}):
        for batch, stems in leaving.items():
            read_part(store.part(batch), without=stems).write(store.part(renamed[batch]))
        wanted = replace(wanted, derived=_derived_for(store, live, wanted, final))
        write_manifest(store.folder, wanted)
    store.sweep_derived(wanted)
    return wanted


def _derived_for(store: Store, live: Manifest, wanted: Manifest, final: bool) -> Derived:
    reusable = live.derived if live.settings == wanted.settings else Derived()
    with single_threaded_blas():
        derived = _with_shards(store, wanted, reusable, final)
    same_shards = [shard.folder for shard in derived.shards] == [shard.folder for shard in reusable.shards]
    if derived.shards and not (same_shards and derived.clusters):
        earlier = Snapshot(store, live) if derived.clusters else None
        clusters = cluster_tracks(Snapshot(store, replace(wanted, derived=derived)), earlier=earlier)
        derived = replace(derived, clusters=clusters)
    return derived


def _with_shards(store: Store, wanted: Manifest, derived: Derived, final: bool) -> Derived:
    """Shards for all the parts: the old ones that still hold, and new ones for the rest."""
    sources = {source.stem: source for source in wanted.sources}
    bundles = list(dict.fromkeys(tuple(sources[stem].parts) for stem in sorted(sources)))
    parts = [part for bundle in bundles for part in bundle]
    if not parts:
        return Derived()
    size, channels = size_of(store, parts), list(channels_of(wanted.settings).values())
    new = sorted(set(parts).difference(*(shard.parts for shard in derived.shards)))
    if _needs_training(derived, size, final) or is_untrained_for(store, channels, derived.training, new):
        derived = Derived(train(store, channels, parts), size, provisional=not final)
    present = set(parts)
    shards = [shard for shard in derived.shards if present.issuperset(shard.parts)]
    shards = _not_merged(shards, size - sum(shard.size for shard in shards))
    housed = {part for shard in shards for part in shard.parts}
    for group in _grouped(store, [bundle for bundle in bundles if bundle[0] not in housed]):
        shards.append(build_shard(store, channels, derived.training, group, sources))
    return replace(derived, shards=[with_text(store, shard, sources) for shard in shards])


def _not_merged(shards: Sequence[Shard], homeless: int) -> list[Shard]:
    """The shards, less the small ones that are to be rebuilt as one with so many bytes of other parts."""
    room = min(max(ALWAYS_MERGED, MERGED * homeless), LARGEST_SHARD - homeless) if homeless else 0
    by_size = sorted(shards, key=lambda shard: shard.size)
    merged = by_size[: bisect_right(list(accumulate(shard.size for shard in by_size)), room)]
    return [shard for shard in shards if shard not in merged]


def _needs_training(derived: Derived, size: int, final: bool) -> bool:
    # Learning again at a run's end gives the same index however the run was timed or interrupted.
    unsettled = derived.provisional and final and size < SMALL_INDEX
    return unsettled or not derived.trained_size / OUTGROWN <= size < derived.trained_size * OUTGROWN


def _grouped(store: Store, bundles: Sequence[tuple[str, ...]]) -> Iterator[list[str]]:
    """The parts of each new shard. A video's parts stay together, so that its shots can be numbered."""
    group: list[str] = []
    size = 0
    for bundle in bundles:
        if group and size + size_of(store, bundle) > LARGEST_SHARD:
            yield group
            group, size = [], 0
        group += bundle
        size += size_of(store, bundle)
    if group:
        yield group


def _leaving_batches(live: Manifest, sources: Sequence[Source]) -> dict[str, set[str]]:
    """The stems that leave each batch of stills that stays. It is written again, so that nothing of them is left."""
    staying: dict[str, set[str]] = defaultdict(set)
    for source in sources:
        staying[source.parts[0]].add(source.stem)
    leaving: dict[str, set[str]] = defaultdict(set)
    for source in live.sources:
        batch = source.parts[0]
        if source.still and batch in staying and source.stem not in staying[batch]:
            leaving[batch].add(source.stem)
    return leaving


def _in_renamed_batch(source: Source, renamed: dict[str, str]) -> Source:
    return replace(source, parts=[renamed[source.parts[0]]]) if source.parts[0] in renamed else source
