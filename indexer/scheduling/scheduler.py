"""Keeping the workers busy, and deciding what becomes of each task.

    WAITING --> RUNNING --> DONE        it succeeded, or its outputs were there already
       |  ^        |
       |  +--------+                    its worker crashed or hung, for the first time
       |           +------> FAILED      any other error, or a second crash
       +------------------> ABANDONED   it is no longer wanted, as when another segment of its file has failed

A task that is done or has failed may lead to further tasks, which come next.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from shotseek.common.errors import ShotseekError
from shotseek.indexer.scheduling.process import CannotWorkError, Job, JobBugError
from shotseek.indexer.scheduling.workers import Workers, scheduler_lost

SHARE_PATIENCE = 90.0
"""The seconds to wait for a file that another machine has written. NFS trusts what it has cached for up to 60."""


class State(Enum):
    WAITING = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    ABANDONED = auto()


@dataclass(eq=False)
class Task:
    prepare: Callable[[], Job | None]
    """Gives the job when its turn comes, or None if there is nothing left for it to do."""
    on_done: Callable[[Any], Sequence["Task"]]
    """Takes the job's result, or None if it did not run."""
    on_failure: Callable[[BaseException], Sequence["Task"]]
    is_wanted: Callable[[], bool] = lambda: True
    outputs: Sequence[Path] = ()
    """The files that are there once it is done."""
    retries: int = 1
    state: State = State.WAITING


def run_tasks(tasks: Iterable[Task], workers: Callable[[], Workers]) -> Iterator[Task]:
    """Run these tasks and all that they lead to. Each is yielded when it is done or has failed.

    `workers` is called only when there is a job for them.
    """
    waiting = deque(tasks)
    running: dict[Future[Any], Task] = {}
    while waiting or running:
        if waiting and (not running or len(running) < workers().slots):
            task = waiting.popleft()
            if not task.is_wanted():
                task.state = State.ABANDONED
                continue
            if job := task.prepare():
                task.state = State.RUNNING
                running[workers().submit(job)] = task
                continue
            task.state = State.DONE
            following = task.on_done(None)
        else:
            future = next(iter(wait(running, return_when=FIRST_COMPLETED).done))
            task = running.pop(future)
            following = _settle(task, future)
        waiting.extendleft(reversed(following))
        if task.state is not State.WAITING:
            yield task


def _settle(task: Task, future: Future[Any]) -> Sequence[Task]:
    """Move a task on from RUNNING. Returns the tasks that now wait."""
    if future.cancelled():
        raise scheduler_lost()
    error = future.exception()
    if error is None:
        for output in task.outputs:
            _await_file(output)
        task.state = State.DONE
        return task.on_done(future.result())
    if isinstance(error, CannotWorkError | OSError):  # the machine's fault, which the next job would meet too
        raise error
    if task.retries and not isinstance(error, ShotseekError | JobBugError):
        task.retries -= 1
        task.state = State.WAITING
        return [task]
    task.state = State.FAILED
    return task.on_failure(error)


def _await_file(path: Path) -> None:
    """We looked for this file before it was made, and a network drive may remember that it was not there."""
    deadline = time.monotonic() + SHARE_PATIENCE
    while not path.exists():
        if time.monotonic() > deadline:
            raise CannotWorkError(f"a worker wrote {path}, which cannot be seen here: mount one folder on all machines")
        # Opening a folder makes NFS ask the server whether it has changed, and forget its cached answers if so.
        for folder in (path.parent.parent, path.parent):
            with suppress(FileNotFoundError):
                os.scandir(folder).close()
        time.sleep(0.1)
