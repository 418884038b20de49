import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.archives import Spy, build, film, still


@dataclass(frozen=True)
class Archive:
    media: Path
    index: Path


@pytest.fixture(scope="session")
def original_archive(tmp_path_factory):
    home = tmp_path_factory.mktemp("archive") / "home"
    film(home / "media/a.mp4", 1, 2)
    film(home / "media/b.mp4", 3, 4)
    still(home / "media/p.png", 5)
    still(home / "media/q.png", 6)
    build(home / "media", home / "index")
    return home


@pytest.fixture
def archive(original_archive, tmp_path):
    """An index of the videos a (seeds 1, 2) and b (3, 4) and the stills p (5) and q (6), for one test to change."""
    home = shutil.copytree(original_archive, tmp_path / "home")
    assert build(home / "media", home / "index").unchanged == 4
    return Archive(home / "media", home / "index")


@pytest.fixture
def spy(tmp_path, monkeypatch):
    return Spy(tmp_path / "spy", monkeypatch)
