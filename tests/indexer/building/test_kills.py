"""A writer that dies before any one of its changes to the disk loses nothing, and leaves nothing behind."""

import itertools
import multiprocessing
import os
import shutil
import sys

import pytest

from shotseek import Index, check_index, remove_files
from shotseek.indexer.storage.manifest_file import read_manifest
from tests.archives import build, files_in, ids
from tests.indexer.building.test_cast import cast_of, scenes

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "shotseek.building",
        "shotseek.index",
        "shotseek.indexer.text.whoosh_index",
        "shotseek.indexer.clustering.c1c",
        __name__,
    ]
)
KILLED = 9


def die_at(step, action, index):
    """Each file in a derived folder is not a step of its own: no manifest names the folder until it is whole."""
    steps = itertools.count()

    def hook(event, arguments):
        changes = event in ("os.rename", "os.remove", "os.mkdir", "shutil.rmtree")
        path = str(arguments[0]) if changes else ""
        is_step = path.startswith(str(index)) and len(path.partition("derived/")[2].split("/")) == 1
        if is_step and next(steps) == step:
            os._exit(KILLED)

    sys.addaudithook(hook)
    action(index)


def killed_copies(original, action):
    """Yield a copy of the index after a death at each step in turn."""
    for step in itertools.count():
        index = shutil.copytree(original, original.with_name(f"killed-{step}"))
        process = PROCESSES.Process(target=die_at, args=(step, action, index))
        process.start()
        process.join()
        if not process.exitcode:
            assert step > 1
            return
        assert process.exitcode == KILLED
        yield index


def assert_tidy(index):
    manifest = read_manifest(index)
    assert {part.stem for part in index.glob("parts/*")} == manifest.listed_parts
    assert {folder.name for folder in index.glob("derived/*")} == manifest.derived.folders
    assert [path.name for path in index.glob(".*") if path.suffix != ".lock"] == []


def remove_secrets(index):
    remove_files([index.parent / "moved/a.mp4", index.parent / "moved/q.png"], index)


def test_remove_of_media_that_had_been_moved(archive):
    (archive.media / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nclandestine\n")
    build(archive.media, archive.index)
    build(archive.media.rename(archive.media.with_name("moved")), archive.index)
    before, traces = ids(archive.index), [b"clandestine", *map(Index(archive.index).thumbnail, ["a_1", "q"])]
    outcomes = set()
    for index in killed_copies(archive.index, remove_secrets):
        assert ids(index) in (before, ["b_1", "b_2", "p"])
        checkup = check_index(index)
        assert (checkup.lost, checkup.unfinished) == ([], [])
        assert_tidy(index)
        everything = b"".join(content for _, content in files_in(index).values())
        assert [trace in everything for trace in traces] == [ids(index) == before] * 3
        outcomes.add(len(ids(index)))
    assert outcomes == {3, 6}


def test_check(archive):
    shutil.rmtree(next(archive.index.glob("derived/shard-*")))
    spoiled = archive.index / f"parts/{read_manifest(archive.index).sources[0].parts[0]}.h5"
    spoiled.write_bytes(spoiled.read_bytes()[:-1])
    for index in killed_copies(archive.index, check_index):
        assert check_index(index).lost == [str(archive.media / "a.mp4")]
        assert ids(index) == ["b_1", "b_2", "p", "q"]
        assert not (index / "parts" / spoiled.name).exists()
        assert {folder.name for folder in index.glob("derived/*")} == read_manifest(index).derived.folders
        assert not list(index.rglob("*.draft"))


def rename(index):
    Index(index).people.name("Ruby", "Rose")


@pytest.mark.parametrize("next_writer", [check_index, lambda index: Index(index).people.merge("a_1.1", "a_1.1")])
def test_people_edits(tmp_path, next_writer):
    build(scenes(tmp_path / "a.mp4", "r", 0), tmp_path / "index")
    Index(tmp_path / "index").people.name("a_1.1", "Ruby")
    for index in killed_copies(tmp_path / "index", rename):
        assert cast_of(index) in ({"a_1": "Ruby"}, {"a_1": "Rose"})
        next_writer(index)
        assert_tidy(index)
