"""The program that a worker process runs: pickled jobs come in on stdin, and reports go out on stdout."""

import os
import pickle
import signal
import sys
import threading
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any

from shotseek.common.errors import ShotseekError


class WorkerError(Exception):
    """A job crashed or hung. The fault may be the machine's and not the file's, so it is worth another try."""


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
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        job = jobs.get()
        try:
            outcome: Any = pickle.loads(job)(lambda extra: send(reports, Alive(extra)))
        except ShotseekError as error:
            outcome = error
        except Exception as error:  # not every library's errors can be pickled
            outcome = WorkerError(f"{type(error).__name__}: {' '.join(str(error).split())}")
        send(reports, outcome)


def _listen(jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it does, and this process ends with it."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
