"""Ending a worker that hangs, or whose parent has gone. To the pool, a hang then looks like a crash."""

import faulthandler
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TextIO, TypeVar

PATIENCE = float(os.environ.get("SHOTSEEK_PATIENCE", 300))  # seconds without a sign of life

Result = TypeVar("Result")
_watched = threading.local()


def watched(job: Callable[[], Result]) -> Result:
    """Run a job on one thread, and end the process if the job stops calling `alive`."""
    _keep_to_one_thread()
    _watched.now = True
    alive()
    try:
        return job()
    finally:
        _watched.now = False
        faulthandler.cancel_dump_traceback_later()


def alive(extra: float = 0) -> None:
    # faulthandler's timer needs no interpreter lock, so it also ends a decoder that spins in C.
    if getattr(_watched, "now", False):
        faulthandler.dump_traceback_later(PATIENCE + extra, exit=True, file=_nowhere())


def attach_to_parent(parent: int) -> None:
    """Leave Ctrl-C and the reporting of crashes to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable(_nowhere())

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@cache
def _nowhere() -> TextIO:
    return Path(os.devnull).open("w")


@cache
def _keep_to_one_thread() -> None:
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)
