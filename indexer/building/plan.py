"""From an inventory to the work of a run: which files to describe, under which ids and with which shot tables."""

from dataclasses import dataclass, field, replace

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.file_identity import Inventory
from shotseek.indexer.building.ids import Ids
from shotseek.indexer.derived.gathering import listed_shots
from shotseek.indexer.derived.snapshot import Snapshot
from shotseek.indexer.shots.tables import Listing, ShotTable
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store


@dataclass
class Plan:
    sources: dict[str, Source]
    """What the index knows, by stem, at the paths where the files are now."""
    lost: set[str]
    """The stems of those that have no sound descriptors."""
    looked_at: set[str]
    """The paths of this run's files."""
    skipped: dict[str, str]
    """The reason, by path."""
    pending: list[Source] = field(default_factory=list)
    listings: dict[str, Listing] = field(default_factory=dict)
    """The shot tables of videos, by stem."""
    unchanged: int = 0


def make_plan(
    store: Store, live: Manifest, inventory: Inventory, table: ShotTable | None, *, afresh: bool = False
) -> Plan:
    """With `afresh`, no descriptor in the index will do, and every file is pending."""
    files = [*inventory.unchanged, *inventory.changed, *inventory.new]
    plan = Plan(
        sources=dict(inventory.sources),
        lost={source.stem for source in live.lost},
        looked_at={file.path for file in files} | inventory.unreadable.keys(),
        skipped=dict(inventory.unreadable),
    )
    unchanged = {source.stem for source in inventory.unchanged} - plan.lost
    listings = {file.path: table.of(file.file) for file in files if table and not file.still}
    ids = Ids(inventory.sources.values(), _listed_ids(store, live, inventory))
    # Listed videos come first, so that it is the ids made from other files' names that give way.
    for file in sorted(files, key=lambda file: (listings.get(file.path) is None, file.file)):
        listing = listings.get(file.path)
        source = replace(file, listing=listing.digest) if listing else file
        if not source.stem:
            source = replace(source, stem=ids.new_stem(source))
        if table and not source.still:
            source = replace(source, sample=table.is_sample(source.file))
        is_described = source.stem in unchanged
        if is_described:
            plan.sources[source.stem] = replace(file, sample=source.sample)
        try:
            if listing:
                ids.claim(source, listing.ids)
                plan.listings[source.stem] = listing
            if is_described and not afresh and source.listing == file.listing:
                plan.unchanged += 1
                continue
            if source.listing and not listing:
                plan.listings[source.stem] = _stored_listing(store, source, is_described)
            plan.pending.append(source)
        except ShotseekError as error:
            plan.skipped[file.path] = str(error)
    return plan


def _listed_ids(store: Store, live: Manifest, inventory: Inventory) -> dict[str, str]:
    """The stem for each id in the index that came from a shot table."""
    stems = {source.stem for source in live.sources if source.listing and source.stem in inventory.sources}
    if not stems:
        return {}
    shots = Snapshot(store, live).catalogue.shots
    pairs = zip(shots["id"].tolist(), shots["stem"].tolist(), strict=True)
    return {shot.decode(): stem.decode() for shot, stem in pairs if stem.decode() in stems}


def _stored_listing(store: Store, source: Source, is_described: bool) -> Listing:
    """The listed shots of a video that is described again without its table. Detecting them would change its ids."""
    if not is_described:
        raise ShotseekError(
            f"{source.path} must be indexed again, and had its shots from a table: "
            "give --shots, or `shotseek remove` it first to have them detected"
        )
    shots = listed_shots(store, source)
    return Listing(tuple(shot.id for shot in shots), tuple((shot.start, shot.end) for shot in shots), in_frames=False)
