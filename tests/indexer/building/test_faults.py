"""Whatever stops a run or a worker, finished work is kept."""

import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

from shotseek import Index, ShotseekError, check_index, remove_files
from tests.archives import build, build_all_but_publish, files_in, film, has_ended, ids, start, still, top, wait_for

HANG = "time.sleep(600)"


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_an_interrupted_run_resumes(archive, spy, how):
    before = ids(archive.index)
    film(archive.media / "c.mp4", 7)
    film(archive.media / "d.mp4", 8)
    spy.trap("d.mp4", HANG)
    with start("index", archive.media, "--index", archive.index, "--jobs", 1) as run:
        try:
            wait_for(lambda: "d.mp4" in spy.decoded())
            workers = psutil.Process(run.pid).children(recursive=True)
            assert top(archive.index, 3).shot == "b_1"
            for write in (lambda: build(archive.media, archive.index), lambda: check_index(archive.index)):
                with pytest.raises(ShotseekError, match=f"being written by process {run.pid} on"):
                    write()
        finally:
            run.kill() if how == "kill" else os.killpg(run.pid, signal.SIGINT)
        said = run.stderr.read()
    assert "Traceback" not in said
    assert how == "kill" or (run.returncode == 130 and "resume" in said)
    assert workers
    wait_for(lambda: all(map(has_ended, workers)))
    assert ids(archive.index) == before
    spy.reset()
    assert build(archive.media, archive.index).indexed == 2
    assert spy.decoded() == {"d.mp4"}
    assert top(archive.index, 7).shot == "c_1"


@pytest.mark.parametrize("full_at", ["part", "search files"])
def test_a_full_disk(archive, spy, full_at):
    before, folders = ids(archive.index), set(archive.index.glob("derived/*"))
    film(archive.media / "c.mp4", 7)
    if full_at == "search files":
        build_all_but_publish(archive.media, archive.index)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    with start("index", archive.media, "--index", archive.index, preexec_fn=limit) as run:
        said = [line for line in run.stderr if "% done" not in line]
    assert run.returncode == 1
    assert len(said) == 1 and "File too large" in said[0]
    assert ids(archive.index) == before
    assert top(archive.index, 3).shot == "b_1"
    assert not list(archive.index.rglob("*.draft"))
    assert set(archive.index.glob("derived/*")) == folders
    spy.reset()
    assert build(archive.media, archive.index).indexed == 1
    assert spy.decoded() == ({"c.mp4"} if full_at == "part" else set())


def test_a_crash_costs_one_file(tmp_path, spy):
    media = tmp_path / "media"
    for seed, name in enumerate(["a.mp4", "b.mp4", "p.png", "q.png"]):
        (film if name.endswith("mp4") else still)(media / name, seed)
    spy.trap("a.mp4", "os.kill(os.getpid(), signal.SIGKILL)")
    spy.trap("b.mp4", "trap.unlink(); os._exit(1)")
    spy.trap("p.png", "os._exit(1)")
    skipped = build(media, tmp_path / "index", jobs=2).skipped
    assert {path: "crashed" in reason for path, reason in skipped.items()} == {
        str(media / "a.mp4"): True,
        str(media / "p.png"): True,
    }
    assert ids(tmp_path / "index") == ["b_1", "q"]


def test_a_worker_that_hangs_or_is_stopped_costs_one_file(tmp_path, spy, monkeypatch):
    monkeypatch.setenv("SHOTSEEK_PATIENCE", "8")
    videos = [film(tmp_path / f"media/{name}.mp4", seed) for seed, name in enumerate("abc", 3)]
    spy.trap("a.mp4", HANG)
    spy.trap("b.mp4", "os.kill(os.getpid(), signal.SIGSTOP)")
    others = set(psutil.Process().children())
    skipped = build(videos, tmp_path / "index", jobs=3).skipped
    assert {path: "hung" in reason for path, reason in skipped.items()} == {str(video): True for video in videos[:2]}
    assert ids(tmp_path / "index") == ["c_1"]
    assert set(psutil.Process().children()) <= others


@pytest.mark.parametrize("patience", ["soon", "0", "-1"])
def test_a_senseless_patience_is_refused(tmp_path, monkeypatch, patience):
    monkeypatch.setenv("SHOTSEEK_PATIENCE", patience)
    with pytest.raises(ShotseekError, match="SHOTSEEK_PATIENCE"):
        build(still(tmp_path / "p.png", 1), tmp_path / "index")


def test_a_script_needs_no_main_guard(tmp_path):
    still(tmp_path / "p.png", 1)
    script = "import shotseek\nprint(shotseek.build_index('p.png', profile='plain').indexed)"
    (tmp_path / "eval.py").write_text(script)
    done = subprocess.run([sys.executable, "eval.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_reading_writes_nothing(archive):
    paths = [archive.index, *archive.index.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:  # the superuser may write all the same, so the folders' times are watched too
        before = files_in(archive.index), [path.stat().st_mtime_ns for path in paths]
        index = Index(archive.index)
        assert top(archive.index, 4).shot == "b_2"
        assert [hit.shot for hit in index.find(text="q")] == ["q"]
        assert index.thumbnail("p") and index.info().shots == 6 and index.people.ranked() == []
        assert (files_in(archive.index), [path.stat().st_mtime_ns for path in paths]) == before
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.parametrize(("number", "reason"), [(99, "newer Shotseek"), (1, "before the first release")])
def test_another_format_is_refused_untouched(archive, number, reason):
    manifest = archive.index / "shotseek.json"
    manifest.write_text(f'{{"format": {number}, "all else": "has changed"}}')
    before = files_in(archive.index)
    for attempt in Index, check_index, lambda at: build(archive.media, at), lambda at: remove_files(archive.media, at):
        with pytest.raises(ShotseekError, match=reason):
            attempt(archive.index)
    assert files_in(archive.index) == before


@pytest.mark.parametrize("name", ["essay.draft", "parts/engine.h5", "people.json", "shotseek.json"])
def test_a_folder_of_other_files_is_left_alone(tmp_path, name):
    folder = tmp_path / "mine"
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text("precious")
    before = files_in(folder)
    for attempt in check_index, lambda at: build(still(tmp_path / "p.png", 1), at):
        with pytest.raises(ShotseekError):
            attempt(folder)
    assert files_in(folder) == before


def test_a_folder_with_nothing_to_index(tmp_path):
    media, index = tmp_path / "media", tmp_path / "index"
    media.mkdir()
    with pytest.raises(ShotseekError, match="no video or picture"):
        build(media, index)
    assert not index.exists()
    for name, content in {"empty.mp4": "", "words.mov": "words", "a.png": "words", "b.jpg": ""}.items():
        (media / name).write_text(content)
    skipped = build(media, index).skipped
    assert len(skipped) == 4 and all(path in reason for path, reason in skipped.items())
    assert Index(index).info().skipped == skipped
    assert (ids(index), Index(index).people.ranked(), check_index(index).lost) == ([], [], [])
    with pytest.raises(ShotseekError, match="no finished file"):
        top(index, 1)
    still(media / "a.png", 1)
    assert (len(build(media, index).skipped), ids(index)) == (3, ["a"])
