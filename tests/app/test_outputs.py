"""An output replaces only an earlier one of its kind, and never an input."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shotseek import Example, Index, ShotseekError, Target, TopicType, evaluate
from shotseek.detectors import plot_detectors, train_detector
from shotseek.exports import write_cast_sheet, write_hit_sheet
from shotseek.report.page import write_report
from tests.archives import build, files_in, film, still

TOPICS = '[[topic]]\nnumber = 1\ntype = "object"\nexamples = ["example.png"]\n'


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("outputs")
    film(home / "media/a.mp4", 1, 2)
    (home / "media/a.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nahoy\n")
    still(home / "media/p\uffff.jpg", 3)
    still(home / "example.png", 1)
    still(home / "holiday.jpg", 4)
    (home / "topics.toml").write_text(TOPICS)
    (home / "qrels.txt").write_text("1 0 a_1 1\n1 0 elsewhere_1 1\n1 0 elsewhere_2 0\n")
    (home / "theirs.run").write_text("1 Q0 a_1 1 0.5 theirs\n")
    build(home / "media", home / "shotseek-index")
    return home


@pytest.fixture
def index(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "home"))
    return Index()


@pytest.mark.parametrize("name", ["qrels.txt", "theirs.run", "holiday.jpg"])
def test_a_run_replaces_another_file_only_when_told_to(index, name):
    before = files_in(".")
    with pytest.raises(ShotseekError, match=r"is not a run by Shotseek.*--overwrite"):
        index.search("topics.toml", name)
    assert files_in(".") == before
    index.search("topics.toml", name, overwrite=True)
    assert Path(name).read_text().startswith("1 Q0 a_1 1 ")


@pytest.mark.parametrize(
    "name",
    ["topics.toml", "qrels.txt", "example.png", "media/a.mp4", "media/a.srt", "shotseek-index/shotseek.json"],
)
@pytest.mark.parametrize("link", [None, os.symlink])
def test_no_run_replaces_an_input_or_indexed_media(index, name, link):
    if link:
        link(name, name := "link")
    before = files_in(".")
    with pytest.raises(ShotseekError, match="never replaced"):
        index.search("topics.toml", name, feedback="qrels.txt", overwrite=True)
    assert files_in(".") == before


@pytest.mark.parametrize("name", ["my.run", "my.xml"])
def test_a_run_replaces_an_earlier_one_and_is_read_by_eval(index, name):
    for _ in range(2):
        index.search("topics.toml", name)
    assert evaluate("qrels.txt", name).overall["num_ret"] == 3
    Path(f"{name}.settings.json").write_text('{"mine": 1}')
    with pytest.raises(ShotseekError, match=r"settings\.json exists"):
        index.search("topics.toml", name)


def test_an_xml_run_is_as_nist_has_them(index):
    index.search("topics.toml", "my.xml")
    lines = Path("my.xml").read_text().splitlines()
    assert lines[1].startswith('<!DOCTYPE videoSearchResults SYSTEM "')
    assert 'searcherId="X"' in lines[4]


def test_pipes_and_redirections_are_written_to(index):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        index.search("topics.toml", "pipe")
        content = pipe.read()
    assert content.startswith("1 Q0 a_1 ") and Path("pipe").is_fifo()
    assert not Path("pipe.settings.json").exists()
    with Path("theirs.run").open("a") as log:
        command = [Path(sys.executable).with_name("shotseek"), "search", "topics.toml", "--out", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert Path("theirs.run").read_text() == "1 Q0 a_1 1 0.5 theirs\n" + content


@pytest.mark.parametrize("name", ["sheet.jpg", "sheet.png"])
def test_a_sheet_replaces_a_sheet_and_no_photograph(index, cli, name):
    hits = index.find("example.png")
    for _ in range(2):
        write_hit_sheet(index, hits, name)
    before = files_in(".")
    assert "not a sheet" in cli("find", "--sheet", "holiday.jpg", "example.png", status=1).stderr
    assert "never replaced" in cli("find", name, "--sheet", name, "--overwrite", status=1).stderr
    with pytest.raises(ShotseekError, match="never replaced"):
        write_cast_sheet(index.people, [], "media/p\uffff.jpg", overwrite=True)
    assert files_in(".") == before
    write_hit_sheet(index, hits, "holiday.jpg", overwrite=True)
    assert b"Shotseek" in Path("holiday.jpg").read_bytes()


def test_plots_detectors_and_reports(index):
    mine = Path("index.html")
    mine.write_text("<svg>mine</svg>")
    with pytest.raises(ShotseekError, match="not a plot"):
        plot_detectors({}, mine)
    with pytest.raises(ShotseekError, match="never replaced"):
        train_detector(Path("media"), Path(), Path("holiday.jpg"), overwrite=True)
    for _ in range(2):
        plot_detectors({}, Path("plot.svg"))
    report = index, [Path("theirs.run")], Path("topics.toml"), Path()
    with pytest.raises(ShotseekError, match="holds other files"):
        write_report(*report)
    assert mine.read_text() == "<svg>mine</svg>"
    assert "Shotseek report" in write_report(*report, overwrite=True).read_text()
    assert Path("holiday.jpg").exists()


def test_feedback_on_shots_that_are_not_indexed_is_left_out(index, caplog):
    run = index.search("topics.toml", feedback="qrels.txt")
    assert (run.refused, run.hits["1"][0].shot) == ({}, "a_1")
    assert "2 shots that are not indexed" in caplog.text


def test_a_type_may_be_a_string(index):
    examples = (Example(Path("example.png")),)
    assert Target(examples, "Location").type is TopicType.LOCATION
    with pytest.raises(ShotseekError, match="type 'place' is unknown"):
        Target(examples, "place")
