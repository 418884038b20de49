"""One run of indexing, from paths to a published index."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.features.models.runtime import Runtime
from shotseek.indexer.building.choices import Choices, choose_settings, used_models
from shotseek.indexer.building.ledger import Ledger
from shotseek.indexer.building.plan import Plan, make_plan
from shotseek.indexer.building.schedule import Schedule
from shotseek.indexer.building.tasks import Divider
from shotseek.indexer.building.workers import DaskWorkers, LocalWorkers
from shotseek.indexer.maintenance import mended
from shotseek.indexer.media.discovery import find_media
from shotseek.indexer.settings import PROFILES
from shotseek.indexer.shots.tables import ShotTable, read_shot_table
from shotseek.indexer.storage.manifest import Manifest, write_manifest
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


def build(store: Store, request: Request, progress: Callable[[float], None]) -> Summary:
    began = time.monotonic()
    store.check_usable()
    request.check()
    table = read_shot_table(request.shots, request.collection) if request.shots or request.collection else None
    files = find_media(request.paths, store.folder)
    if not files:
        places = ", ".join(map(str, request.paths))
        raise ShotseekError(f"there is no video or picture in {places}: check the path, and that its drive is there")
    with store.writing(create=True):
        if not store.exists:  # from here on, the folder is known to be ours
            write_manifest(store.folder, Manifest(PROFILES["plain"]))
        live = mended(store)
        wanted, plan = _decide(store, live, request, files, table)
        ledger = Ledger(store, live, wanted, plan)
        if plan.pending:
            toolkit = Toolkit(wanted.settings, store.own_models, request.models, Runtime(request.device))
            replace(toolkit, runtime=Runtime()).load()  # fetch and prepare each model once, not in every worker
            _describe(Schedule(Divider(store, toolkit, plan.listings), plan.pending), request, ledger, progress)
        ledger.close()
    damaged = {source.path: source.damage for source in ledger.done if source.damage}
    return Summary(len(ledger.done), plan.unchanged, plan.skipped, damaged, time.monotonic() - began)


def _decide(
    store: Store, live: Manifest, request: Request, files: list[Path], table: ShotTable | None
) -> tuple[Manifest, Plan]:
    """An empty manifest with this run's settings, and the work. New settings make all the index's files pending."""
    plan = make_plan(store, live, files, table)
    if request.shots:
        _report_unlisted(plan)
    had = live.settings if live.sources or live.lost else None
    settings, notice = choose_settings(request.choices, had, store, request.models)
    if had and settings != had:
        indexed = [Path(source.path) for source in plan.sources.values()]
        if absent := next((path for path in indexed if not path.exists()), None):
            problem = f"new settings or models need every file again, and {absent} is not there"
            if request.choices.change(had):
                raise ShotseekError(f"{problem}: bring it back, or `shotseek remove` it")
            notify(f"Keeping the index's settings: {problem}.")
            settings, notice = had, live.notice
        else:
            notify("The settings or models have changed, so every file is described again. Search works meanwhile.")
            plan = make_plan(store, live, sorted({*files, *indexed}), table, afresh=True)
    if notice:
        notify(notice)
    return Manifest(settings, used_models(settings), notice), plan


def _report_unlisted(plan: Plan) -> None:
    unlisted = [source.path for source in plan.pending if not source.still and not source.listing]
    if unlisted and not plan.listings:
        raise ShotseekError("the shot table lists none of these videos: check --shots and --collection")
    if unlisted:
        notify(f"The shot table does not list {len(unlisted)} of the videos, such as {unlisted[0]}. Detecting theirs.")


def _describe(schedule: Schedule, request: Request, ledger: Ledger, progress: Callable[[float], None]) -> None:
    with closing(DaskWorkers(request.scheduler) if request.scheduler else LocalWorkers(request.jobs)) as workers:
        for step in schedule.run(workers):
            for source in step.done:
                ledger.add(source)
            for source, reason in step.failed:
                ledger.skip(source, reason)
            progress(schedule.share_done)
            ledger.publish_if_due(schedule.share_done)
