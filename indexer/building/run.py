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
from shotseek.indexer.building.cues import with_sidecars
from shotseek.indexer.building.plan import Plan, make_plan
from shotseek.indexer.building.schedule import Schedule, Timing, cost
from shotseek.indexer.building.workers import DaskWorkers, LocalWorkers
from shotseek.indexer.derived.catalogue import listed_shots
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.media.discovery import find_media
from shotseek.indexer.settings import PROFILES
from shotseek.indexer.shots.tables import read_shot_table
from shotseek.indexer.storage.manifest import Manifest, Source, read_manifest, write_manifest
from shotseek.indexer.storage.store import Store
from shotseek.indexer.text.subtitles import SUFFIXES
from shotseek.indexer.toolkit import Toolkit

FIRST_PUBLISHING, LONGEST_WAIT = 30.0, 900.0  # seconds; between them each wait is thrice the run so far
SAME_LENGTH = 0.1  # seconds; a new copy of the same length is the same footage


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
    request.choices.check(request.models)
    if request.scheduler is None:
        Runtime(request.device).check()
    table = read_shot_table(request.shots, request.collection) if request.shots or request.collection else None
    files = find_media(request.paths, store.folder)
    if not files:
        raise ShotseekError(f"there is no video or picture in {', '.join(map(str, request.paths))}")
    with store.writing(create=True):
        live = read_manifest(store.folder) if store.exists else None
        if live is None:  # from here on, the folder is known to be ours
            write_manifest(store.folder, Manifest(PROFILES["plain"]))
        plan = make_plan(live.sources if live else [], files, table)
        if request.shots:
            _report_unlisted(plan)
        wanted = _wanted(live, plan, store, request)
        run = _Run(store, live or wanted, wanted, plan, {str(file) for file in files})
        done = run.describe(request, progress) if plan.pending else []
        run.publish(final=True)
    damaged = {source.path: source.damage for source in done if source.damage}
    return Summary(len(done), plan.unchanged, plan.skipped, damaged, time.monotonic() - began)


def _report_unlisted(plan: Plan) -> None:
    unlisted = [source.path for source in plan.pending if not source.still and source.stem not in plan.listings]
    if unlisted and not plan.listings:
        raise ShotseekError("the shot table lists none of these videos: check --shots and --collection")
    if unlisted:
        notify(f"The shot table does not list {len(unlisted)} of the videos, such as {unlisted[0]}. Detecting theirs.")


def _wanted(live: Manifest | None, plan: Plan, store: Store, request: Request) -> Manifest:
    """An empty manifest with this run's settings. If they are new, everything in the index becomes pending."""
    had = live.settings if live and live.sources else None
    settings, notice = choose_settings(request.choices, had, store, request.models)
    if live and had and settings != had:
        absent = [source.path for source in plan.sources.values() if not Path(source.path).exists()]
        if absent:
            problem = f"new settings or models need every file again, and {absent[0]} is not there"
            if request.choices != Choices():
                raise ShotseekError(f"{problem}: bring it back, or `shotseek remove` it")
            notify(f"Keeping the index's settings: {problem}.")
            settings, notice = had, live.notice
        else:
            notify("The settings or models have changed, so every file is described again. Search works meanwhile.")
            pending = {source.stem for source in plan.pending}
            plan.pending += [source for stem, source in plan.sources.items() if stem not in pending]
            plan.unchanged = 0
    if notice:
        notify(notice)
    return Manifest(settings, used_models(settings), notice)


@dataclass
class _Run:
    store: Store
    live: Manifest
    wanted: Manifest
    plan: Plan
    looked_at: set[str]

    def describe(self, request: Request, progress: Callable[[float], None]) -> list[Source]:
        toolkit = Toolkit(self.wanted.settings, self.store.own_models, request.models, Runtime(request.device))
        replace(toolkit, runtime=Runtime()).load()
        total, spent = sum(map(cost, self.plan.pending)) or 1, 0.0

        def advance(work: float) -> None:
            nonlocal spent
            spent += work
            progress(min(1, spent / total))

        replacing_all = self.wanted.settings != self.live.settings and bool(self.live.sources)
        began, due, done = time.monotonic(), FIRST_PUBLISHING, []
        schedule = Schedule(self.store, toolkit, self._timings(), advance)
        with closing(DaskWorkers(request.scheduler) if request.scheduler else LocalWorkers(request.jobs)) as workers:
            for outcomes in schedule.run(self.plan.pending, workers):
                for outcome in outcomes:
                    source, before = outcome.source, self.plan.sources.get(outcome.source.stem)
                    if outcome.failure:
                        self.plan.skipped[source.path] = outcome.failure
                        if replacing_all:
                            self.plan.sources.pop(source.stem, None)
                        continue
                    if (
                        before
                        and not source.still
                        and (before.damage or abs(before.duration - source.duration) < SAME_LENGTH)
                    ):
                        source = replace(source, lineage=before.lineage)
                    self.plan.sources[source.stem] = source
                    done.append(source)
                if done and not replacing_all and (elapsed := time.monotonic() - began) > due and spent < 0.8 * total:
                    self.publish(final=False)
                    due = time.monotonic() - began + min(3 * elapsed, LONGEST_WAIT)
        return done

    def _timings(self) -> dict[str, Timing]:
        """From the shot table; for a video that is described again without one, from the index."""
        timings: dict[str, Timing] = {stem: listing.timed for stem, listing in self.plan.listings.items()}
        for source in self.plan.pending:
            if source.listing and source.stem not in timings and source.parts:
                timings[source.stem] = lambda _, source=source: listed_shots(self.store, source)  # type: ignore[misc]
        return timings

    def publish(self, final: bool) -> None:
        sources = [
            with_sidecars(self.store, source, self.plan.skipped.__setitem__)
            if not source.still and Path(source.path).exists()
            else source
            for source in self.plan.sources.values()
        ]
        self.plan.sources = {source.stem: source for source in sources}
        earlier = {
            path: reason
            for path, reason in self.live.skipped.items()
            if path not in self.looked_at and Path(path).suffix.lower() not in SUFFIXES and Path(path).exists()
        }
        manifest = replace(self.wanted, sources=sources, skipped=earlier | self.plan.skipped)
        self.live = publish(self.store, self.live, manifest, final=final)
