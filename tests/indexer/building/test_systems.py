"""Large indexes, small machines, and what other systems and drives do."""

import errno
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from shotseek import Index, ShotseekError, check_index, remove_files
from shotseek.common import files
from shotseek.indexer.derived import shards
from shotseek.indexer.scheduling import machine, scheduler
from shotseek.indexer.storage import folders, inverted_files, mapping
from shotseek.indexer.storage.manifest_file import read_manifest, write_manifest
from tests.archives import build, build_all_but_publish, film, ids, still, top

OPEN_TWICE = """
import resource, sys, shotseek
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
indexes = [shotseek.Index(sys.argv[1]) for _ in range(2)]
for index in indexes:
    print(index.info().shots, index.find(sys.argv[2], type="object")[0].shot, len(index.find(text="42")))
"""


def test_a_hundred_shards_open_twice_with_few_descriptors(tmp_path, monkeypatch):
    monkeypatch.setattr("shotseek.indexer.building.tasks.BATCH", 1)
    monkeypatch.setattr(shards, "LARGEST_SHARD", 1)
    pictures = [still(tmp_path / f"media/{seed}.png", seed) for seed in range(100)]
    build(pictures, tmp_path / "index")
    assert len(read_manifest(tmp_path / "index").derived.shards) == 100
    done = subprocess.run([sys.executable, "-c", OPEN_TWICE, tmp_path / "index", pictures[42]], capture_output=True)
    assert done.stdout.decode().splitlines() == ["100 42 1"] * 2, done.stderr


@pytest.mark.parametrize("number", [errno.EMFILE, errno.ENOMEM, errno.EACCES])
def test_a_lack_of_resources_is_not_called_damage(archive, monkeypatch, number):
    def fail(path):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(folders, "map_array", fail)
    monkeypatch.setattr(folders, "_checksum", fail)
    for attempt in Index, check_index:
        with pytest.raises(OSError, match=os.strerror(number)):
            attempt(archive.index)


@pytest.mark.parametrize("seed", range(12))
def test_arrays_are_saved_and_mapped_as_numpy_would(tmp_path, seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 99, random.integers(0, 5, seed % 3 + 1)).astype(["f4", "S3", "?", "i8"][seed % 4]).T
    mapping.save_array(tmp_path / "ours.npy", values)
    np.save(tmp_path / "theirs.npy", values)
    mapped = mapping.map_array(tmp_path / "theirs.npy")
    (tmp_path / "theirs.npy").unlink()
    for found in mapped, np.load(tmp_path / "ours.npy"):
        assert (found.shape, found.dtype, found.tolist()) == (values.shape, values.dtype, values.tolist())
    del mapped, found
    assert not any(str(tmp_path) in each.path for each in psutil.Process().memory_maps())


def test_a_full_disk_is_named_as_such(tmp_path):
    script = "import sys, numpy, pathlib; from shotseek.indexer.storage.folders import save_table\n"
    script += "save_table(pathlib.Path(sys.argv[1]), 'a', {'b': numpy.zeros(99_999)})"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (44_000, 44_000))

    done = subprocess.run([sys.executable, "-c", script, tmp_path], preexec_fn=limit, capture_output=True, text=True)
    assert done.stderr.endswith("File too large\n")


def test_another_layout_of_faiss_files_is_noticed(archive, monkeypatch):
    real = inverted_files.faiss.write_index_binary

    def with_a_footer(index, writer):
        real(index, writer)
        real(inverted_files.faiss.IndexBinaryFlat(8), writer)

    monkeypatch.setattr(inverted_files.faiss, "write_index_binary", with_a_footer)
    with pytest.raises(ShotseekError, match=r"FAISS .* lays out"):
        build(still(archive.media / "r.png", 7), archive.index)
    assert top(archive.index, 5).shot == "p"


@pytest.mark.parametrize(
    ("free", "limits", "resolution", "jobs"),
    [
        (64e9, {}, 640, 16),
        (3e9, {}, 640, 4),
        (3e9, {}, 2048, 1),
        (0.1e9, {}, 640, 1),
        (64e9, {"memory.max": "2000000000", "cpu.max": "max 100000"}, 640, 2),
        (64e9, {"memory.max": "max", "cpu.max": "250000 100000"}, 640, 3),
    ],
)
def test_the_default_of_jobs_heeds_memory_and_quotas(tmp_path, monkeypatch, free, limits, resolution, jobs):
    for name, content in limits.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=int(free)))
    assert machine.default_jobs(resolution) == jobs


