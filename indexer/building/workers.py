"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.pool import Pool
from shotseek.indexer.extraction.jobs import Job

PATIENCE_VARIABLE, PATIENCE = "SHOTSEEK_PATIENCE", 300  # seconds without a sign of life, after which a job has hung
SCHEDULER_PATIENCE = 15  # seconds


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs may be submitted and unfinished at one time."""

    def submit(self, job: Job) -> Future[Any]:
        """A job that crashes or hangs fails with an error of its own, and no other job does."""

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self.slots = count
        self._patience, self._pool, self._threads = _patience(), Pool(), ThreadPoolExecutor(self.slots)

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


_DASK_WORKERS_POOL = Pool()


def _run_on_dask_worker(job: Job, patience: float) -> Any:
    return _DASK_WORKERS_POOL.run(job, patience)


def _dismiss_on_dask_worker() -> None:
    _DASK_WORKERS_POOL.dismiss_idle()


def _patience() -> float:
    given = os.environ.get(PATIENCE_VARIABLE) or str(PATIENCE)
    if not given.isdecimal() or int(given) == 0:
        raise ShotseekError(f"{PATIENCE_VARIABLE} is {given!r}: set it to a whole number of seconds, such as 600")
    return int(given)
