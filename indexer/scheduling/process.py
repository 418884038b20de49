"""One worker process, from both sides: pickled jobs go in on its stdin, and reports come out on its stdout.

Its parent watches it, so that a crash or a hang costs one job. The standard pools will not do: one crash breaks all
their jobs, they never notice a hang, they run the caller's script again, and a Dask worker may not start them.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeAlias

from shotseek.common.errors import ShotseekError

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "OPENCV_FOR")}
KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
"""Pictures come and go by the megabyte. glibc would hand each back to the kernel, and fault the next one in again."""
BEAT = 0.25
"""Silence is counted in beats of this many seconds, so that an hour under Ctrl-Z counts as one and is no hang."""

Heartbeat: TypeAlias = Callable[[float], None]
"""A job calls this to show that it has not hung, with the seconds that its next step may take beyond the usual."""
Job: TypeAlias = Callable[[Heartbeat], object]


class WorkerError(Exception):
    """A job crashed or hung. The fault may be the machine's and not the file's, so it is worth another try."""


class JobBugError(Exception):
    """A job raised an error that no input should cause. Its one argument is the traceback."""


class CannotWorkError(ShotseekError):
    """A worker lacks a model, a device or room on the disk. Every other job would fail too, so this ends the run."""


@dataclass(frozen=True)
class _StillAlive:
    extra_seconds: float


class WorkerProcess:
    """The parent's side."""

    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | KEEP_HEAP | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._reports: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._receive_reports, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._child.poll() is not None

    def run(self, job: Job, patience: float) -> Any:
        """The job's result. If it gives no sign of life for `patience` seconds, the process is ended."""
        # A stopped process reads nothing, and would hold this thread in the middle of a long job's message.
        threading.Thread(target=self._send_job, args=(pickle.dumps(job),), daemon=True).start()
        report = self._next_report(patience)
        while isinstance(report, _StillAlive):
            report = self._next_report(patience + report.extra_seconds)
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

    def _send_job(self, job: bytes) -> None:
        assert self._child.stdin
        with suppress(OSError, ValueError):  # it has died, which `_receive_reports` reports
            _send(self._child.stdin, job)

    def _receive_reports(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError, OSError), self._child as child:
            assert child.stdout
            while True:
                self._reports.put(pickle.load(child.stdout))
        self._reports.put(WorkerError("its worker crashed"))


def serve() -> None:
    """The child's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the reports
    # On Windows, loading NumPy or SciPy looks at stdin, and waits for as long as a thread is blocked in reading it.
    # So the jobs' pipe gets a descriptor of its own, and stdin becomes empty.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive_jobs, args=(pipe, jobs), daemon=True).start()
    while True:
        _send(reports, _outcome(jobs.get(), lambda extra_seconds: _send(reports, _StillAlive(extra_seconds))))


def _outcome(job: bytes, heartbeat: Heartbeat) -> object:
    """The job's result, or its error in a form that can be pickled, which not every library's can."""
    try:
        return pickle.loads(job)(heartbeat)
    except ShotseekError as error:
        return error
    except ImportError as error:
        return CannotWorkError(f"a worker lacks code ({error}): install the same packages on every machine")
    except MemoryError:
        return WorkerError("its worker ran out of memory")
    except OSError as error:
        return WorkerError(" ".join(str(error).split()))
    except Exception:
        return JobBugError(traceback.format_exc())


def _receive_jobs(pipe: IO[bytes], jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it does, and this process ends with it."""
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
