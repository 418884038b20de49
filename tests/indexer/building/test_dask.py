"""Indexing on a real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.speech import joined_sentences, write_talk
from shotseek import Index, ShotseekError
from tests.archives import build, contents, film, has_ended, still, wait_for


@pytest.fixture
def cluster(tmp_path, spy):
    """The scheduler's address, and its process followed by those of two workers of two threads."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            common = [
                "--host",
                "127.0.0.1",
                "--scheduler-file",
                file,
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        # The first worker has a nanny, as is usual. The second has none, and so stays dead.
        processes = [dask("scheduler", "--port", "0")]
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        processes += [dask("worker", "--nthreads", "2", nanny) for nanny in ("--nanny", "--no-nanny")]
        address = json.loads(file.read_text())["address"]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes


def test_a_cluster_gives_the_local_result_through_its_losses(tmp_path, spy, cluster):
    address, (scheduler, _, mortal) = cluster
    media, examples = tmp_path / "media", [still(tmp_path / f"{seed}.png", seed) for seed in (1, 12)]
    for seed in range(6):
        film(media / f"{seed}.mp4", seed, 10 + seed)
        spy.trap(f"{seed}.mp4", f"if os.getppid() == {mortal.pid}: os.kill({mortal.pid}, 9); time.sleep(600)")
    still(media / "p.png", 20)
    spy.trap("p.png", "trap.unlink(); os._exit(1)")
    children = set()
    summary = build(
        media,
        tmp_path / "far",
        scheduler=address,
        progress=lambda _: children.update([] if has_ended(mortal) else mortal.children()),
    )
    assert has_ended(mortal)
    wait_for(lambda: all(map(has_ended, children)))
    assert (summary.indexed, summary.skipped) == (7, {})
    build(media, tmp_path / "near")
    assert contents(tmp_path / "far", *examples) == contents(tmp_path / "near", *examples)

    with pytest.raises(ShotseekError, match="CUDA"):
        build(examples, tmp_path / "far", scheduler=address, device="cuda")

    spy.trap("1.png", f"os.kill({scheduler.pid}, 9); time.sleep(600)")
    with pytest.raises(ShotseekError, match="scheduler has gone"):
        build(examples, tmp_path / "far", scheduler=address)
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_descriptions_and_speech_are_added_on_a_cluster(tmp_path, cluster, shared, description_model, speech_model):
    talk = write_talk(joined_sentences(shared / "speech", 2)[0], tmp_path / "talk.mp4")
    build(talk, tmp_path / "index")
    build((), tmp_path / "index", add="descriptions,speech", speech_model=speech_model, scheduler=cluster[0])
    assert len(Index(tmp_path / "index").find(describe="coloured squares", text="party")) == 1