def test_the_companions_that_macos_writes_beside_every_file(archive, monkeypatch):
    def add_companions(folder):
        for path in [path for path in folder.rglob("*") if not path.name.startswith("._")]:
            path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7" + bytes(80))

    def save_array(path, values):
        mapping.save_array(path, values)
        add_companions(path.parent)

    monkeypatch.setattr(folders, "save_array", save_array)
    add_companions(archive.media.parent)
    assert build([archive.media, film(archive.media / "c.mp4", 7)], archive.index).skipped == {}
    assert top(archive.index, 7).shot == "c_1"
    for companion in archive.index.rglob("._*"):
        companion.unlink()
    assert not check_index(archive.index).rebuilt
    (archive.media.parent / "new").mkdir()
    (archive.media.parent / "new/._.writer.lock").touch()
    assert build(archive.media / "p.png", archive.media.parent / "new").indexed == 1


def test_any_name_can_be_printed_into_a_file_under_a_legacy_encoding(tmp_path, cli):
    build(still(tmp_path / "東京.png", 1), tmp_path / "index")
    for command in ["shots"], ["find", "--text", "東京"], ["find", "--text", "東京", "--csv"]:
        assert "東京.png" in cli(*command, "--index", tmp_path / "index", env={"PYTHONIOENCODING": "cp1252"}).stdout


def test_no_thread_of_a_worker_reads_stdin(tmp_path, spy):
    spy.trap("p.png", "(here / 'stdin').write_text(str(os.path.samestat(os.fstat(0), os.stat(os.devnull))))")
    build(still(tmp_path / "p.png", 1), tmp_path / "index")
    assert (spy.folder / "stdin").read_text() == "True"


def test_a_file_that_a_reader_holds_is_replaced_when_it_lets_go(tmp_path, monkeypatch):
    refusals, real = [PermissionError()] * 3, Path.replace

    def as_on_windows(draft, path):
        if refusals:
            raise refusals.pop()
        return real(draft, path)

    monkeypatch.setattr(files, "OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with files.replacing(tmp_path / "a") as draft:
        draft.write_text("new")
    assert (tmp_path / "a").read_text() == "new"


def test_replacing_syncs_the_folder_and_keeps_a_file_private(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    (tmp_path / "a").touch(0o600)
    with files.replacing(tmp_path / "a") as draft:
        draft.write_text("new")
    assert synced == [(tmp_path / "a").stat().st_ino, tmp_path.stat().st_ino]
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_part_that_a_share_shows_only_after_its_folder_is_opened(tmp_path, spy, monkeypatch):
    hide = "import pathlib; pathlib.Path.replace = lambda draft, path: os.rename(draft, f'{path}.unseen')"
    spy.trap("p.png", hide)

    def scandir(folder):
        for part in Path(folder).glob("*.unseen"):
            part.rename(part.with_suffix(""))
        return os.scandir(folder)

    monkeypatch.setattr(scheduler, "os", SimpleNamespace(scandir=scandir))
    assert build(still(tmp_path / "p.png", 1), tmp_path / "index").skipped == {}
    assert ids(tmp_path / "index") == ["p"]


def test_a_bug_in_a_descriptor_is_ours_and_its_traceback_is_kept(tmp_path, spy):
    picture, index = still(tmp_path / "p.png", 1), tmp_path / "index"
    spy.trap("p.png", "sys.modules['shotseek.indexer.extractors.sift.descriptors'].sift = lambda *_: 1 / 0")
    (reason,) = build(picture, index).skipped.values()
    assert "bug in Shotseek (ZeroDivisionError" in reason and str(index / "errors.log") in reason
    assert "in describe_keyframe" in (index / "errors.log").read_text()
    remove_files(picture, index)
    assert not (index / "errors.log").exists()


def test_a_bug_in_a_command_is_one_line_too(archive, cli, tmp_path):
    manifest = read_manifest(archive.index)
    write_manifest(
        archive.index, replace(manifest, sources=[replace(each, duration=None) for each in manifest.sources])
    )
    said = cli("info", "--index", archive.index, status=1, env={"XDG_STATE_HOME": str(tmp_path)}).stderr
    assert "bug in Shotseek (TypeError" in said
    assert "Traceback" in Path(said.split()[-1]).read_text()


@pytest.mark.parametrize("spelling", ["media/link/r.png", "media/link", "far/r.png", "far", "alias/link/r.png"])
def test_a_path_through_a_linked_folder(archive, spelling):
    home = archive.media.parent
    still(home / "far/r.png", 7)
    (archive.media / "link").symlink_to(home / "far")
    (home / "alias").symlink_to(archive.media)
    build(archive.media, archive.index)
    assert [hit.shot for hit in Index(archive.index).find(home / "far/r.png", within=home / spelling)] == ["r"]
    if spelling.startswith("media"):
        shutil.rmtree(home / "far")
    assert remove_files(home / spelling, archive.index) == [archive.media / "link/r.png"]


def test_check_says_whose_unfinished_work_the_index_holds(archive):
    build_all_but_publish(video := film(archive.media / "c.mp4", 7), archive.index)
    assert check_index(archive.index).unfinished == [str(video)]
