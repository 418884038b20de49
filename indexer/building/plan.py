"""From an inventory to the work of a run: what each file lacks, under which ids and with which shot tables."""

from dataclasses import dataclass, field, replace
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.configuration import Configuration
from shotseek.indexer.building.file_identity import Inventory
from shotseek.indexer.building.ids import Ids
from shotseek.indexer.evidence.extractor import Extractor, PacketExtractor, SegmentExtractor, SoundExtractor
from shotseek.indexer.reading.gathering import listed_shots
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.shots.tables import Listing, ShotTable
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store


@dataclass(frozen=True)
class Work:
    """All that one file lacks."""

    source: Source
    """With the parts that stay."""
    extractors: tuple[SegmentExtractor, ...]
    readers: tuple[tuple[PacketExtractor, str], ...]
    """Each with its present `state` for this video."""
    listeners: tuple[SoundExtractor[Any], ...]
    """Those that may have to hear it. That can depend on what the `readers` find."""
    listing: Listing | None = None
    """Its shot table, if its structure is to follow one."""

    @property
    def finds_structure(self) -> bool:
        return not self.source.parts

    @property
    def decodes(self) -> bool:
        return self.finds_structure or bool(self.extractors)

    @property
    def describes(self) -> bool:
        """Whether its pictures or its sound are worked through, which is what takes time."""
        return self.decodes or bool(self.listeners)

    @property
    def is_needed(self) -> bool:
        return self.describes or bool(self.readers)


@dataclass
class Plan:
    sources: dict[str, Source]
    """What the index knows, by stem, at the paths where the files are now, and without evidence that is void."""
    lost: set[str]
    """The stems of those that have no sound structure."""
    looked_at: set[str]
    """The paths of this run's files."""
    skipped: dict[str, str]
    """The reason, by path."""
    pending: list[Work] = field(default_factory=list)
    unchanged: set[str] = field(default_factory=set)
    """The paths of this run's files that need no decoding."""


def make_plan(
    store: Store, live: Manifest, inventory: Inventory, table: ShotTable | None, configuration: Configuration
) -> Plan:
    files = [*inventory.unchanged, *inventory.changed, *inventory.new]
    kept = configuration.specs.keys() - configuration.voided(live)
    plan = Plan(
        sources={stem: _with_only(source, kept) for stem, source in inventory.sources.items()},
        lost={source.stem for source in live.lost},
        looked_at={file.path for file in files} | inventory.unreadable.keys(),
        skipped=dict(inventory.unreadable),
    )
    extractors = list(configuration.runnable.values())
    voids_structure = configuration.voids_structure(live)
    described = {source.stem for source in inventory.unchanged} - plan.lost
    listings = {file.path: table.of(file.file) for file in files if table and not file.still}
    ids = Ids(inventory.sources.values(), _listed_ids(store, live, inventory))
    # Listed videos come first, so that it is the ids made from other files' names that give way.
    for file in sorted(files, key=lambda file: (listings.get(file.path) is None, file.file)):
        listing = listings.get(file.path)
        source = _identified(_with_only(file, kept), listing, table, ids)
        is_described = source.stem in described
        if is_described:
            plan.sources[source.stem] = replace(source, listing=file.listing)
        try:
            if listing:
                ids.claim(source, listing.ids)
            if not is_described or voids_structure or source.listing != file.listing:
                if source.listing and not listing:
                    listing = _stored_listing(store, source, is_described)
                source = replace(source, parts=[], evidence={}, readings=source.readings if is_described else {})
        except ShotseekError as error:
            plan.skipped[file.path] = str(error)
            continue
        work = replace(missing_work(source, extractors), listing=listing)
        if work.is_needed:
            plan.pending.append(work)
        if not work.describes:
            plan.unchanged.add(file.path)
    return plan


def missing_work(source: Source, extractors: list[Extractor]) -> Work:
    """What these extractors have not yet made of a source, or not as they would now."""
    for_videos = [] if source.still else extractors
    readers = [
        (each, each.state(source))
        for each in for_videos
        if isinstance(each, PacketExtractor) and not each.has_read(source)
    ]
    listeners = [
        each for each in for_videos if isinstance(each, SoundExtractor) and (readers or not each.has_read(source))
    ]
    describers = [
        each for each in extractors if isinstance(each, SegmentExtractor) and each.name not in source.evidence
    ]
    return Work(source, tuple(describers), tuple(readers), tuple(listeners))


def _with_only(source: Source, extractors: set[str]) -> Source:
    if extractors.issuperset(source.evidence) and extractors.issuperset(source.readings):
        return source
    return replace(
        source,
        evidence={name: parts for name, parts in source.evidence.items() if name in extractors},
        readings={name: reading for name, reading in source.readings.items() if name in extractors},
    )


def _identified(file: Source, listing: Listing | None, table: ShotTable | None, ids: Ids) -> Source:
    """The file with its stem, and with what the tables say of it."""
    source = replace(file, listing=listing.digest) if listing else file
    if not source.stem:
        source = replace(source, stem=ids.new_stem(source))
    return replace(source, sample=table.is_sample(source.file)) if table and not source.still else source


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
