"""The plug-in of docs/extending.md, installed as a package and used through the command line."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from shotseek import Index
from tests.clips import write_video

PAGE = Path(__file__).resolve().parents[2] / "docs/extending.md"
MODULE = "shotseek_palette"
HUES = {"red": 5, "yellow": 30, "green": 60, "blue": 115, "purple": 145}
"""On OpenCV's scale of 0 to 180."""
IN_THE_VIDEO = ("green", "blue")


def file_in_the_docs(name):
    return re.search(rf"^`{re.escape(name)}`:\n\n```\w+\n(.*?)^```", PAGE.read_text(), re.M | re.S)[1]


def painting(colour, seed):
    """Random shapes in shades of one hue. Another seed has the same colours and nothing else in common."""
    random = np.random.default_rng([HUES[colour], seed])
    shades = cv2.resize(random.integers(60, 256, (9, 16), np.uint8), (320, 180), interpolation=cv2.INTER_NEAREST)
    hsv = np.dstack([np.full_like(shades, HUES[colour]), np.full_like(shades, 220), shades])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)


def with_site(site):
    """The environment in which that folder's packages are installed."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(site)]))}


def edited(site, folder, old, new):
    """The environment of another release of the plug-in."""
    shutil.copytree(site, folder, ignore=shutil.ignore_patterns("__pycache__"))
    module = folder / f"{MODULE}.py"
    assert old in module.read_text()
    module.write_text(module.read_text().replace(old, new))
    return with_site(folder)


def stored_files(index):
    """When each part and derived file was written."""
    files = [*index.glob("parts/*"), *index.glob("derived/*/*")]
    return {file.relative_to(index): file.stat().st_mtime_ns for file in files}


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def site(home):
    """The folder into which pip has installed the plug-in."""
    source = home / "shotseek-palette"
    source.mkdir()
    for name in ("pyproject.toml", f"{MODULE}.py"):
        (source / name).write_text(file_in_the_docs(name))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", home / "site", source], check=True)
    return home / "site"


@pytest.fixture(scope="module")
def example(home):
    cv2.imwrite(str(home / "example.png"), painting("blue", seed=1))
    return home / "example.png"


@pytest.fixture(scope="module")
def plain_index(home, cli):
    """Three stills and a video of two shots, indexed before the plug-in was heard of."""
    media = home / "media"
    media.mkdir()
    for colour in HUES.keys() - IN_THE_VIDEO:
        cv2.imwrite(str(media / f"{colour}.png"), painting(colour, seed=0))
    write_video(media / "film.mp4", [painting(colour, seed=0) for colour in IN_THE_VIDEO for _ in range(50)])
    cli("index", media, "--index", home / "plain", "--profile", "plain", "--jobs", 1)
    return home / "plain"


@pytest.fixture(scope="module")
def extended_index(home, plain_index, site, cli):
    shutil.copytree(plain_index, home / "extended")
    cli("index", "--add", "palette", "--index", home / "extended", "--jobs", 1, env=with_site(site))
    return home / "extended"


@pytest.fixture
def index(extended_index, tmp_path):
    """A copy that a test may change."""
    return Path(shutil.copytree(extended_index, tmp_path / "index"))


@pytest.fixture
def find(cli, example):
    def run(index, *options, kind="location", **more):
        return cli("find", example, "--index", index, "--type", kind, "--json", *options, **more)

    return run


def test_adding_it_covers_every_file_and_rewrites_nothing(plain_index, extended_index, site, cli):
    assert stored_files(plain_index).items() < stored_files(extended_index).items()
    assert Index(extended_index).shots() == Index(plain_index).shots()
    [info] = records(cli("info", "--index", extended_index, "--json", env=with_site(site)))
    palette = info["extractors"]["palette"]
    assert (palette["files"], palette["of_files"], palette["channels"], palette["problem"]) == (4, 4, ["palette"], "")
    assert palette["bytes"] > 0


def test_its_channel_finds_the_shot_alone(extended_index, site, find):
    hits = records(find(extended_index, "--channels", "palette", env=with_site(site)))
    assert hits[0]["shot"] == "film_2"
    assert hits[0]["score"] > hits[1]["score"]
    assert list(hits[0]["channels"]) == ["palette"]


def test_it_joins_the_default_fusion_for_the_types_that_it_has_weights_for(extended_index, site, find):
    hits = records(find(extended_index, env=with_site(site)))
    best_by_palette = max(hits, key=lambda hit: hit["channels"]["palette"])
    assert best_by_palette["shot"] == "film_2"
    assert best_by_palette["channels"]["palette"] > 0
    assert "sift" in best_by_palette["channels"]
    assert best_by_palette["score"] == pytest.approx(sum(best_by_palette["channels"].values()), abs=1e-3)

    assert "palette" not in records(find(extended_index, kind="character", env=with_site(site)))[0]["channels"]
    assert "palette" not in records(find(extended_index, "--system", "nii2", env=with_site(site)))[0]["channels"]


def test_the_api_gives_its_vectors_with_shots_and_times(extended_index, site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    opened = Index(extended_index)
    vectors = opened.vectors("palette")
    assert vectors.values.shape == (5, 16 * 4)
    hue_bins = dict(zip(vectors.shots, vectors.values.argmax(1) // 4, strict=True))
    shown = {"film_1": "green", "film_2": "blue", "red": "red", "yellow": "yellow", "purple": "purple"}
    assert hue_bins == {shot: HUES[colour] * 16 // 180 for shot, colour in shown.items()}
    for shot, time in zip(vectors.shots, vectors.times, strict=True):
        assert opened.shot(shot).start <= time <= opened.shot(shot).end


@pytest.mark.parametrize(
    ("old", "new", "is_usable_meanwhile"),
    [("version = 1", "version = 2", False), ("hues: int = 16", "hues: int = 12", True)],
    ids=["version", "setting"],
)
def test_a_change_redoes_it_alone(old, new, is_usable_meanwhile, plain_index, index, site, tmp_path, cli, find):
    env = edited(site, tmp_path / "site", old, new)
    meanwhile = find(index, env=env)
    assert ("palette" in records(meanwhile)[0]["channels"]) == is_usable_meanwhile
    assert ("does without palette" in meanwhile.stderr) != is_usable_meanwhile

    others = stored_files(plain_index)
    outdated = stored_files(index).keys() - others.keys()
    cli("index", "--index", index, "--jobs", 1, env=env)
    now = stored_files(index)
    assert others.items() < now.items()
    assert outdated.isdisjoint(now)
    assert records(find(index, "--channels", "palette", env=env))[0]["shot"] == "film_2"


def test_an_index_outlives_its_plugin_and_takes_it_back(plain_index, index, site, tmp_path, cli, find):
    without = find(index)
    assert "does without palette" in without.stderr
    assert records(without) == records(find(plain_index))
    assert "not used, since its plug-in is missing" in cli("info", "--index", index).stdout

    cv2.imwrite(str(tmp_path / "later.png"), painting("blue", seed=1))
    assert "palette covers 4 of 5 files" in cli("index", tmp_path / "later.png", "--index", index, "--jobs", 1).stderr

    assert "Indexed 1 file" in cli("index", "--index", index, "--jobs", 1, env=with_site(site)).stderr
    hits = records(find(index, "--channels", "palette", env=with_site(site)))
    assert [hit["shot"] for hit in hits[:2]] == ["later", "film_2"]


def test_dropping_it_needs_no_plugin_and_leaves_the_index_as_it_was(plain_index, index, cli):
    cli("index", "--drop", "palette", "--index", index)
    assert stored_files(index) == stored_files(plain_index)
    assert "palette" not in Index(index).info().extractors


def test_its_bug_is_reported_as_a_plugins(plain_index, site, tmp_path, cli, find):
    index = Path(shutil.copytree(plain_index, tmp_path / "index"))
    env = edited(site, tmp_path / "site", "counts.ravel()", "counts.unravel()")
    done = cli("index", "--add", "palette", "--index", index, "--jobs", 1, env=env, status=1)
    assert "a bug in a plug-in" in done.stderr
    assert "palette raised AttributeError" in done.stderr
    assert "unravel" in (index / "errors.log").read_text()
    assert len(records(find(index, kind="character", env=env))) == 5


def test_its_bug_in_a_search_is_reported_as_a_plugins(index, site, tmp_path, find):
    env = edited(site, tmp_path / "site", "counts.ravel()", "counts.unravel()") | {"XDG_STATE_HOME": str(tmp_path)}
    assert "a bug in a plug-in" in find(index, "--channels", "palette", env=env, status=1).stderr
