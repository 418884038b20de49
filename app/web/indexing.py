"""Indexing while the server answers. It runs in a process of its own, which can be stopped at any moment."""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import LOGGER
from shotseek.indexer.building.configuration import SettingsOverrides
from shotseek.indexer.building.run import Request, build
from shotseek.indexer.storage.store import Store

PATIENCE = 10
"""Seconds for which a run may wind down before it is killed. Either way, its finished work is kept."""
NICENESS = 5
"""Searches go first."""


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "running", "stopped", "failed", "done"] = "idle"
    share: float = 0
    seconds_left: float | None = None
    add: Sequence[str] = ()
    notices: list[str] = field(default_factory=list)
    """If it has failed, the last says why."""


class Indexing:
    """It reads only the `folders`, which the user has named on the command line."""

    def __init__(self, index: Path, folders: Sequence[Path], models: Path | None, device: str) -> None:
        self.folders = [folder.absolute() for folder in folders]
        self.status = Status()
        self._order = {"index": str(index), "models": models and str(models.absolute()), "device": device}
        self._run: tuple[subprocess.Popen[str], threading.Thread] | None = None
        self._lock = threading.Lock()

    def start(self, add: Sequence[str] = ()) -> None:
        """Also with the extractors that an unfinished run was to add."""
        if not self.folders:
            raise ShotseekError("to index from this page, name the folders: shotseek serve FOLDER")
        with self._lock:
            unfinished = () if self.status.state in ("done", "failed") else self.status.add
            self._stop()
            self.status = Status("running", add=list(dict.fromkeys([*unfinished, *add])))
            order = self._order | {"paths": list(map(str, self.folders)), "add": self.status.add}
            command = [sys.executable, "-P", "-c", f"from {__name__} import work; work()", json.dumps(order)]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=environment,
                start_new_session=True,
            )
            self._run = child, threading.Thread(target=self._follow, args=[child], daemon=True)
            self._run[1].start()

    def stop(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        if self._run is None:
            return
        child, follower = self._run
        assert child.stdin is not None
        child.stdin.close()
        follower.join(PATIENCE)
        child.kill()
        follower.join()

    def _follow(self, child: subprocess.Popen[str]) -> None:
        assert child.stdin is not None
        with child:
            for line in (line for line in child.stdout or () if line.startswith("{")):  # a plug-in may print too
                report = json.loads(line)
                notices = self.status.notices + report.pop("notices", [])
                self.status = replace(self.status, **report, notices=notices)
            was_stopped = child.stdin.closed
        if self.status.state == "running" and was_stopped:
            self.status = replace(self.status, state="stopped")
        elif self.status.state == "running":
            self.status = replace(self.status, state="failed", notices=["Indexing ended unexpectedly."])


class _Forwarding(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _report(notices=[record.getMessage()])


def work() -> None:
    """The child's side. It stops as on Ctrl-C when its input is closed, as it also is if the server is killed."""
    order = json.loads(sys.argv[1])
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # a server in the background may have been told to ignore it
    if sys.platform != "win32":
        os.nice(NICENESS)
    LOGGER.addHandler(_Forwarding())
    request = Request(
        list(map(Path, order["paths"])),
        overrides=SettingsOverrides(add=tuple(order["add"])),
        models=order["models"] and Path(order["models"]),
        device=order["device"],
        reads_others=False,
    )
    began = time.monotonic()

    def progress(share: float) -> None:
        _report(share=share, seconds_left=(time.monotonic() - began) * (1 / share - 1) if share else None)

    with suppress(KeyboardInterrupt):
        threading.Thread(target=_stop_when_told, daemon=True).start()
        try:
            build(Store(Path(order["index"])), request, progress)
            _report(state="done")
        except (ShotseekError, OSError) as error:
            _report(state="failed", notices=[str(error)])


def _stop_when_told() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGINT)


def _report(**changes: object) -> None:
    print(json.dumps(changes), flush=True)
