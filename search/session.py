"""Keeping an index open across queries, and noticing when it has changed."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from shotseek.features.models.runtime import Runtime
from shotseek.indexer.evidence.channel import Channel, IndexedChannel
from shotseek.indexer.evidence.extractor import Extractor, FileExtractor
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.extractors.registry import channels_of, restored_extractors
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.reading.snapshot import Snapshot, open_snapshot
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.manifest_file import MANIFEST
from shotseek.indexer.storage.store import Store

Answer = TypeVar("Answer")
LARGEST_KEPT_BLOCK = 32_000_000
"""Bytes. Once it has freed so large a block, glibc keeps smaller ones for reuse, and a query faults in fewer pages."""


@dataclass(frozen=True)
class Revision:
    """Each field changes when that side of the index does."""

    media: str
    people: str


@dataclass(frozen=True)
class State:
    """All that one query reads."""

    index: Snapshot
    cast: Cast
    models: LoadedModels
    revision: Revision

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        return restored_extractors(self.index.manifest.extractors)

    @cached_property
    def channels(self) -> dict[str, Channel[Any]]:
        """By name. A plug-in's derived files are not kept up while it is missing, so they may have to be rebuilt."""
        return {
            name: channel
            for name, channel in channels_of(self.extractors.values()).items()
            if not isinstance(channel, IndexedChannel) or self.index.files(name).shards or not self.index.sources
        }

    @cached_property
    def unusable(self) -> dict[str, str]:
        """The reason, for each of the index's extractors whose stored rows no example can be compared with."""
        reasons = {}
        for name, spec in self.index.manifest.extractors.items():
            extractor = self.extractors.get(name)
            if extractor is None:
                reasons[name] = (
                    "its plug-in is missing or has changed: install it and run `shotseek index`, or --drop it"
                )
            elif extractor.spec != spec and not isinstance(extractor, FileExtractor):
                reasons[name] = "its descriptors are from another version or model: `shotseek index` renews them"
            elif any(channel.name not in self.channels for channel in extractor.channels()):
                reasons[name] = "its search files are missing: `shotseek index` builds them"
        return reasons


class Session:
    def __init__(self, store: Store, models: Path | None, runtime: Runtime) -> None:
        runtime.check()
        np.empty(LARGEST_KEPT_BLOCK, np.uint8)
        self.store = store
        self._models = LoadedModels(store.own_models, models, runtime)
        self._lock = threading.Lock()
        self._state = self._opened(self._revision(), None)

    def current(self) -> State:
        with self._lock:
            revision = self._revision()
            if revision != self._state.revision:
                is_same_media = revision.media == self._state.revision.media
                self._state = self._opened(revision, self._state.index if is_same_media else None)
            return self._state

    def answer(self, question: Callable[[State], Answer]) -> Answer:
        """Ask again if a writer has meanwhile swept away files that the question needed."""
        while True:
            state = self.current()
            try:
                return question(state)
            except Exception:
                if self.current().index is state.index:
                    raise

    def _opened(self, revision: Revision, index: Snapshot | None) -> State:
        index = index or open_snapshot(self.store)
        return State(index, Cast(index, read_edits(self.store)), self._models, revision)

    def _revision(self) -> Revision:
        return Revision(_stamp(self.store.folder / MANIFEST), _stamp(self.store.edits))


def _stamp(path: Path) -> str:
    if not path.is_file():
        return "none"
    status = path.stat()
    return f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"
