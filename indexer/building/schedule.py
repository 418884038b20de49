"""Keeping the workers busy, and deciding what a failed job costs."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.tasks import Divider, Task, cost
from shotseek.indexer.building.workers import Workers, scheduler_lost
from shotseek.indexer.extraction.jobs import CannotWorkError
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import is_whole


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
                error = future.exception()
                yield self._recover(task, error) if error else self._finish(task, future.result())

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
        if isinstance(error, CannotWorkError | OSError):  # the machine's fault, which the next file would meet too
            raise error
        source = task.sources[0]
        if len(task.sources) > 1:
            self._queue.extendleft(self._divider.batch([still]) for still in reversed(task.sources))
        elif isinstance(error, ShotseekError):
            return self._fail(source, str(error))
        elif any(task is earlier for earlier in self._retried):
            return self._fail(source, f"{source.path} failed twice ({error}): convert it, or try it again later")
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
