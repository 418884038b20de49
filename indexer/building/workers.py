"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import os
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

import loky

from shotseek.common.errors import ShotseekError
from shotseek.indexer.building.watchdog import attach_to_parent, watched

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "OPENCV_FOR")}
# Pictures come and go by the megabyte; glibc would hand each back to the kernel and fault the next one in again.
KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
SCHEDULER_PATIENCE = 15  # seconds


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs may be submitted and unfinished at one time."""

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        """A job whose worker dies fails with an error of its own, and no other job does."""

    def close(self) -> None: ...


class LocalWorkers:
    """One executor a process, because a crash breaks a whole executor."""

    def __init__(self, count: int | None) -> None:
        self.slots: int = count or loky.cpu_count()
        # loky takes a worker that loads its models after a first, light job for one that leaks.
        warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
        self._latest: dict[loky.ProcessPoolExecutor, Future[Any]] = {}

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        for executor in [executor for executor, latest in self._latest.items() if latest.done()]:
            try:
                return self._start(executor, job)
            except loky.BrokenProcessPool:
                del self._latest[executor]
        fresh = loky.ProcessPoolExecutor(
            1, initializer=attach_to_parent, initargs=(os.getpid(),), env=ONE_THREAD | KEEP_HEAP
        )
        return self._start(fresh, job)

    def _start(self, executor: loky.ProcessPoolExecutor, job: Callable[[], Any]) -> Future[Any]:
        self._latest[executor] = executor.submit(watched, job)
        return self._latest[executor]

    def close(self) -> None:
        for executor in self._latest:
            executor.shutdown(kill_workers=True)


class DaskWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ShotseekError('--scheduler needs Dask: pip install ".[dask]" in Shotseek\'s folder') from None
        try:
            self._client = Client(address, timeout=SCHEDULER_PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=SCHEDULER_PATIENCE)
        except (OSError, ValueError) as error:
            raise ShotseekError(f"no Dask scheduler with a worker answers at {address}: start them first") from error
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        return 1 + int(sum(self._client.nthreads().values()))

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = self._executor.submit(watched, job)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
