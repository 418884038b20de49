"""What a run has finished so far, and when that becomes searchable."""

import time
from dataclasses import replace
from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.plan import Plan
from shotseek.indexer.building.recognition import same_footage
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.storage.cues import with_sidecars
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store
from shotseek.indexer.text.subtitles import SUFFIXES

FIRST_PUBLISHING, LONGEST_WAIT = 30.0, 900.0  # seconds; between them each wait is thrice the run so far
NEARLY_DONE = 0.8  # share of the work, after which the end is too near for publishing to pay


class Ledger:
    def __init__(self, store: Store, live: Manifest, wanted: Manifest, plan: Plan) -> None:
        """`wanted` gives the settings of the manifests to come."""
        self._store, self._first, self._live, self._wanted, self._plan = store, live, live, wanted, plan
        self._replacing_all = wanted.settings != live.settings and bool(live.sources)
        self._began, self._due = time.monotonic(), FIRST_PUBLISHING
        self.done: list[Source] = []

    def add(self, source: Source) -> None:
        before = self._plan.sources.get(source.stem)
        if before and before.fingerprint != source.fingerprint and same_footage(self._store, before, source):
            source = replace(source, lineage=before.lineage)
        self._plan.sources[source.stem] = source
        self._plan.lost.discard(source.stem)
        self.done.append(source)

    def skip(self, source: Source, reason: str) -> None:
        if self._replacing_all and source.stem in self._plan.sources and not Path(source.path).exists():
            raise ShotseekError(f"{source.path} has gone, so the index keeps its settings: bring it back, and resume")
        self._plan.skipped[source.path] = reason

    def publish_if_due(self, share_done: float) -> None:
        elapsed = time.monotonic() - self._began
        if self.done and elapsed > self._due and share_done < NEARLY_DONE and not self._replacing_all:
            self._publish(final=False)
            self._due = time.monotonic() - self._began + min(3 * elapsed, LONGEST_WAIT)

    def close(self) -> None:
        if self._wanted.settings != self._first.settings:  # what could not be described again must not stay
            for stem in self._plan.sources.keys() - {source.stem for source in self.done}:
                self._plan.sources[stem] = replace(self._plan.sources[stem], parts=[])
                self._plan.lost.add(stem)
        self._publish(final=True)
        self._store.sweep_parts(self._live, [*self._first.sources, *self._first.lost, *self._live.sources])

    def _publish(self, final: bool) -> None:
        plan = self._plan
        for stem, source in plan.sources.items():
            if not source.still and stem not in plan.lost and Path(source.path).exists():
                plan.sources[stem], unread = with_sidecars(self._store, source)
                plan.skipped |= unread
        sources, lost = ([s for s in plan.sources.values() if (s.stem in plan.lost) == side] for side in (False, True))
        secure_names(self._store, self._live, sources)
        manifest = replace(self._wanted, sources=sources, lost=lost, skipped=self._skipped_before() | plan.skipped)
        self._live = publish(self._store, self._live, manifest, final=final)
        plan.sources |= {source.stem: source for source in self._live.sources}

    def _skipped_before(self) -> dict[str, str]:
        """What earlier runs left out, and this one has not looked at. Every run looks at all the subtitles."""
        return {
            path: reason
            for path, reason in self._first.skipped.items()
            if path not in self._plan.looked_at and Path(path).suffix.lower() not in SUFFIXES and Path(path).exists()
        }
