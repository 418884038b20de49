"""Worker processes, each watched by its parent, so that a crash or a hang costs one job.

The standard pools will not do: one crash breaks all their jobs, they never notice a hang, they run the caller's
script again, and a Dask worker may not start them.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from shotseek.indexer.building.worker import Alive, WorkerError, send, serve
from shotseek.indexer.extraction.jobs import Job

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "OPENCV_FOR")}
# Pictures come and go by the megabyte; glibc would hand each back to the kernel and fault the next one in again.
KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
BEAT = 0.25  # seconds. Silence is counted in beats, so that an hour under Ctrl-Z counts as one and is no hang.


class Pool:
    """Any number of threads may call `run`. Each gets a process to itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._closed = False

    def run(self, job: Job, patience: float) -> Any:
        """The job's result. A job that gives no sign of life for `patience` seconds is ended."""
        with self._lock:
            if self._closed:
                raise WorkerError("the run has ended")
            process = self._idle.pop() if self._idle else _Process()
            self._busy.add(process)
        try:
            return process.run(job, patience)
        finally:
            with self._lock:
                self._busy.remove(process)
                self._idle += [] if process.ended else [process]

    def dismiss_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in (*self._idle, *self._busy):
                process.end()


class _Process:
    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {serve.__module__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | KEEP_HEAP | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._reports: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def ended(self) -> bool:
        return self._child.poll() is not None

    def run(self, job: Job, patience: float) -> Any:
        # A stopped process reads nothing, and would hold this thread in the middle of a long job's message.
        threading.Thread(target=self._tell, args=(pickle.dumps(job),), daemon=True).start()
        report = self._next_report(patience)
        while isinstance(report, Alive):
            report = self._next_report(patience + report.extra)
        if isinstance(report, WorkerError):
            self.end()
        if isinstance(report, Exception):
            raise report
        return report

    def end(self) -> None:
        self._child.kill()
        self._child.wait()

    def _next_report(self, patience: float) -> Any:
        for _ in range(max(1, round(patience / BEAT))):
            with suppress(Empty):
                return self._reports.get(timeout=BEAT)
        return WorkerError(f"its worker hung for {patience:.0f} s")

    def _tell(self, job: bytes) -> None:
        assert self._child.stdin
        with suppress(OSError, ValueError):  # it has died, which `_listen` reports
            send(self._child.stdin, job)

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError, OSError), self._child as child:
            assert child.stdout
            while True:
                self._reports.put(pickle.load(child.stdout))
        self._reports.put(WorkerError("its worker crashed"))
