"""Keeping the workers busy, and deciding what a failed job costs."""

import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shotseek.common.errors import ShotseekError, log_bug
from shotseek.indexer.building.tasks import Divider, Task, cost
from shotseek.indexer.building.worker import JobBugError
from shotseek.indexer.building.workers import Workers, scheduler_lost
from shotseek.indexer.extraction.jobs import CannotWorkError
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import is_whole
from shotseek.indexer.storage.store import Store

SHARE_PATIENCE = 90.0
"""The seconds to wait for a part that another machine has written. NFS trusts what it has cached for up to 60."""


@dataclass(frozen=True)
class Step:
    """What came of one task. Stills that share a part are done in one step, since they must be published together."""

    done: list[Source] = field(default_factory=list)
    failed: list[tuple[Source, str]] = field(default_factory=list)
    """With the reason."""


class Schedule:
    def __init__(self, divider: Divider, pending: Sequence[Source]) -> None:
        self._divider, self._queue = divider, deque(divider.tasks(pending))
        self._failed: set[str] = set()
        self._retried: list[Task] = []
        self._left = {source.stem: cost(source) for source in pending}
        self._total = self._all_left = sum(self._left.values())

    @property
    def share_done(self) -> float:
        return min(1, 1 - self._all_left / self._total) if self._total else 1

    def run(self, workers: Workers) -> Iterator[Step]:
        running: dict[Future[Any], Task] = {}
        while self._queue or running:
            while self._queue and len(running) < workers.slots:
                task = self._queue.popleft()
                if task.sources[0].stem in self._failed:
                    continue
                if task.part and is_whole(task.part):
                    yield self._finish(task, None)
                else:
                    running[workers.submit(task.job)] = task
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                if future.cancelled():
                    raise scheduler_lost()
                if error := future.exception():
                    yield self._recover(task, error)
                    continue
                if task.part:
                    _await_part(task.part)
                yield self._finish(task, future.result())

    def _finish(self, task: Task, result: Any) -> Step:
        try:
            sequel = task.then(result)
        except ShotseekError as error:
            return self._fail(task.sources[0], str(error))
        self._queue.extendleft(each for each in reversed(sequel) if isinstance(each, Task))
        for source in task.sources:
            self._spend(source, task.cost / len(task.sources))
        return Step(done=[each for each in sequel if isinstance(each, Source)])

    def _recover(self, task: Task, error: BaseException) -> Step:
        _end_run_if_machines_fault(error)
        source = task.sources[0]
        if len(task.sources) > 1:
            self._queue.extendleft(self._divider.batch([still]) for still in reversed(task.sources))
        elif isinstance(error, ShotseekError | JobBugError) or any(task is earlier for earlier in self._retried):
            return self._fail(source, str(explain_failure(self._divider.store, source, error)))
        else:
            self._retried.append(task)
            self._queue.appendleft(task)
        return Step()

    def _fail(self, source: Source, reason: str) -> Step:
        self._failed.add(source.stem)
        self._spend(source, cost(source))
        return Step(failed=[(source, reason)])

    def _spend(self, source: Source, work: float) -> None:
        work = min(work, self._left[source.stem])
        self._left[source.stem] -= work
        self._all_left -= work


def explain_failure(store: Store, source: Source, error: BaseException) -> ShotseekError:
    """What to tell the user about a job on this file. A bug's traceback goes to the index's log."""
    _end_run_if_machines_fault(error)
    if isinstance(error, ShotseekError):
        return error
    if isinstance(error, JobBugError):
        return log_bug(store.error_log, f"{source.path} could not be indexed", str(error))
    return ShotseekError(f"{source.path} failed ({error}): try it again, with fewer --jobs if memory is short")


def _end_run_if_machines_fault(error: BaseException) -> None:
    """The next file would meet such an error too."""
    if isinstance(error, CannotWorkError | OSError):
        raise error


def _await_part(part: Path) -> None:
    """We looked for this part before it was made, and a network drive may remember that it was not there."""
    deadline = time.monotonic() + SHARE_PATIENCE
    while not part.exists():
        if time.monotonic() > deadline:
            raise CannotWorkError(f"a worker wrote {part}, which cannot be seen here: mount one folder on all machines")
        # Opening a folder makes NFS ask the server whether it has changed, and forget its cached answers if so.
        for folder in (part.parent.parent, part.parent):
            with suppress(FileNotFoundError):
                os.scandir(folder).close()
        time.sleep(0.1)
