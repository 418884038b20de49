"""What a run has finished so far, and when that becomes searchable."""

import time
from dataclasses import replace
from pathlib import Path

from shotseek.indexer.building.plan import Plan
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.media.suffixes import SUBTITLE_SUFFIXES
from shotseek.indexer.people.corrections import secure_names
from shotseek.indexer.storage.cues import with_sidecars
from shotseek.indexer.storage.manifest import Manifest, Source
from shotseek.indexer.storage.store import Store

FIRST_PUBLISHING = 30.0
"""The seconds after which the first finished files become searchable. Each later wait is thrice the run so far."""
LONGEST_WAIT = 900.0
"""Seconds."""
NEARLY_DONE = 0.8
"""The share of the work after which the end is too near for publishing to pay."""


class Publisher:
    def __init__(self, store: Store, live: Manifest, wanted: Manifest, plan: Plan) -> None:
        """`wanted` gives the settings of the manifests to come."""
        self.live = live
        self.plan = plan
        self.done: list[Source] = []
        self._store = store
        self._first = live
        self._wanted = wanted
        self._began = time.monotonic()
        self._due = FIRST_PUBLISHING

    @property
    def changes_settings(self) -> bool:
        """If so, nothing can be published until every file that the index has is done."""
        return self._wanted.settings != self._first.settings and bool(self._first.sources)

    @property
    def new_subtitle_notices(self) -> list[str]:
        earlier = set(self._first.subtitle_notices)
        return [notice for notice in self.live.subtitle_notices if notice not in earlier]

    def add(self, source: Source) -> None:
        self.plan.sources[source.stem] = source
        self.plan.lost.discard(source.stem)
        self.done.append(source)

    def publish_if_due(self, share_done: float) -> None:
        elapsed = time.monotonic() - self._began
        if self.done and elapsed > self._due and share_done < NEARLY_DONE and not self.changes_settings:
            self.publish(final=False)
            self._due = time.monotonic() - self._began + min(3 * elapsed, LONGEST_WAIT)

    def publish(self, *, final: bool) -> None:
        plan = self.plan
        for stem, source in plan.sources.items():
            # The subtitles beside other footage at this path are not this video's.
            if not source.still and stem not in plan.lost and source.is_online():
                plan.sources[stem], unread = with_sidecars(self._store, source)
                plan.skipped |= unread
        manifest = replace(
            self._wanted,
            sources=[source for stem, source in plan.sources.items() if stem not in plan.lost],
            lost=[source for stem, source in plan.sources.items() if stem in plan.lost],
            skipped=self._skipped_before() | plan.skipped,
        )
        secure_names(self._store, self.live, manifest.sources)
        self.live = publish(self._store, self.live, manifest, final=final)
        plan.sources |= {source.stem: source for source in self.live.sources}

    def _skipped_before(self) -> dict[str, str]:
        """What earlier runs left out, and this one has not looked at. Every run looks at all the subtitles."""
        subtitle_suffixes = {*SUBTITLE_SUFFIXES, ".xml"}
        return {
            path: reason
            for path, reason in self._first.skipped.items()
            if path not in self.plan.looked_at
            and Path(path).suffix.lower() not in subtitle_suffixes
            and Path(path).exists()
        }
