"""Changing an index without reading media: removing files, checking and repairing, clustering anew."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.derived.repair import purge_dropped, repair
from shotseek.indexer.extractors.faces.extractor import FaceExtractor
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.folders import new_folder
from shotseek.indexer.storage.manifest import Built, Manifest, Source, summary_inputs
from shotseek.indexer.storage.manifest_file import MANIFEST, read_manifest, write_manifest
from shotseek.indexer.storage.parts import PartSource
from shotseek.indexer.storage.places import paths_under
from shotseek.indexer.storage.store import Store


@dataclass(frozen=True)
class Checkup:
    parts: int
    rebuilt: bool
    """Whether derived files were damaged, and have been made again."""
    lost: list[str]
    """Files whose parts were damaged. What those held is out of the search until the files are indexed again."""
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
            skipped={path: reason for path, reason in live.skipped.items() if path not in gone},
            left_out=_left_out_without(live.left_out, [] if offline_only else places),
        )
        secure_names(store, live, wanted.sources)
        store.error_log.unlink(missing_ok=True)  # it names files
        with store.discarding(_unfinished_work_on(gone, leaving, unlisted)):
            publish(store, _with_provisional_training(live), wanted)
    for source in wanted.sources:
        if source.displaced_from in gone:
            notify(f"Earlier footage from {source.displaced_from} stays. To remove it too, name {source.path}")
    return sorted(gone)


def _with_provisional_training(live: Manifest) -> Manifest:
    """In a small index, what was learned says much about each file, so it is learned again when one is removed."""
    training = {channel: replace(each, provisional=True) for channel, each in live.derived.training.items()}
    return replace(live, derived=replace(live.derived, training=training))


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
        live = purge_dropped(store, read_manifest(store.folder))
        repaired = repair(store, live, since=0)
        now = repaired.manifest
        unlisted = store.unlisted_parts(now)
    return Checkup(
        parts=len({name for source in live.sources for name in source.all_parts}),
        rebuilt=repaired.rebuilt,
        lost=sorted({source.path for source in now.lost}.union(repaired.damaged)),
        absent=[source.path for source in now.sources if not source.is_online()],
        unfinished=sorted({source.path for held in unlisted.values() for source in held}),
    )


def mended(store: Store) -> Manifest:
    """The manifest, after repairing what shows without reading it all: files that have gone, or been written to."""
    last_published = (store.folder / MANIFEST).stat().st_mtime_ns
    repaired = repair(store, purge_dropped(store, read_manifest(store.folder)), since=last_published)
    if repaired.rebuilt:
        notify("The index's search files were damaged, and have been rebuilt.")
    for path in repaired.damaged:
        notify(f"Descriptors of {path} were damaged, so it has to be indexed again.")
    return repaired.manifest


def recluster(store: Store, method: str, people: int | None) -> None:
    """Cluster all tracks anew by this method. `people` is for the methods that must be told how many there are."""
    with store.writing():
        live = mended(store)
        if FaceExtractor.name not in live.extractors or not live.sources:
            raise ShotseekError(f"the index holds no faces: {store.command_to_add(FaceExtractor.name)} describes them")
        identity = FaceExtractor(**live.extractors[FaceExtractor.name].settings).identity
        with new_folder(store, f"summary-{identity.name}") as folder:
            identity.cluster(Snapshot(store, live), folder, method, people)
        clusters = Built(folder.name, summary_inputs(live.derived.shards, identity.name))
        derived = replace(live.derived, summaries=live.derived.summaries | {identity.name: clusters})
        manifest = replace(live, derived=derived)
        write_manifest(store.folder, manifest)
        store.sweep_derived(manifest)
