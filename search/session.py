"""Keeping an index open across queries, and noticing when it has changed."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from shotseek.features.models.runtime import Runtime
from shotseek.indexer.derived.snapshot import Snapshot, open_snapshot
from shotseek.indexer.people.cast import Cast
from shotseek.indexer.storage.edits import read_edits
from shotseek.indexer.storage.manifest import MANIFEST
from shotseek.indexer.storage.store import Store
from shotseek.indexer.toolkit import Toolkit

Answer = TypeVar("Answer")
LARGEST_KEPT_BLOCK = 32_000_000  # bytes


@dataclass(frozen=True)
class State:
    """All that one query reads."""

    index: Snapshot
    cast: Cast
    toolkit: Toolkit


class Session:
    def __init__(self, store: Store, models: Path | None, runtime: Runtime) -> None:
        runtime.check()
        # Once it has freed so large a block, glibc keeps smaller ones for reuse: a query faults in far fewer pages.
        np.empty(LARGEST_KEPT_BLOCK, np.uint8)
        self.store, self._models, self._runtime = store, models, runtime
        self._lock = threading.Lock()
        self._versions = self._look()
        self._state = self._opened(open_snapshot(store))

    def current(self) -> State:
        with self._lock:
            if (versions := self._look()) != self._versions:
                old = self._state
                new = self._opened(old.index if versions[0] == self._versions[0] else open_snapshot(self.store))
                loaded = old.toolkit if old.toolkit == new.toolkit else new.toolkit
                self._state, self._versions = State(new.index, new.cast, loaded), versions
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

    def _opened(self, index: Snapshot) -> State:
        toolkit = Toolkit(index.manifest.settings, self.store.own_models, self._models, self._runtime)
        return State(index, Cast(index, read_edits(self.store)), toolkit)

    def _look(self) -> list[tuple[int, int, int] | None]:
        files = (file.stat() if file.is_file() else None for file in (self.store.folder / MANIFEST, self.store.edits))
        return [file and (file.st_ino, file.st_mtime_ns, file.st_size) for file in files]
