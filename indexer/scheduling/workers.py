"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from shotseek.common.errors import ShotseekError
from shotseek.indexer.scheduling.process import Job, WorkerError, WorkerProcess

PATIENCE = 300
"""The seconds without a sign of life after which a job has hung."""
PATIENCE_VARIABLE = "SHOTSEEK_PATIENCE"
SCHEDULER_PATIENCE = 15
"""The seconds to wait for Dask's scheduler, and for its first worker."""


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs may be submitted and unfinished at one time."""

    def submit(self, job: Job) -> Future[Any]:
        """A job that crashes or hangs fails with an error of its own, and no other job does."""

    def close(self) -> None: ...


class _Pool:
    """The worker processes of one machine. Any number of threads may call `run`, and each gets one to itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._is_closed = False

    def run(self, job: Job, patience: float) -> Any:
        with self._lock:
            if self._is_closed:
                raise WorkerError("the run has ended")
            process = self._idle.pop() if self._idle else WorkerProcess()
            self._busy.add(process)
        try:
            return process.run(job, patience)
        finally:
            with self._lock:
                self._busy.remove(process)
                if not process.has_ended:
                    self._idle.append(process)

    def dismiss_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in (*self._idle, *self._busy):
                process.end()


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self.slots = count
        self._patience = _patience()
        self._pool = _Pool()
        self._threads = ThreadPoolExecutor(self.slots)

    def submit(self, job: Job) -> Future[Any]:
        return self._threads.submit(self._pool.run, job, self._patience)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()


class DaskWorkers:
    """Each thread of a Dask worker hands its job to a process of its own, as a local run does."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ShotseekError('--scheduler needs Dask: pip install ".[dask]" in Shotseek\'s folder') from None
        self._patience = _patience()
        try:
            self._client = Client(address, timeout=SCHEDULER_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ShotseekError(f"no Dask scheduler answers at {address}: start one, or check the address") from error
        try:
            self._client.wait_for_workers(1, timeout=SCHEDULER_PATIENCE)
        except TimeoutError as error:
            self._client.close()
            raise ShotseekError(f"the Dask scheduler has no worker: start one with `dask worker {address}`") from error
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        try:
            return 1 + int(sum(self._client.nthreads().values()))
        except (OSError, RuntimeError, AttributeError) as error:  # the last is from a client that has closed itself
            raise scheduler_lost() from error

    def submit(self, job: Job) -> Future[Any]:
        future: Future[Any] = self._executor.submit(_run_on_dask_worker, job, self._patience)
        return future

    def close(self) -> None:
        if self._client.status == "running":
            self._executor.shutdown(wait=False)
            with suppress(OSError):
                self._client.run(_dismiss_on_dask_worker, on_error="ignore")
        self._client.close()


def scheduler_lost() -> ShotseekError:
    return ShotseekError("the Dask scheduler has gone: start it again, then run the same command to resume")


_DASK_WORKERS_POOL = _Pool()


def _run_on_dask_worker(job: Job, patience: float) -> Any:
    return _DASK_WORKERS_POOL.run(job, patience)


def _dismiss_on_dask_worker() -> None:
    _DASK_WORKERS_POOL.dismiss_idle()


def _patience() -> float:
    given = os.environ.get(PATIENCE_VARIABLE) or str(PATIENCE)
    if not given.isdecimal() or int(given) == 0:
        raise ShotseekError(f"{PATIENCE_VARIABLE} is {given!r}: set it to a whole number of seconds, such as 600")
    return int(given)
