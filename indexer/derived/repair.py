"""Publishing an index without its damaged files, and without what is left of dropped extractors."""

from dataclasses import dataclass, replace

from shotseek.indexer.derived.publish import publish
from shotseek.indexer.storage import format_2
from shotseek.indexer.storage.folders import is_sound
from shotseek.indexer.storage.manifest import Derived, Manifest, Source
from shotseek.indexer.storage.manifest_file import write_manifest
from shotseek.indexer.storage.parts import is_whole
from shotseek.indexer.storage.store import Store


@dataclass(frozen=True)
class Repaired:
    manifest: Manifest
    rebuilt: bool
    """Whether derived files were damaged."""
    damaged: list[str]
    """The paths of the files that have lost a part."""


def repair(store: Store, live: Manifest, since: int) -> Repaired:
    """Files that were last written before `since`, in nanoseconds, are trusted without being read.

    A damaged part of evidence costs its file that extractor's evidence alone. One of structure costs the whole file.
    """
    parts = {name for source in live.sources for name in source.all_parts}
    bad = {name for name in parts if not is_whole(store.part(name), since)}
    unsound = {name for name in live.derived.folders if not is_sound(store.derived(name), since)}
    if not bad and not unsound:
        return Repaired(live, rebuilt=False, damaged=[])
    damaged = [source.path for source in live.sources if not bad.isdisjoint(source.all_parts)]
    wanted = replace(
        live,
        sources=[_without_parts(source, bad) for source in live.sources if bad.isdisjoint(source.parts)],
        lost=live.lost + [source for source in live.sources if not bad.isdisjoint(source.parts)],
        skipped=live.skipped | {path: f"{path} had a damaged part: index it again" for path in damaged},
    )
    for name in bad:  # first, since a missing part is found again after a kill, and a damaged one would be left
        store.part(name).unlink(missing_ok=True)
    trusted = replace(live, derived=_without_folders(live.derived, unsound))
    return Repaired(publish(store, trusted, wanted), bool(unsound), damaged)


def purge_dropped(store: Store, live: Manifest) -> Manifest:
    """Take dropped extractors' tables out of the parts of format 2. After a kill, the next writer goes on with it."""
    if not live.purging:
        return live
    for part in {part for source in (*live.sources, *live.lost) for part in source.parts}:
        if is_whole(store.part(part)):
            format_2.purge_tables(store.part(part), live.purging)
    purged = replace(live, purging=[])
    write_manifest(store.folder, purged)
    return purged


def _without_parts(source: Source, bad: set[str]) -> Source:
    return replace(
        source,
        evidence={name: parts for name, parts in source.evidence.items() if bad.isdisjoint(parts)},
        readings={name: reading for name, reading in source.readings.items() if reading.part not in bad},
    )


def _without_folders(derived: Derived, unsound: set[str]) -> Derived:
    """What can still be used, when these folders cannot."""
    shards = [
        replace(shard, channels={name: built for name, built in shard.channels.items() if built.folder not in unsound})
        for shard in derived.shards
        if shard.folder not in unsound
    ]
    training = {name: each for name, each in derived.training.items() if each.folder not in unsound}
    # A summary numbers its rows across all of its channel's shards.
    summaries = {
        name: built
        for name, built in derived.summaries.items()
        if built.folder not in unsound and sum(name in shard.channels for shard in shards) == len(derived.shards)
    }
    return Derived(training, shards, summaries)
