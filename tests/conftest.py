import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED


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
