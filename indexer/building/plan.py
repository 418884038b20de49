"""Comparing the files on disk with the index: which are new, changed, moved or done."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.ids import Ids
from shotseek.indexer.building.recognition import look_at, origins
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
    pending: list[Source] = field(default_factory=list)
    listings: dict[str, Listing] = field(default_factory=dict)
    """The shot tables of videos, by stem."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""
    unchanged: int = 0


def make_plan(
    store: Store, live: Manifest, files: Sequence[Path], table: ShotTable | None, *, afresh: bool = False
) -> Plan:
    """With `afresh`, no descriptor in the index will do, and every file is pending."""
    known = [*live.sources, *live.lost]
    plan = Plan({each.stem: each for each in known}, {each.stem for each in live.lost}, set(map(str, files)))
    at_path = {source.path: source for source in known}
    seen = _look_at_all(files, at_path, plan)
    origin_of = origins(known, seen)
    recognised = {source.stem for source in origin_of.values()}
    listings = {path: table.of(Path(path)) for path, file in seen.items() if table and not file.still}
    ids = Ids(known, _listed_ids(store, live))
    # Listed videos come first, so that it is the ids made from other files' names that give way.
    for path in sorted(seen, key=lambda path: listings.get(path) is None):
        origin, listing = origin_of.get(path), listings.get(path)
        displaced = at_path[path] if path in at_path and at_path[path].stem not in recognised else None
        source = _identified(seen[path], origin, displaced, listing, ids)
        if table and not source.still:
            source = replace(source, sample=table.is_sample(Path(path)))
        if origin:
            plan.sources[origin.stem] = replace(source, listing=origin.listing)
            if displaced:  # another indexed file was moved over it
                del plan.sources[displaced.stem]
        sound = origin is not None and origin.stem not in plan.lost
        try:
            if listing:
                ids.claim(source, listing.ids)
                plan.listings[source.stem] = listing
            if sound and not afresh and source == plan.sources[source.stem]:
                plan.unchanged += 1
                continue
            if source.listing and not listing:
                plan.listings[source.stem] = _stored_listing(store, source, sound)
            plan.pending.append(source)
        except ShotseekError as error:
            plan.skipped[path] = str(error)
    return plan


def _identified(
    file: Source, origin: Source | None, displaced: Source | None, listing: Listing | None, ids: Ids
) -> Source:
    """A file keeps the stem and shot table of the source that it is, or else of the one whose place it has taken."""
    source = replace(origin, path=file.path, modified=file.modified) if origin else file
    before = origin or displaced
    source = replace(source, listing=listing.digest if listing else (before or source).listing)
    return replace(source, stem=before.stem if before else ids.new_stem(source))


def _look_at_all(files: Sequence[Path], known: dict[str, Source], plan: Plan) -> dict[str, Source]:
    seen = {}
    for path in files:
        try:
            seen[str(path)] = look_at(path, known.get(str(path)))
        except ShotseekError as error:
            plan.skipped[str(path)] = str(error)
    return seen


def _listed_ids(store: Store, live: Manifest) -> dict[str, str]:
    """The stem for each id in the index that came from a shot table."""
    stems = {source.stem for source in live.sources if source.listing}
    if not stems:
        return {}
    shots = Snapshot(store, live).catalogue.shots
    pairs = zip(shots["id"].tolist(), shots["stem"].tolist(), strict=True)
    return {shot.decode(): stem.decode() for shot, stem in pairs if stem.decode() in stems}


def _stored_listing(store: Store, source: Source, sound: bool) -> Listing:
    """The listed shots of a video that is described again without its table. Detecting them would change its ids."""
    if not sound:
        raise ShotseekError(
            f"{source.path} must be indexed again, and had its shots from a table: "
            "give --shots, or `shotseek remove` it first to have them detected"
        )
    shots = listed_shots(store, source)
    return Listing(tuple(shot.id for shot in shots), tuple((shot.start, shot.end) for shot in shots), in_frames=False)
