"""An index of format 2 opens whole in this release, though its media is gone.

format_2.tar.xz was written by commit 16bc0f9 with all three models. It holds the demo's cat as a still, and the first
three shots of its launch-day video with their subtitles. The expected values are what that commit printed for it.
"""

import json
import tarfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from shotseek import Index, check_index, remove_files
from shotseek.indexer.storage.parts import read_parents
from tests.archives import build, files_in, still
from tests.indexer.building.test_kills import assert_tidy, killed_copies

SHOTS = [("cat", 0, 0), ("launch-day_1", 0, 2), ("launch-day_2", 2, 4), ("launch-day_3", 4, 6)]


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_2.tar.xz")) as archive:
        archive.extractall(tmp_path / "index", filter="data")
    assert format_on_disk(tmp_path / "index") == 2
    return tmp_path / "index"


def format_on_disk(index):
    return json.loads((index / "shotseek.json").read_text())["format"]


def assert_whole(folder, shots=SHOTS):
    index = Index(folder)
    assert [(shot.shot, shot.start, shot.end) for shot in index.shots()] == shots
    assert [(hit.shot, hit.time) for hit in index.find(text="coffee")] == [("launch-day_3", 4.2)]
    assert index.find(person="Eileen Collins")[0].shot == "launch-day_2"
    for shot, _, _ in shots:
        assert cv2.imdecode(np.frombuffer(index.thumbnail(shot), np.uint8), cv2.IMREAD_COLOR).size


def test_it_opens_without_being_written_to(old):
    before = files_in(old)
    assert_whole(old)
    extractors = Index(old).info().extractors
    assert {name: each.files for name, each in extractors.items()} == {
        "faces": 2,
        "sift": 2,
        "appearance": 2,
        "classical": 2,
        "subtitles": 1,
    }
    assert files_in(old) == before


def test_its_descriptors_still_match_new_examples(old, models, demo):
    for example, kind, shot in [
        ("astronaut", "person", "launch-day_2"),
        ("rocket", "object", "launch-day_1"),
        ("coffee", "object", "launch-day_3"),
        ("cat", "object", "cat"),
    ]:
        hit = Index(old).find(demo.folder / f"examples/{example}.jpg", type=kind)[0]
        assert (hit.shot, hit.confident) == (shot, True)


def test_it_takes_new_files_and_decodes_no_other(old, models, tmp_path, spy):
    parts = files_in(old / "parts")
    build(still(tmp_path / "media/new.png", 1), old, profile=None)
    assert spy.decoded() == {"new.png"}
    assert format_on_disk(old) == 3
    assert files_in(old / "parts").items() >= parts.items()
    assert_whole(old, [*SHOTS, ("new", 0, 0)])
    assert Index(old).find(tmp_path / "media/new.png", type="object")[0].shot == "new"


def remove_the_cat(index):
    remove_files([Index(index).shot("cat").path], index)


def test_its_first_writer_may_be_killed_at_any_step(old):
    formats = set()
    for index in killed_copies(old, remove_the_cat):
        formats.add(format_on_disk(index))
        shots = SHOTS if format_on_disk(index) == 2 else SHOTS[1:]
        assert_whole(index, shots)
        assert check_index(index).lost == []
        assert_whole(index, shots)
        assert_tidy(index)
    assert formats == {2, 3}


def test_dropping_an_extractor_takes_its_rows_out_of_the_shared_parts(old, models):
    def tables():
        return {table for part in old.glob("parts/*.h5") for table in read_parents(part)}

    before = tables()
    size = Index(old).info().bytes
    build((), old, profile=None, drop="sift")
    assert before - tables() == {"sift"}
    assert not list(old.glob("derived/*/sift.*"))
    assert Index(old).info().bytes < size
    assert_whole(old)
    assert check_index(old).lost == []
