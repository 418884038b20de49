"""One run of indexing, from paths to a published index."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.common.text import tally
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.building.choices import Choices, choose_settings, used_models
from shotseek.indexer.building.file_identity import Inventory, take_inventory
from shotseek.indexer.building.left_out import left_out_by, outside, totals
from shotseek.indexer.building.machine import default_jobs
from shotseek.indexer.building.plan import Plan, make_plan
from shotseek.indexer.building.publisher import Publisher
from shotseek.indexer.building.same_footage import CompareFootage
from shotseek.indexer.building.schedule import Schedule, explain_failure
from shotseek.indexer.building.tasks import Divider
from shotseek.indexer.building.workers import DaskWorkers, LocalWorkers, Workers
from shotseek.indexer.extraction.jobs import Survey
from shotseek.indexer.maintenance import mended
from shotseek.indexer.media.discovery import find_media
from shotseek.indexer.settings import PROFILES
from shotseek.indexer.shots.tables import ShotTable, read_shot_table
from shotseek.indexer.storage.cues import READER_VERSION, with_embedded
from shotseek.indexer.storage.manifest import Manifest, Source, write_manifest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.toolkit import Toolkit


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    shots: Path | None = None
    collection: Path | None = None
    choices: Choices = field(default_factory=Choices)
    models: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "cpu"

    def check(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise ShotseekError("give 1 job or more")
        if self.scheduler is None:  # else the device is the workers' to have
            Runtime(self.device).check()
        self.choices.check(self.models)


@dataclass(frozen=True)
class Summary:
    indexed: int
    """Files that this run described."""
    unchanged: int
    skipped: dict[str, str]
    """The reason, by path."""
    damaged: dict[str, str]
    """Files that were indexed as far as they decode."""
    seconds: float
    out_of_date: list[str]
    """Those of the skipped files that the index has, and goes on searching as they were."""
    displaced: list[str]
    """The new names of indexed files whose place other footage has taken. They stay searchable, as offline."""
    left_out: dict[str, int]
    """How much the folders hold that looks like media and is not read, by suffix or other kind."""
    subtitle_notices: list[str]
    """What could not be used of the subtitles that this run read."""


def build(store: Store, request: Request, progress: Callable[[float], None]) -> Summary:
    began = time.monotonic()
    store.check_usable()
    request.check()
    table = read_shot_table(request.shots, request.collection) if request.shots or request.collection else None
    discovery = find_media(request.paths, store.folder)
    left_out = left_out_by(discovery)
    if not discovery.files:
        places = ", ".join(map(str, request.paths))
        advice = (
            f"it holds only {tally(totals(left_out))}" if left_out else "check the path, and that its drive is there"
        )
        raise ShotseekError(f"there is no video or picture that can be read in {places}: {advice}")
    with store.writing(create=True), ExitStack() as cleanup:
        if not store.exists:  # from here on, the folder is known to be ours
            write_manifest(store.folder, Manifest(PROFILES["plain"]))
        run = _Run(store, request, table, progress, cleanup)
        run.note_left_out(left_out, discovery.folders)
        inventory = run.take_inventory(discovery.files)
        _report_displaced(inventory.displaced)
        publisher = run.index(inventory)
    return Summary(
        indexed=len(publisher.done),
        unchanged=publisher.plan.unchanged,
        skipped=publisher.plan.skipped,
        damaged={source.path: source.damage for source in publisher.done if source.damage},
        seconds=time.monotonic() - began,
        out_of_date=[path for path in publisher.live.out_of_date if path in publisher.plan.skipped],
        displaced=[source.path for source in inventory.displaced],
        left_out=totals(left_out),
        subtitle_notices=publisher.new_subtitle_notices,
    )


class _Run:
    """The steps of a run that holds the writer's lock."""

    def __init__(
        self,
        store: Store,
        request: Request,
        table: ShotTable | None,
        progress: Callable[[float], None],
        cleanup: ExitStack,
    ) -> None:
        self._store = store
        self._request = request
        self._table = table
        self._progress = progress
        self._cleanup = cleanup
        self._live = mended(store)
        had = self._live.settings if self._live.sources or self._live.lost else None
        settings, notice = choose_settings(request.choices, had, store, request.models)
        self._wanted = Manifest(settings, used_models(settings), notice)
        self._changes_settings = had is not None and settings != had

    @cached_property
    def _workers(self) -> Workers:
        """Started only if there is work for them."""
        if self._request.scheduler:
            return self._cleanup.enter_context(closing(DaskWorkers(self._request.scheduler)))
        count = self._request.jobs or default_jobs(self._wanted.settings.resolution)
        return self._cleanup.enter_context(closing(LocalWorkers(count)))

    def note_left_out(self, left_out: dict[str, dict[str, int]], folders: list[Path]) -> None:
        self._wanted = replace(self._wanted, left_out=outside(self._live.left_out, folders) | left_out)

    def take_inventory(self, files: list[Path]) -> Inventory:
        """New settings concern all the index's files, and not only those that were named."""
        known = [*self._live.sources, *self._live.lost]
        if self._changes_settings:
            named = {file.resolve() for file in files}
            others = [source.file for source in known if source.file.exists() and source.file.resolve() not in named]
            files = sorted({*files, *others})
        return take_inventory(known, files, self._compare_footage)

    def _compare_footage(self, pairs: Sequence[tuple[Source, Source]]) -> list[bool | ShotseekError]:
        futures = [self._workers.submit(CompareFootage(self._store, old, new)) for old, new in pairs]
        return [
            explain_failure(self._store, new, error) if (error := future.exception()) else future.result()
            for future, (_, new) in zip(futures, pairs, strict=True)
        ]

    def index(self, inventory: Inventory) -> Publisher:
        """Describe and publish. New settings go live only if every file that the index has can be described again."""
        if self._changes_settings and not self._has_all_files(inventory):
            return self._with_old_settings(inventory, failures={})
        plan = make_plan(self._store, self._live, inventory, self._table, afresh=self._changes_settings)
        if self._request.shots:
            _report_unlisted(plan)
        publisher = Publisher(self._store, self._live, self._wanted, plan)
        if not self._is_held_back(plan):
            if self._changes_settings:
                notify("The settings or models have changed, so every file is described again. Search works meanwhile.")
            self._describe(publisher, self._wanted)
        if self._is_held_back(plan):
            notify(
                "The index keeps its settings, since not all of its files could be described again. "
                "Mend or `shotseek remove` those, and run the same command: finished work is kept."
            )
            return self._with_old_settings(inventory, plan.skipped)
        publisher.publish(final=True)
        self._store.sweep_parts(publisher.live)
        return publisher

    def _has_all_files(self, inventory: Inventory) -> bool:
        """If not, and the user has asked for the new settings, that is an error."""
        absent = next((source.path for source in inventory.sources.values() if not source.file.exists()), None)
        if absent is None:
            return True
        problem = f"new settings or models need every file again, and {absent} is not there"
        if self._request.choices.change(self._live.settings):
            raise ShotseekError(f"{problem}: bring it back, or `shotseek remove` it")
        notify(f"Keeping the index's settings: {problem}.")
        return False

    def _is_held_back(self, plan: Plan) -> bool:
        searchable = (source for stem, source in plan.sources.items() if stem not in plan.lost)
        return self._changes_settings and any(source.path in plan.skipped for source in searchable)

    def _with_old_settings(self, inventory: Inventory, failures: dict[str, str]) -> Publisher:
        """Take in the new and changed files all the same. Parts made under the new settings stay for the next try."""
        kept = Manifest(self._live.settings, self._live.model_hashes, self._live.notice, left_out=self._wanted.left_out)
        plan = make_plan(self._store, self._live, inventory, self._table)
        plan.pending = [source for source in plan.pending if source.path not in failures]
        plan.unchanged -= sum(source.path in failures for source in inventory.unchanged)
        plan.skipped |= failures
        publisher = Publisher(self._store, self._live, kept, plan)
        self._describe(publisher, kept)
        publisher.publish(final=True)
        return publisher

    def _read_subtitles_again(self, plan: Plan) -> None:
        """Of the videos whose streams an earlier version of Shotseek has read."""
        pending = {source.stem for source in plan.pending} | plan.lost
        videos = [source for stem, source in plan.sources.items() if not source.still and stem not in pending]
        outdated = [video for video in videos if video.subtitle_reader < READER_VERSION and video.is_online()]
        for video, future in [(video, self._workers.submit(Survey(video))) for video in outdated]:
            if error := future.exception():
                plan.skipped[video.path] = str(explain_failure(self._store, video, error))
            else:
                plan.sources[video.stem] = with_embedded(self._store, video, future.result()[2])

    def _describe(self, publisher: Publisher, wanted: Manifest) -> None:
        plan = publisher.plan
        if wanted.notice:
            notify(wanted.notice)
        self._read_subtitles_again(plan)
        if not plan.pending:
            return
        toolkit = Toolkit(wanted.settings, self._store.own_models, self._request.models, Runtime(self._request.device))
        replace(toolkit, runtime=Runtime()).load()  # fetch and prepare each model once, not in every worker
        schedule = Schedule(Divider(self._store, toolkit, plan.listings), plan.pending)
        for step in schedule.run(self._workers):
            for source in step.done:
                publisher.add(source)
            for source, reason in step.failed:
                # With a drive pulled out, every other file would fail too, and all for nothing.
                if publisher.changes_settings and source.stem in plan.sources and not source.file.exists():
                    raise ShotseekError(
                        f"{source.path} has gone, so the index keeps its settings: bring it back, and resume"
                    )
                plan.skipped[source.path] = reason
            self._progress(schedule.share_done)
            publisher.publish_if_due(schedule.share_done)


def _report_unlisted(plan: Plan) -> None:
    unlisted = [source.path for source in plan.pending if not source.still and not source.listing]
    if unlisted and not plan.listings:
        raise ShotseekError("the shot table lists none of these videos: check --shots and --collection")
    if unlisted:
        notify(f"The shot table does not list {len(unlisted)} of the videos, such as {unlisted[0]}. Detecting theirs.")


def _report_displaced(displaced: Sequence[Source]) -> None:
    if not displaced:
        return
    first = displaced[0]
    others = f" and {len(displaced) - 1:,} more" if len(displaced) > 1 else ""
    place = os.path.commonpath([source.displaced_from for source in displaced])
    notify(
        f"Other footage has taken the place of {first.displaced_from}{others}, and gets ids of its own. What was there "
        f"stays searchable as offline ({first.file.name}), until it comes back or you run: "
        f"shotseek remove --offline {shlex.quote(place)}"
    )
