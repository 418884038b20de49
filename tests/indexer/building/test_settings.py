"""An index never mixes descriptors, whatever becomes of its settings and models."""

import json
import shutil
import socket

import onnxruntime
import pytest

from shotseek import Index, ShotseekError, check_index, list_models
from shotseek.indexer.storage.parts import read_tables
from tests.archives import build, files_in, film, ids, still, top
from tests.clips import pan, write_video


def widths(index):
    return {int(width) for part in index.glob("parts/*") for width, _ in read_tables(part, "keyframes")[0]["size"]}


@pytest.fixture
def offline(tmp_path):
    """The environment of a machine that has no model and no network."""
    return {"SHOTSEEK_MODELS": "", "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}


def test_new_settings_describe_every_file_again(tmp_path):
    index = tmp_path / "index"
    videos = [write_video(tmp_path / f"{seed}.mp4", pan(seed, 10, (320, 240))) for seed in range(2)]
    build(videos, index, resolution=160)
    write_video(videos[1], pan(1, 10, (320, 240)), options={"crf": "28"})
    meanwhile = []
    summary = build(videos[0], index, resolution=200, progress=lambda _: meanwhile.append(Index(index).info()))
    assert {(info.settings["resolution"], info.shots) for info in meanwhile} == {(160, 2)}
    assert (summary.indexed, widths(index), ids(index)) == (2, {200}, ["0_1", "1_1"])
    assert build(videos, index, profile=None).unchanged == 2


def test_new_settings_need_every_file(archive, tmp_path):
    before, settings = ids(archive.index), Index(archive.index).info().settings

    def unplug(share):
        if share and (archive.media / "b.mp4").exists():
            (archive.media / "b.mp4").rename(tmp_path / "b.mp4")

    with pytest.raises(ShotseekError, match=r"b\.mp4 has gone"):
        build(archive.media, archive.index, resolution=320, progress=unplug)
    with pytest.raises(ShotseekError, match=r"b\.mp4 is not there"):
        build(archive.media, archive.index, resolution=320)
    assert (ids(archive.index), Index(archive.index).info().settings) == (before, settings)
    assert top(archive.index, 3).shot == "b_1"


@pytest.mark.parametrize("failure", ["ruined", "crash"])
def test_new_settings_never_go_live_at_the_cost_of_a_file(archive, spy, cli, failure):
    video, before = archive.media / "a.mp4", ids(archive.index)
    whole = video.read_bytes()
    video.write_text("ruined") if failure == "ruined" else spy.trap("a.mp4", "os._exit(1)")
    still(archive.media / "r.png", 7)
    summary = build(archive.media, archive.index, resolution=320)
    assert summary.out_of_date == list(summary.skipped) == [str(video)]
    assert (ids(archive.index), Index(archive.index).info().settings["resolution"]) == ([*before, "r"], 640)
    assert top(archive.index, 2).shot == "a_2"
    assert "out of date" in cli("info", "--index", archive.index).stdout

    video.write_bytes(whole)
    spy.reset()
    assert build(archive.media, archive.index, resolution=320).skipped == {}
    assert "b.mp4" not in spy.decoded() or failure == "ruined"  # what the first try had finished
    assert (ids(archive.index), Index(archive.index).info().settings["resolution"]) == ([*before, "r"], 320)
    assert len(list(archive.index.glob("parts/*"))) == check_index(archive.index).parts


def test_media_that_is_all_unreadable_leaves_the_index_as_it_was(archive, cli):
    parts, before = files_in(archive.index / "parts"), ids(archive.index)
    for file in archive.media.iterdir():
        file.write_bytes(bytes(file.stat().st_size))
    said = cli("index", archive.media, "--index", archive.index, "--resolution", 320, status=1).stderr
    assert said.count("Out of date") == 4 and "keeps its settings" in said
    assert (files_in(archive.index / "parts"), ids(archive.index)) == (parts, before)


def test_another_profile_keeps_what_the_user_chose(tmp_path):
    picture, index = still(tmp_path / "p.png", 1), tmp_path / "index"
    build(picture, index, profile="classic", resolution=320, detector="haar-skin")
    build(picture, index, profile="plain")
    settings = Index(index).info().settings
    assert [settings[name] for name in ("resolution", "detector", "selector")] == [320, "haar-skin", "quality"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"profile": "x"},
        {"resolution": 5},
        {"detector": "x"},
        {"selector": "x"},
        {"faces_per_track": 0},
        {"jobs": 0},
        {"face_model": "x.onnx"},
        {"device": "x"},
    ],
)
def test_a_wrong_setting_is_refused_before_anything_is_written(tmp_path, wrong):
    with pytest.raises(ShotseekError):
        build(still(tmp_path / "p.png", 1), tmp_path / "index", **wrong)
    assert not (tmp_path / "index").exists()


def test_cuda_is_asked_for_and_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ShotseekError, match="onnxruntime-gpu"):
        build(still(tmp_path / "p.png", 1), tmp_path / "index", device="cuda")


def test_no_models_and_no_hub(tmp_path, cli, offline):
    index = tmp_path / "index"
    with socket.create_server(("127.0.0.1", 0)) as silent:  # a hub that takes the call and never answers
        hub = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "no_proxy": "*"}
        said = cli("index", film(tmp_path / "a.mp4", 1, 2), "--index", index, env=offline | hub).stderr
    (notice,) = (line for line in said.splitlines() if "No model" in line)
    assert notice in cli("info", "--index", index, env=offline).stdout
    assert Index(index).info().models == {}
    assert top(index, 2).shot == "a_2"


def test_models_come_and_go(tmp_path, cli, offline, models):
    index, picture, folder = tmp_path / "index", still(tmp_path / "p.png", 1), tmp_path / "models"
    cli("index", picture, "--index", index, env=offline)
    folder.mkdir()
    for status in list_models(models):
        shutil.copy(status.path, folder / status.model.file)
    assert build(picture, index, profile=None, models=folder).indexed == 1
    info = Index(index).info()
    assert (set(info.models), info.notice) == ({"yunet", "sface", "dinov2"}, "")

    parts, other = files_in(index / "parts"), still(tmp_path / "q.png", 2)
    for command in "index", "find":
        assert "huggingface.co/" in cli(command, other, "--index", index, env=offline, status=1).stderr
    assert files_in(index / "parts") == parts
    assert json.loads(cli("info", "--json", "--index", index, env=offline).stdout)["models"] == info.models


def test_a_model_file_that_is_another_is_refused(tmp_path):
    (tmp_path / list_models()[0].model.file).write_text("a download that went wrong")
    with pytest.raises(ShotseekError, match="damaged or is another model"):
        list_models(tmp_path)
