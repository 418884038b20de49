"""The program that a worker process runs: pickled jobs come in on stdin, and reports go out on stdout."""

import os
import pickle
import signal
import sys
import threading
import traceback
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any

from shotseek.common.errors import ShotseekError


class WorkerError(Exception):
    """A job crashed or hung. The fault may be the machine's and not the file's, so it is worth another try."""


class JobBugError(Exception):
    """A job raised an error that no input should cause. Its one argument is the traceback."""


@dataclass(frozen=True)
class Alive:
    """The job is getting on, and its next step may take this many seconds more than usual."""

    extra: float


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the reports
    # On Windows, loading NumPy or SciPy looks at stdin, and waits for as long as a thread is blocked in reading it.
    # So the jobs' pipe gets a descriptor of its own, and stdin becomes empty.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
    while True:
        job = jobs.get()
        try:
            outcome: Any = pickle.loads(job)(lambda extra: send(reports, Alive(extra)))
        except ShotseekError as error:
            outcome = error
        except MemoryError:
            outcome = WorkerError("its worker ran out of memory")
        except OSError as error:
            outcome = WorkerError(" ".join(str(error).split()))
        except Exception:  # sent as text, since not every library's errors can be pickled
            outcome = JobBugError(traceback.format_exc())
        send(reports, outcome)


def _listen(pipe: IO[bytes], jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it does, and this process ends with it."""
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        os._exit(0)
