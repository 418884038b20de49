"""Catalogues, with sister products that differ in one panel."""

import json
from dataclasses import astuple

import cv2
import numpy as np
import pytest

from shotseek import Index, ShotseekError
from shotseek.common.boxes import overlaps
from shotseek.search.tagging import catalogue as catalogues
from tests.archives import build
from tests.clips import scene, write_video

PACK = (150, 240)
PLACES = [(30, 60), (240, 80), (450, 50)]


def pack(flavour):
    """All have one brand's header."""
    return np.vstack([scene(100, (PACK[0], 150)), scene(flavour, (PACK[0], 90))])


def shelf(*flavours):
    picture = np.full((360, 640, 3), 110, np.uint8)
    for (x, y), flavour in zip(PLACES, flavours, strict=False):
        picture[y : y + PACK[1], x : x + PACK[0]] = pack(flavour)
    return picture


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    cv2.imwrite(str(folder / "mixed.png"), shelf(1, 2, 1))
    write_video(folder / "advert.mp4", [shelf(2)] * 50 + [scene(7, (640, 360))] * 25)
    for seed in range(10, 22):
        cv2.imwrite(str(folder / f"other-{seed}.png"), scene(seed, (640, 360)))
    build(folder, folder / "index")
    return Index(folder / "index")


@pytest.fixture
def catalogue(tmp_path):
    (tmp_path / "=Vanilla").mkdir()
    cv2.imwrite(str(tmp_path / "Straw berry.PNG"), pack(1))
    cv2.imwrite(str(tmp_path / "=Vanilla/front.png"), pack(2))
    cv2.imwrite(str(tmp_path / "Lemon.png"), pack(3))
    (tmp_path / "notes.txt").write_text("no entry")
    return tmp_path


def test_each_instance_goes_to_the_one_entry_that_explains_it_best(index, catalogue):
    found = index.tag(catalogue)
    on_shelf = sorted((tag for tag in found.tags if tag.path.name == "mixed.png"), key=lambda tag: tag.box.x)
    assert [tag.name for tag in on_shelf] == ["Straw berry", "=Vanilla", "Straw berry"]
    assert overlaps([tag.box for tag in on_shelf], [(*place, *PACK) for place in PLACES]).diagonal().min() > 0.8
    # Scenes of random rectangles do now and then share a few corners with a pack.
    assert len([tag for tag in found.tags if tag.shot.startswith("other")]) <= 2
    totals = [astuple(each) for each in index.tag(catalogue, confident=True).totals]
    assert totals == [("=Vanilla", 2, 2, 2), ("Lemon", 0, 0, 0), ("Straw berry", 2, 1, 0)]


def test_the_command(index, catalogue, cli):
    options = ["tag", catalogue, "--index", index.folder, "--in", index.folder.with_name("advert.mp4")]
    (line,) = map(json.loads, cli(*options, "--json").stdout.splitlines())
    assert list(line) == ["shot", "path", "name", "time", "box", "probability"]
    assert (line["shot"], line["name"]) == ("advert_1", "=Vanilla")
    assert cli(*options, "--summary", "--csv").stdout.splitlines()[1] == '"\'=Vanilla",1,1,2.0'


def test_a_bad_entry_is_named_and_the_others_are_tagged(index, catalogue, cli):
    (catalogue / "Broken.jpg").write_text("not a picture")
    (catalogue / "Empty").mkdir()
    done = cli("tag", catalogue, "--index", index.folder, status=1)
    assert "Straw berry" in done.stdout
    assert "Broken was skipped" in done.stderr
    assert "Empty was skipped: its folder has no pictures" in done.stderr


def test_what_is_no_catalogue_is_refused(index, tmp_path):
    with pytest.raises(ShotseekError, match="has no pictures"):
        index.tag(tmp_path)
    with pytest.raises(ShotseekError, match="is not a folder"):
        index.tag(tmp_path / "absent")
    for number in range(catalogues.MOST_ENTRIES + 1):
        (tmp_path / f"{number}.png").touch()
    with pytest.raises(ShotseekError, match="1,001 entries"):
        index.tag(tmp_path)


def test_people_and_things_in_one_catalogue(demo, models):
    found = Index(demo.index).tag(demo.folder / "examples", confident=True)
    names = ["astronaut", "cat", "coffee", "logo", "rocket", "motorcycle"]
    judged = map(str.split, (demo.folder / "qrels.txt").read_text().splitlines())
    relevant = {(names[int(topic) - 1], shot) for topic, _, shot, grade in judged if grade == "1"}
    assert {(tag.name, tag.shot) for tag in found.tags} <= relevant
    assert {tag.name for tag in found.tags} == set(names)
