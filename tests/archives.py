"""Small collections to index, and ways to compare indexes and to interfere with their workers."""

import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import psutil
import pytest

import shotseek
from tests.clips import pan, scene, write_video

FRAMES = 25
"""In each shot, which so lasts a second."""


def film(path, *seeds, **settings):
    """A video with one shot for each seed."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, [frame for seed in seeds for frame in pan(seed, FRAMES)], **settings)


def still(path, seed):
    """A picture of what the shot with this seed shows."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(cv2.imencode(Path(path).suffix.lower() or ".png", scene([seed, 0]))[1].tobytes())
    return path


def build(paths, index, **settings):
    return shotseek.build_index(paths, index, **{"profile": "plain", "jobs": 1} | settings)


def build_all_but_publish(paths, index):
    """Press Ctrl-C when the last part has been written."""

    def stop(share):
        if share == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(paths, index, progress=stop)


def ids(index):
    return [shot.shot for shot in shotseek.Index(index).shots()]


def top(index, seed):
    """The first hit for the shot with this seed."""
    return shotseek.Index(index).find(still(Path(index).parent / f"example-{seed}.png", seed), type="object")[0]


def contents(index, *examples):
    """All that two indexes of the same files should agree on."""
    opened = shotseek.Index(index)
    hits = [[(hit.shot, round(hit.score, 5), hit.box) for hit in opened.find(each, top=5)] for each in examples]
    return opened.shots(), opened.people.tracks(), hits


def files_in(folder):
    """Each file's time and content, to show that nothing has been written."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def start(*arguments, **options):
    """The real command, running in a process group of its own as under a shell."""
    command = [Path(sys.executable).with_name("shotseek"), *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0, **options)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


HOOK = """
import os, signal, sys, time, traceback
from pathlib import Path

def has_decoded():
    return any(frame.f_code.co_name == "_check_unchanged" for frame, _ in traceback.walk_stack(sys._getframe()))

def hook(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".mp4", ".png")) and has_decoded():
        name, here = Path(arguments[0]).name, Path(__file__).parent
        with open(here / "log", "a") as log:
            print(name, file=log)
        if (trap := here / f"{name}.trap").exists():
            exec(trap.read_text())

if "import serve" in " ".join(sys.orig_argv):
    sys.addaudithook(hook)
"""


class Spy:
    """Sits in every worker process that starts from now on, and acts when one has decoded a file."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(HOOK)
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)

    def decoded(self):
        log = self.folder / "log"
        return set(log.read_text().split()) if log.exists() else set()

    def trap(self, name, code):
        (self.folder / f"{name}.trap").write_text(code)

    def reset(self):
        for file in (*self.folder.glob("*.trap"), *self.folder.glob("log")):
            file.unlink()
