"""One run of indexing, from paths to a published index."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.common.text import tally
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.building.configuration import Configuration, SettingsOverrides, configure
from shotseek.indexer.building.file_identity import Inventory, take_inventory
from shotseek.indexer.building.jobs import JobContext
from shotseek.indexer.building.left_out import left_out_by, outside, totals
from shotseek.indexer.building.plan import Plan, make_plan, missing_work
from shotseek.indexer.building.publisher import Publisher
from shotseek.indexer.building.same_footage import CompareFootage
from shotseek.indexer.building.tasks import TaskMaker, explain_failure
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.maintenance import mended
from shotseek.indexer.media.discovery import find_media
from shotseek.indexer.scheduling.machine import default_jobs
from shotseek.indexer.scheduling.scheduler import Task, run_tasks
from shotseek.indexer.scheduling.workers import DaskWorkers, LocalWorkers, Workers
from shotseek.indexer.settings import PROFILES
from shotseek.indexer.shots.tables import ShotTable, read_shot_table
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.manifest_file import write_manifest
from shotseek.indexer.storage.store import Store


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    """With none, the run only brings the files that the index has up to date."""
    shots: Path | None = None
    collection: Path | None = None
    overrides: SettingsOverrides = field(default_factory=SettingsOverrides)
    models: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "cpu"
    reads_others: bool = True
    """Whether indexed files outside the paths may be read, for what they lack."""

    def check(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise ShotseekError("give 1 job or more")
        if self.scheduler is None:  # else the device is the workers' to have
            Runtime(self.device).check()
        self.overrides.check(self.models)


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
    """`progress` is told the share of the work that is done."""
    began = time.monotonic()
    store.check_usable()
    request.check()
    table = read_shot_table(request.shots, request.collection) if request.shots or request.collection else None
    discovery = find_media(request.paths, store.folder)
    left_out = left_out_by(discovery)
    if request.paths and not discovery.files:
        places = ", ".join(map(str, request.paths))
        advice = (
            f"it holds only {tally(totals(left_out))}" if left_out else "check the path, and that its drive is there"
        )
        raise ShotseekError(f"there is no video or picture that can be read in {places}: {advice}")
    with store.writing(create=bool(request.paths)), ExitStack() as cleanup:
        _claim(store)
        run = _Run(store, request, table, progress, cleanup)
        inventory = run.take_inventory(discovery.files)
        _report_displaced(inventory.displaced)
        publisher = run.describe(inventory)
        publisher.left_out = outside(publisher.left_out, discovery.folders) | left_out
        publisher.publish(final=True)
        # After a change that was held back, the parts that were made for it stay for the next try.
        if not run.is_held_back:
            store.sweep_parts(publisher.live)
    live = publisher.live
    plan = publisher.plan
    damaged_beside = {path: reason for path, reason in live.all_skipped.items() if path not in live.skipped}
    return Summary(
        indexed=len(publisher.decoded),
        unchanged=len(plan.unchanged),
        skipped=plan.skipped | damaged_beside,
        damaged={source.path: source.damage for source in publisher.decoded if source.damage},
        seconds=time.monotonic() - began,
        out_of_date=[path for path in live.out_of_date if path in plan.skipped],
        displaced=[source.path for source in inventory.displaced],
        left_out=totals(left_out),
        subtitle_notices=publisher.new_notices,
    )


def create_if_absent(store: Store) -> None:
    """An index without files, which can be opened while the first are being indexed."""
    if not store.exists:
        with store.writing(create=True):
            _claim(store)


def _claim(store: Store) -> None:
    if not store.exists:  # from here on, the folder is known to be ours
        write_manifest(store.folder, Manifest(PROFILES["plain"]))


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
        self.is_held_back = False
        self._store = store
        self._request = request
        self._table = table
        self._progress = progress
        self._cleanup = cleanup
        self._started_workers: Workers | None = None
        self._live = mended(store)
        self._wanted = configure(request.overrides, self._live, store, request.models)

    def take_inventory(self, named: list[Path]) -> Inventory:
        """Of the named files, and of the index's other files that lack something."""
        known = [*self._live.sources, *self._live.lost]
        paths = set(map(str, named))
        others = [source for source in known if source.path not in paths and self._request.reads_others]
        if self._wanted.voids_structure(self._live) or self._wanted.voided(self._live) or not named:
            lacking = [source.file for source in others if source.file.exists()]
        else:
            extractors = list(self._wanted.runnable.values())
            work = (missing_work(source, extractors) for source in others)
            lacking = [each.source.file for each in work if each.is_needed and each.source.is_online()]
        named_files = {file.resolve() for file in named} if lacking else set()
        files = sorted([*named, *(file for file in lacking if file.resolve() not in named_files)])
        return take_inventory(known, files, self._compare_footage)

    def describe(self, inventory: Inventory) -> Publisher:
        """Make what is missing. Stored evidence is replaced only if every file that has it can be described again."""
        publisher = self._publisher(inventory, self._wanted)
        if self._request.shots:
            _report_unlisted(publisher.plan)
        if absent := [source.path for source in publisher.awaited if not source.file.exists()]:
            self._refuse_or_report_absent(absent[0])
            return self._describe_held_back(inventory, failures={})
        if not any(source.path in publisher.plan.skipped for source in publisher.awaited):
            if publisher.replaces_evidence:
                notify(f"{self._change} changed, so every file is described again. Search works meanwhile.")
            self._work_through(publisher, self._wanted)
        if not publisher.awaited:
            return publisher
        notify(
            "The index keeps its settings, since not all of its files could be described again. "
            "Mend or `shotseek remove` those, and run the same command: finished work is kept."
        )
        return self._describe_held_back(inventory, publisher.plan.skipped)

    @property
    def _change(self) -> str:
        if self._wanted.voids_structure(self._live):
            return "The keyframes' settings have"
        return f"The settings, code or models of {' and '.join(sorted(self._wanted.voided(self._live)))} have"

    def _refuse_or_report_absent(self, path: str) -> None:
        """It is an error only if the user has asked for the change."""
        problem = f"new settings or models need every file again, and {path} is not there"
        if self._request.overrides.differ_from(self._live.settings):
            raise ShotseekError(f"{problem}: bring it back, or `shotseek remove` it")
        names = ",".join(sorted(self._wanted.voided(self._live)))
        notify(
            f"Keeping the index's settings: {problem}. To renew the other files now, and that one when it is back, "
            f"use --drop {names}, then --add {names}."
        )

    def _describe_held_back(self, inventory: Inventory, failures: dict[str, str]) -> Publisher:
        """Take in new and changed files, and new extractors, all the same."""
        self.is_held_back = True
        configuration = self._wanted.holding_back(self._live, self._request.overrides.drop)
        publisher = self._publisher(inventory, configuration)
        plan = publisher.plan
        plan.pending = [work for work in plan.pending if work.source.path not in failures]
        plan.unchanged -= failures.keys()
        plan.skipped |= failures
        self._work_through(publisher, configuration)
        return publisher

    def _publisher(self, inventory: Inventory, configuration: Configuration) -> Publisher:
        plan = make_plan(self._store, self._live, inventory, self._table, configuration)
        return Publisher(self._store, self._live, configuration, plan)

    def _work_through(self, publisher: Publisher, configuration: Configuration) -> None:
        if configuration.notice:
            notify(configuration.notice)
        for name in configuration.specs.keys() - configuration.runnable.keys():
            notify(f"New files get no {name}: its plug-in is missing, or its stored descriptors are outdated.")
        pending = publisher.plan.pending
        models = partial(LoadedModels, self._store.own_models, self._request.models)
        # Each model is fetched and prepared once here, and not in every worker.
        for extractor in {extractor for work in pending for extractor in (*work.extractors, *work.listeners)}:
            extractor.load(models(Runtime()))
        context = JobContext(
            self._store, configuration.settings, models(Runtime(self._request.device)), configuration.specs
        )
        maker = TaskMaker(context, pending, publisher)
        for _ in run_tasks(maker.first_tasks(), self._workers):
            self._progress(maker.share_done)
            publisher.publish_if_due(maker.share_done)

    def _compare_footage(self, pairs: Sequence[tuple[Source, Source]]) -> list[bool | ShotseekError]:
        verdicts: dict[str, bool | ShotseekError] = {}

        def comparison(old: Source, new: Source) -> Task:
            def record(outcome: bool | BaseException) -> Sequence[Task]:
                verdicts[old.stem] = (
                    outcome if isinstance(outcome, bool) else explain_failure(self._store, new, outcome)
                )
                return []

            return Task(lambda: CompareFootage(self._store, old, new), record, record)

        for _ in run_tasks([comparison(old, new) for old, new in pairs], self._workers):
            self._progress(0)
        return [verdicts[old.stem] for old, _ in pairs]

    def _workers(self) -> Workers:
        if self._started_workers is None:
            if self._request.scheduler:
                workers: Workers = DaskWorkers(self._request.scheduler)
            else:
                workers = LocalWorkers(self._request.jobs or default_jobs(self._wanted.settings.resolution))
            self._started_workers = self._cleanup.enter_context(closing(workers))
        return self._started_workers


def _report_unlisted(plan: Plan) -> None:
    videos = [work for work in plan.pending if work.finds_structure and not work.source.still]
    unlisted = [work.source.path for work in videos if not work.listing]
    is_any_listed = len(unlisted) < len(videos) or any(source.listing for source in plan.sources.values())
    if unlisted and not is_any_listed:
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
