"""Changing an index without reading media: removing files, checking and repairing, clustering anew."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.derived.clusters import cluster_tracks
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.media.suffixes import SUBTITLE_SUFFIXES
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.folders import is_sound
from shotseek.indexer.storage.manifest import (
    MANIFEST,
    Derived,
    Manifest,
    Source,
    read_manifest,
    write_manifest,
)
from shotseek.indexer.storage.parts import PartSource, is_whole
from shotseek.indexer.storage.places import paths_under
from shotseek.indexer.storage.store import Store
from shotseek.indexer.subtitles.sidecars import sidecars


@dataclass(frozen=True)
class Checkup:
    parts: int
    rebuilt: bool
    """Whether derived files were damaged, and have been made again."""
    lost: list[str]
    """Files whose parts were damaged. They are out of the index until they are indexed again."""
    absent: list[str]
    """Files that are not where they were. They stay searchable."""
    unfinished: list[str]
    """Files of which the index holds descriptors that no search sees, because a run was interrupted."""


def remove(store: Store, places: Sequence[Path], *, offline_only: bool = False) -> list[str]:
    """Take the files at or under these places out for good, or only those that are offline. Returns their paths."""
    with store.writing():
        live = mended(store)
        unlisted = store.unlisted_parts(live)
        gone = _paths_to_remove(live, unlisted, places, offline_only)
        leaving = [source for source in (*live.sources, *live.lost) if source.path in gone]
        wanted = replace(
            live,
            sources=[source for source in live.sources if source.path not in gone],
            lost=[source for source in live.lost if source.path not in gone],
            skipped=_skipped_without(live.skipped, gone),
            left_out=_left_out_without(live.left_out, [] if offline_only else places),
        )
        secure_names(store, live, wanted.sources)
        store.error_log.unlink(missing_ok=True)  # it names files
        with store.discarding(_unfinished_work_on(gone, leaving, unlisted)):
            # In a small index, what was learned says much about each file, so it is learned again.
            publish(store, replace(live, derived=replace(live.derived, provisional=True)), wanted)
    for source in wanted.sources:
        if source.displaced_from in gone:
            notify(f"Earlier footage from {source.displaced_from} stays. To remove it too, name {source.path}")
    return sorted(gone)


def _paths_to_remove(
    live: Manifest, unlisted: dict[Path, list[PartSource]], places: Sequence[Path], offline_only: bool
) -> set[str]:
    sources = [*live.sources, *live.lost]
    known = {source.path for source in sources} | live.skipped.keys()
    known |= {source.path for unfinished in unlisted.values() for source in unfinished}
    if not offline_only:
        return {path for place in places for path in paths_under(known, place)}
    known |= {source.displaced_from for source in sources if source.displaced_from}
    meant = {path for place in places for path in paths_under(known, place)}
    candidates = [source for source in sources if source.path in meant or source.displaced_from in meant]
    return {source.path for source in candidates if not source.file.exists()}


def _skipped_without(skipped: dict[str, str], gone: set[str]) -> dict[str, str]:
    """Without the entries of these files, and of their subtitles, whose names begin as theirs do."""
    beginnings = tuple(f"{Path(path).with_suffix('')}." for path in gone)
    subtitles = {
        path for path in skipped if Path(path).suffix.lower() in SUBTITLE_SUFFIXES and path.startswith(beginnings)
    }
    subtitles |= {str(file) for path in gone if skipped for file in sidecars(Path(path))}
    return {path: reason for path, reason in skipped.items() if path not in gone and path not in subtitles}


def _left_out_without(left_out: dict[str, dict[str, int]], places: Sequence[Path]) -> dict[str, dict[str, int]]:
    gone: set[str] = set()
    for place in places:
        with suppress(ShotseekError):  # nothing was left out there
            gone |= paths_under(left_out, place)
    return {folder: counts for folder, counts in left_out.items() if folder not in gone}


def _unfinished_work_on(gone: set[str], leaving: list[Source], unlisted: dict[Path, list[PartSource]]) -> list[str]:
    """The unlisted parts that hold any of these files. A part has the path at which its file was when it was made."""
    stems = {source.stem for source in leaving}
    fingerprints = {source.fingerprint for source in leaving}
    return [
        part.stem
        for part, held in unlisted.items()
        if not held or any(each.path in gone or each.stem in stems or each.fingerprint in fingerprints for each in held)
    ]


def check(store: Store) -> Checkup:
    """Read every file against its checksum, and rebuild the derived ones that fail."""
    with store.writing():
        read_edits(store)
        live = read_manifest(store.folder)
        now, rebuilt = _repair(store, live, since=0)
        unlisted = store.unlisted_parts(now)
    return Checkup(
        parts=len({name for source in live.sources for name in source.all_parts}),
        rebuilt=rebuilt,
        lost=sorted(source.path for source in now.lost),
        absent=[source.path for source in now.sources if not source.is_online()],
        unfinished=sorted({source.path for held in unlisted.values() for source in held}),
    )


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
    for name in bad:  # first, since a missing part is found again after a kill, and a damaged one would be left
        store.part(name).unlink(missing_ok=True)
    return publish(store, trusted, wanted), bool(unsound)


def _without(derived: Derived, unsound: set[str]) -> Derived:
    """What can still be used, when these folders cannot."""
    if derived.training in unsound:
        return Derived()
    shards = [shard for shard in derived.shards if shard.folder not in unsound]
    whole = len(shards) == len(derived.shards) and derived.clusters not in unsound
    shards = [replace(shard, text="") if shard.text in unsound else shard for shard in shards]
    return replace(derived, shards=shards, clusters=derived.clusters if whole else "")
