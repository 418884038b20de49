"""Changing an index without reading media: removing files, checking and repairing, clustering anew."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.indexer.derived.clusters import cluster_tracks
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.derived.snapshot import open_snapshot
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.folders import is_sound
from shotseek.indexer.storage.manifest import Derived, paths_under, read_manifest, write_manifest
from shotseek.indexer.storage.parts import is_whole, read_sources
from shotseek.indexer.storage.store import Store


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
        live = read_manifest(store.folder)
        unfinished = {part: [source.path for source in read_sources(part)] for part in store.unlisted_parts(live)}
        known = {source.path for source in live.sources} | live.skipped.keys()
        known |= {path for paths in unfinished.values() for path in paths}
        gone = {path for place in places for path in paths_under(known, place)}
        sources = [source for source in live.sources if source.path not in gone]
        skipped = {path: reason for path, reason in live.skipped.items() if path not in gone}
        for part in (part for part, paths in unfinished.items() if not gone.isdisjoint(paths)):
            part.unlink()
        publish(store, live, replace(live, sources=sources, skipped=skipped))
    return sorted(gone)


def check(store: Store) -> Checkup:
    """Read every part against its checksums, and rebuild the derived files if any of them fails its own."""
    read_edits(store)
    with store.writing():
        live = read_manifest(store.folder)
        parts = {name for source in live.sources for name in (*source.parts, source.subtitles) if name}
        bad = {name for name in parts if not is_whole(store.part(name))}
        lost = {source.path for source in live.sources if not bad.isdisjoint([*source.parts, source.subtitles])}
        rebuilt = not all(is_sound(store.derived(name)) for name in live.derived.folders)
        for name in bad:
            store.part(name).unlink(missing_ok=True)
        if lost or rebuilt:
            sources = [source for source in live.sources if source.path not in lost]
            skipped = live.skipped | {path: f"{path} had a damaged part: index it again" for path in lost}
            trusted = replace(live, sources=sources, derived=Derived() if rebuilt else live.derived)
            publish(store, trusted, replace(trusted, skipped=skipped))
    absent = [source.path for source in live.sources if not Path(source.path).exists()]
    return Checkup(len(parts), rebuilt, sorted(lost), absent)


def recluster(store: Store, method: str, people: int | None) -> None:
    with store.writing():
        index = open_snapshot(store)
        clusters = cluster_tracks(index, method, people)
        manifest = replace(index.manifest, derived=replace(index.manifest.derived, clusters=clusters))
        write_manifest(store.folder, manifest)
        store.sweep_derived(manifest)
