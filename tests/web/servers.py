"""The real `shotseek serve`, on a free loopback port."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

MARKUP = '<img src=x> & "é" #1?'
"""Fit for a file name, and must always show as typed."""
OTHER_NAME = "shotseek.test"
"""The tests' browser takes it for this machine, but to a page and to the server it is no loopback address."""


@dataclass(frozen=True)
class Server:
    address: str
    """As printed, with any token."""
    http: httpx.Client
    folder: Path
    """The working folder, which holds `index` and the saved topics and qrels."""
    pid: int


@contextmanager
def serving(folder, *options):
    command = [Path(sys.executable).with_name("shotseek"), "serve", "--index", "index", "--port", "0", *options]
    log = folder / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as server,
    ):
        try:
            address = server.stdout.readline().decode().strip()
            assert address, log.read_text()
            with httpx.Client(base_url=address.partition("?")[0], trust_env=False, timeout=60) as http:
                yield Server(address, http, folder, server.pid)
        finally:
            server.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
    assert server.returncode == 0
