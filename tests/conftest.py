import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

import shotseek

ROOT = Path(__file__).resolve().parents[1]
SHARED = (ROOT.parent / "shared").resolve()
MODELS = SHARED / "models"


def pytest_configure():
    if MODELS.is_dir():
        os.environ["SHOTSEEK_MODELS"] = str(MODELS)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def models():
    """The folder of the face models, for a test that needs every learned channel."""
    if not MODELS.is_dir():
        pytest.skip("needs the face models in ../shared/models")
    for status in shotseek.list_models(MODELS, download=True):
        if status.path is None:
            pytest.skip(f"needs {status.model.repository}, and the model hub cannot be reached")
    return MODELS


def _fetched(extractor, **settings):
    for status in shotseek.list_models(download=True, add=extractor, **settings)[3:]:
        if status.path is None:
            pytest.skip(f"needs {status.model.repository}, and the model hub cannot be reached")


@pytest.fixture(scope="session")
def description_model():
    _fetched("descriptions")


@pytest.fixture(scope="session")
def speech_model():
    """The smallest size of Whisper."""
    _fetched("speech", speech_model="tiny")
    return "tiny"


@dataclass(frozen=True)
class Demo:
    folder: Path
    """Holds media/, examples/ and qrels.txt."""
    topics: Path
    index: Path
    """Shared by all tests: copy it before changing it."""


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `make demo` renders and indexes, with whichever models can be had. Parallel test processes share one."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo-home"
    made = Demo(home / "demo", home / "queries/demo.toml", home / "demo/index")
    with FileLock(home.with_suffix(".lock")):
        if not made.topics.exists():
            subprocess.run([sys.executable, ROOT / "queries/render_demo.py", made.folder], check=True)
            shotseek.build_index(made.folder / "media", made.index)
            made.topics.parent.mkdir()
            shutil.copy(ROOT / "queries/demo.toml", made.topics)
    return made


@pytest.fixture(scope="session")
def described(demo, description_model):
    """The folder of a copy of the demo's index that has descriptions too."""
    index = demo.index.with_name("described")
    with FileLock(index.with_suffix(".lock")):
        if not index.exists():
            draft = shutil.copytree(demo.index, index.with_name("draft"), dirs_exist_ok=True)
            shotseek.build_index(index=draft, add="descriptions")
            draft.rename(index)
    return index


@pytest.fixture(scope="session")
def cli():
    """Run the real command; insist on its exit status, and that it shows no traceback."""

    def run(*arguments, status=0, env=None, cwd=None):
        command = [Path(sys.executable).with_name("shotseek"), *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", cwd=cwd, env=os.environ | (env or {})
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
