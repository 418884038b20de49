"""Changing an index without reading media: removing files, checking and repairing, clustering anew."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.common.notices import notify
from shotseek.indexer.derived.clusters import cluster_tracks
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.folders import is_sound
from shotseek.indexer.storage.manifest import (
    MANIFEST,
    Derived,
    Manifest,
    Source,
    paths_under,
    read_manifest,
    write_manifest,
)
from shotseek.indexer.storage.parts import PartSource, is_whole
from shotseek.indexer.storage.store import Store
from shotseek.indexer.text.subtitles import sidecars


@dataclass(frozen=True)
class Checkup:
    parts: int
    rebuilt: bool
    """Whether derived files were damaged, and have been made again."""
    lost: list[str]
    """Files whose parts were damaged. They are out of the index until they are indexed again."""
    absent: list[str]
    """Files that are not where they were. They stay searchable."""


def remove(store: Store, places: Sequence[Path]) -> list[str]:
    """Take files out for good. Returns their paths."""
    with store.writing():
        live = mended(store)
        files: list[Source | PartSource] = [*live.sources, *live.lost]
        files += [source for unfinished in store.unlisted_parts(live).values() for source in unfinished]
        known = {file.path for file in files} | live.skipped.keys()
        gone = {path for place in places for path in paths_under(known, place)}
        subtitles = {str(file) for path in gone if Path(path).parent.is_dir() for file in sidecars(Path(path))}
        wanted = replace(
            live,
            sources=[source for source in live.sources if source.path not in gone],
            lost=[source for source in live.lost if source.path not in gone],
            skipped={path: why for path, why in live.skipped.items() if path not in gone and path not in subtitles},
        )
        secure_names(store, live, wanted.sources)
        # In a small index, what was learned says much about each file, so it is learned again.
        now = publish(store, replace(live, derived=replace(live.derived, provisional=True)), wanted)
        store.sweep_parts(now, [file for file in files if file.path in gone])
    return sorted(gone)


def check(store: Store) -> Checkup:
    """Read every file against its checksum, and rebuild the derived ones that fail."""
    with store.writing():
        read_edits(store)
        live = read_manifest(store.folder)
        now, rebuilt = _repair(store, live, since=0)
    parts = {name for source in live.sources for name in source.all_parts}
    absent = [source.path for source in now.sources if not Path(source.path).exists()]
    return Checkup(len(parts), rebuilt, sorted(source.path for source in now.lost), absent)


def mended(store: Store) -> Manifest:
    """The manifest, after repairing what shows without reading it all: files that have gone, or been written to."""
    live = read_manifest(store.folder)
    now, rebuilt = _repair(store, live, since=(store.folder / MANIFEST).stat().st_mtime_ns)
    if rebuilt:
        notify("The index's search files were damaged, and have been rebuilt.")
    for source in now.lost[len(live.lost) :]:
        notify(f"The descriptors of {source.path} were damaged, so it has to be indexed again.")
    return now


def recluster(store: Store, method: str, people: int | None) -> None:
    with store.writing():
        live = mended(store)
        clusters = cluster_tracks(Snapshot(store, live), method, people)
        manifest = replace(live, derived=replace(live.derived, clusters=clusters))
        write_manifest(store.folder, manifest)
        store.sweep_derived(manifest)


def _repair(store: Store, live: Manifest, since: int) -> tuple[Manifest, bool]:
    """Publish an index without damage, trusting files last written before `since` (in nanoseconds).

    Also says whether derived files had to be rebuilt.
    """
    parts = {name for source in live.sources for name in source.all_parts}
    bad = {name for name in parts if not is_whole(store.part(name), since)}
    unsound = {name for name in live.derived.folders if not is_sound(store.derived(name), since)}
    if not bad and not unsound:
        return live, False
    lost = [source for source in live.sources if not bad.isdisjoint(source.all_parts)]
    trusted = replace(live, derived=_without(live.derived, unsound))
    wanted = replace(
        live,
        sources=[source for source in live.sources if bad.isdisjoint(source.all_parts)],
        lost=live.lost + lost,
        skipped=live.skipped | {source.path: f"{source.path} had a damaged part: index it again" for source in lost},
    )
    now = publish(store, trusted, wanted)
    for name in bad:
        store.part(name).unlink(missing_ok=True)
    return now, bool(unsound)


def _without(derived: Derived, unsound: set[str]) -> Derived:
    """What can still be used, when these folders cannot."""
    if derived.training in unsound:
        return Derived()
    shards = [shard for shard in derived.shards if shard.folder not in unsound]
    whole = len(shards) == len(derived.shards) and derived.clusters not in unsound
    shards = [replace(shard, text="") if shard.text in unsound else shard for shard in shards]
    return replace(derived, shards=shards, clusters=derived.clusters if whole else "")
