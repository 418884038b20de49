"""What a run has finished so far, and when that becomes searchable."""

import time
from dataclasses import replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.configuration import Configuration
from shotseek.indexer.building.plan import Plan, Work
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.derived.repair import purge_dropped
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.storage import format_2
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store

FIRST_PUBLISHING = 30.0
"""The seconds after which the first finished files become searchable. Each later wait is thrice the run so far."""
LONGEST_WAIT = 900.0
"""Seconds."""
NEARLY_DONE = 0.8
"""The share of the work after which the end is too near for publishing to pay."""


class Publisher:
    """New files and new extractors go live as they are finished. What replaces stored evidence does so all at once."""

    def __init__(self, store: Store, live: Manifest, configuration: Configuration, plan: Plan) -> None:
        self.live = live
        self.plan = plan
        self.left_out = live.left_out
        self.decoded: list[Source] = []
        """The files whose pictures or sound this run has decoded."""
        self._store = store
        self._first = live
        self._configuration = configuration
        self._began = time.monotonic()
        self._due = FIRST_PUBLISHING
        voided = configuration.voided(live)
        voids_structure = configuration.voids_structure(live)
        self._awaited = {
            source.stem
            for source in live.sources
            if source.stem in plan.sources and (voids_structure or not voided.isdisjoint(source.evidence))
        }
        """The stems of the files that would lose evidence if the configuration went live now."""
        self.replaces_evidence = bool(self._awaited)

    @property
    def awaited(self) -> list[Source]:
        return [self.plan.sources[stem] for stem in sorted(self._awaited)]

    @property
    def new_notices(self) -> list[str]:
        earlier = set(self._first.reading_notices)
        return [notice for notice in self.live.reading_notices if notice not in earlier]

    def finished(self, work: Work, source: Source) -> None:
        if source.still and not work.finds_structure:
            # Its batch may have been repacked since the work was planned.
            current = self.plan.sources[source.stem]
            added = {extractor.name: source.evidence[extractor.name] for extractor in work.extractors}
            source = replace(current, evidence=current.evidence | added)
        self.plan.sources[source.stem] = source
        self.plan.lost.discard(source.stem)
        if work.describes:
            self.decoded.append(source)
        if work.decodes:
            self._awaited.discard(source.stem)

    def failed(self, work: Work, reason: str) -> None:
        source = work.source
        # With a drive pulled out, every other file would fail too, and all for nothing.
        if source.stem in self._awaited and not source.file.exists():
            raise ShotseekError(f"{source.path} has gone, so the index keeps its settings: bring it back, and resume")
        self.plan.skipped[source.path] = reason
        self.plan.unchanged.discard(source.path)

    def publish_if_due(self, share_done: float) -> None:
        elapsed = time.monotonic() - self._began
        if self.decoded and elapsed > self._due and share_done < NEARLY_DONE and not self._awaited:
            self.publish(final=False)
            self._due = time.monotonic() - self._began + min(3 * elapsed, LONGEST_WAIT)

    def publish(self, *, final: bool) -> None:
        plan = self.plan
        dropped = self.live.extractors.keys() - self._configuration.specs.keys()
        manifest = Manifest(
            settings=self._configuration.settings,
            extractors=self._configuration.specs,
            notice=self._configuration.notice,
            sources=[source for stem, source in plan.sources.items() if stem not in plan.lost],
            lost=[source for stem, source in plan.sources.items() if stem in plan.lost],
            skipped=self._skipped_before() | plan.skipped,
            left_out=self.left_out,
            purging=sorted(dropped & format_2.TABLES.keys()),
        )
        secure_names(self._store, self.live, manifest.sources)
        self.live = purge_dropped(self._store, publish(self._store, self.live, manifest, final=final))
        plan.sources |= {source.stem: source for source in self.live.sources}

    def _skipped_before(self) -> dict[str, str]:
        """What earlier runs left out, and this one has not looked at."""
        return {
            path: reason
            for path, reason in self._first.skipped.items()
            if path not in self.plan.looked_at and Path(path).exists()
        }
