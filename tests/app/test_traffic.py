"""Fetching a model is Shotseek's only traffic, and a fetched model is the right one."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from shotseek.common.telemetry import OPT_OUTS
from tests.archives import still

REVISION = "1" * 40
FETCH = """
import hashlib, sys
{imports}
from shotseek import ShotseekError
from shotseek.features.models.catalogue import Model, find_model
model = Model("m", "use", "maker/m", "m.bin", hashlib.sha256(b"right").hexdigest(), "MIT", {revision!r}, megabytes=7)
try:
    print(find_model(model, None).read_text())
except ShotseekError as error:
    print(error)
"""


def fresh_environment(**settings):
    """As a user has it. The libraries keep quiet where they see that they run in CI."""
    kept = {name: os.environ[name] for name in ("PATH", "SHOTSEEK_MODELS") if name in os.environ}
    assert not kept.keys() & OPT_OUTS.keys()
    return kept | {name: str(value) for name, value in settings.items()}


@pytest.fixture
def hub(tmp_path):
    """A model hub on this machine, whose newest revision has other weights."""
    files, requests = {REVISION: b"right", "main": b"changed"}, []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            content = files.get(self.path.split("/")[-2], files["main"])
            self.send_response(200)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", REVISION if content == b"right" else "2" * 40)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    def fetch(revision, imports=""):
        settings = fresh_environment(HOME=tmp_path, HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}", AI_AGENT="x")
        command = [sys.executable, "-c", FETCH.format(imports=imports, revision=revision)]
        return subprocess.run(command, env=settings, check=True, capture_output=True, text=True).stdout.strip()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(fetch=fetch, requests=requests)
        server.shutdown()


@pytest.mark.parametrize("imports", ["", "import huggingface_hub.constants"])
def test_a_model_comes_from_its_revision_and_nothing_else_is_said(hub, imports):
    assert hub.fetch(REVISION, imports) == "right"
    assert all("/resolve/" in path and "agent/" not in agent for path, agent in hub.requests)


def test_a_download_is_stated_before_it_starts_and_only_then(hub):
    stating = "import logging; logging.basicConfig(stream=sys.stdout, format='%(message)s')"
    assert hub.fetch(REVISION, stating).splitlines() == [
        "Downloading the use model (7 MB) from huggingface.co/maker/m.",
        "right",
    ]
    assert hub.fetch(REVISION, stating) == "right"


def test_a_change_upstream_is_named_and_does_not_hide_the_right_copy(hub):
    assert "now serves another m.bin" in hub.fetch(None)
    assert hub.fetch(REVISION) == "right"
    hub.requests.clear()
    assert (hub.fetch(None), hub.requests) == ("right", [])


def test_a_damaged_download_is_fetched_again(hub, tmp_path):
    hub.fetch(REVISION)
    next(tmp_path.rglob("m.bin")).write_text("rotten")
    assert hub.fetch(REVISION) == "right"


def test_indexing_and_searching_leave_no_device_id_or_events(tmp_path):
    picture, home = str(still(tmp_path / "p.png", 1)), tmp_path / "home"
    home.mkdir()
    script = f"import shotseek; shotseek.build_index({picture!r}, profile='plain'); shotseek.Index().find({picture!r})"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=fresh_environment(HOME=home), check=True)
    assert [path for path in home.rglob("*") if path.is_file()] == []
