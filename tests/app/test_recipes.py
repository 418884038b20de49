"""The guide's recipes, run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import av
import opentimelineio as otio
import pytest

RECIPES = (Path(__file__).resolve().parents[2] / "docs/guide.md").read_text().split("## Recipes")[1].split("\n## ")[0]


def recipe(user):
    return re.search(rf"\*\*An? {user}\*\*.*?```\w+\n(.*?)```", RECIPES, re.S)[1]


@pytest.fixture
def folder(demo, models, tmp_path):
    """It has what `make demo` leaves, and takes the outputs."""
    shutil.copytree(demo.topics.parent, tmp_path / "queries")
    (tmp_path / "demo").mkdir()
    for name in ("media", "examples", "index", "qrels.txt"):
        (tmp_path / "demo" / name).symlink_to(demo.folder / name)
    return tmp_path / "demo"


def outputs_of(user, cli, folder):
    return [cli(*shlex.split(line)[1:], cwd=folder).stdout for line in recipe(user).splitlines()]


def test_the_editor(cli, folder):
    outputs_of("editor", cli, folder)
    clips = otio.adapters.read_from_file(str(folder / "astronaut.xml")).find_clips()
    assert {clip.name for clip in clips} == {"launch-day.mp4", "at-home.mp4", "scrapbook.mp4"}
    for file in (folder / "astronaut-clips").iterdir():
        with av.open(file) as clip:
            assert clip.streams.video[0].frames == 50
    assert len(list((folder / "astronaut-clips").iterdir())) == 2
    assert (folder / "cast.png").stat().st_size


def test_the_brand_monitor(cli, folder):
    summary, instances = outputs_of("brand monitor", cli, folder)
    assert re.search(r"logo +3 +3 +0:06", summary)
    assert re.search(r'"at-home_4",".*","logo"', instances)


def test_the_researcher(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    names = {}
    exec(recipe("researcher"), names)
    assert capsys.readouterr().out.startswith("[1.0, ")
    assert names["table"]["shot"][0] == "at-home_2"
