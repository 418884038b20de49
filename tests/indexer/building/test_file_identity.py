"""Files that take the place of indexed ones: other footage, and the same footage edited."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from shotseek import Index, ShotseekError, check_index, remove_files
from shotseek.common import fingerprints
from shotseek.indexer.building import file_identity
from shotseek.indexer.building.ids import Ids
from shotseek.indexer.building.same_footage import MIN_AGREEMENT, agreement
from tests.archives import build, files_in, film, ids, top
from tests.clips import pan, scene, write_video

SRT = "1\n00:00:00,100 --> 00:00:00,900\n{}\n"


def test_cards_take_turns_at_one_path(tmp_path, cli):
    card, index = tmp_path / "card", tmp_path / "index"
    clip = film(card / "MVI_0001.mp4", 1, 2)
    clip.with_suffix(".srt").write_text(SRT.format("wedding"))
    build(card, index)
    card.rename(tmp_path / "first")
    film(clip, 3, 4)
    with pytest.raises(ShotseekError, match="not the file that was indexed"):
        Index(index).media_of("MVI_0001")
    build(film(tmp_path / "elsewhere.mp4", 5), index)

    assert f"remove --offline {clip}" in cli("index", card, "--index", index).stderr
    old, new = top(index, 1), top(index, 3)
    assert (old.shot, old.path.exists(), new.path) == ("MVI_0001_1", False, clip)
    assert new.shot.startswith("MVI_0001-")
    assert [hit.shot for hit in Index(index).find(text="wedding")] == ["MVI_0001_1"]
    assert Index(index).info().displaced == {str(old.path): str(clip)}
    with pytest.raises(ShotseekError, match="not the file that was indexed"):
        Index(index).media_of("MVI_0001")

    card.rename(tmp_path / "second")
    (tmp_path / "first").rename(card)
    assert build(card, index).indexed == 0
    assert (top(index, 1).path, top(index, 3).shot, top(index, 3).path.exists()) == (clip, new.shot, False)
    assert len(remove_files(clip, index, offline=True)) == 1
    assert ids(index) == ["MVI_0001_1", "MVI_0001_2", "elsewhere_1"]


def test_removing_a_path_says_what_earlier_footage_stays(archive, caplog):
    video = film(archive.media / "a.mp4", 8)
    (displaced,) = build(archive.media, archive.index).displaced
    assert remove_files(video, archive.index) == [video]
    assert f"name {displaced}" in caplog.text
    remove_files(displaced, archive.index)
    assert ids(archive.index) == ["b_1", "b_2", "p", "q"]


def test_another_recording_from_the_same_tripod_is_other_footage(tmp_path):
    def interview(guest, frames):
        picture = scene(1)
        picture[40:, 50:110] = scene(guest)[40:, 50:110]
        return write_video(tmp_path / "take.mp4", [picture] * frames)

    build(interview(2, 40), tmp_path / "index")
    assert len(build(interview(3, 55), tmp_path / "index").displaced) == 1


@pytest.mark.parametrize("moved_over", [False, True])
def test_a_redacted_video_replaces_its_original(archive, moved_over):
    thumbnail = Index(archive.index).thumbnail("a_1")
    frames = [frame for seed in (1, 2) for frame in pan(seed, 25)]
    for frame in frames:
        frame[20:90, 40:120] = 0
    if moved_over:
        build(write_video(archive.media / "z.mp4", frames), archive.index)
        (archive.media / "z.mp4").replace(archive.media / "a.mp4")
    else:
        write_video(archive.media / "a.mp4", frames)
    assert build(archive.media, archive.index).displaced == []
    assert ids(archive.index)[:3] == (["z_1", "z_2", "b_1"] if moved_over else ["a_1", "a_2", "b_1"])
    assert not any(thumbnail in content for _, content in files_in(archive.index).values())


def large_file(path):
    """Uncompressed, and so large that its fingerprint misses most of it."""
    if path.suffix == ".bmp":
        cv2.imwrite(path, scene(1, (2400, 1800)))
        return path
    return write_video(path, [scene(1, (640, 480))] * 20, codec="rawvideo")


@pytest.mark.parametrize("name", ["a.bmp", "a.y4m"])
@pytest.mark.parametrize("renamed", [False, True])
def test_an_edit_that_misses_every_sample_is_seen(tmp_path, name, renamed):
    file, index = large_file(tmp_path / name), tmp_path / "index"
    build(file, index)
    os.utime(file)
    assert build(file, index).unchanged == 1
    before, print_before = Index(index).thumbnail(ids(index)[0]), fingerprints.fingerprint(file)
    with file.open("rb+") as stream:
        stream.seek(fingerprints.SAMPLE_BYTES + 1000)
        stream.write(bytes(60_000))
    assert fingerprints.fingerprint(file) == print_before
    file = file.rename(file.with_stem("b")) if renamed else file
    assert build(file, index).indexed == 1
    (shot,) = {each.split("_")[0] for each in ids(index)}
    assert shot == "a" and Index(index).thumbnail(ids(index)[0]) != before
    assert len(list(index.glob("parts/*"))) == check_index(index).parts
    assert build(file, index).unchanged == 1


def test_a_moved_folder_is_not_read_whole(tmp_path, monkeypatch):
    (tmp_path / "media").mkdir()
    build(large_file(tmp_path / "media/a.y4m"), tmp_path / "index")
    monkeypatch.setattr(file_identity, "checksum", None)
    assert build((tmp_path / "media").rename(tmp_path / "moved"), tmp_path / "index").unchanged == 1


@pytest.mark.parametrize("seed", range(20))
def test_edits_leave_a_picture_itself_and_no_other_is_it(seed):
    random, picture = np.random.default_rng(seed), scene(seed, (320, 240))
    edited = cv2.convertScaleAbs(picture, alpha=random.uniform(0.7, 1.1), beta=random.uniform(0, 15))
    x, y = random.integers(0, 120, 2)
    region = edited[y : y + 120, x : x + 160]
    region[:] = 0 if seed % 2 else cv2.GaussianBlur(region, (0, 0), 12)
    assert agreement(picture, edited) >= MIN_AGREEMENT
    for other in scene(seed + 100, (320, 240)), np.zeros_like(picture):
        assert agreement(picture, other) < MIN_AGREEMENT / 2


def test_identical_files_cost_no_more_each_than_others(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    for number in range(300):
        (tmp_path / f"old/{number}").mkdir()
        (tmp_path / f"old/{number}/a.png").write_text("the same")
    steps = []
    for owner, name in (Ids, "_is_free"), (Path, "stat"):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real, **named: steps.append(1) or real(*given, **named))

    def inventory_of(folder, known):
        return file_identity.take_inventory(known, sorted(folder.glob("*/a.png")), lambda pairs: [])

    registry = Ids([], {})
    known = [replace(file, stem=registry.new_stem(file)) for file in inventory_of(tmp_path / "old", []).new]
    assert len(inventory_of(shutil.copytree(tmp_path / "old", tmp_path / "copy"), known).new) == 300
    assert len(inventory_of((tmp_path / "old").rename(tmp_path / "moved"), known).unchanged) == 300
    assert len(steps) < 300 * 40
