"""Indexing again, after files have been added, changed, moved or taken away."""

import os
import shutil

import pytest

from shotseek import Index, ShotseekError, check_index
from shotseek.indexer.building import publisher
from tests.archives import build, files_in, film, ids, still, top
from tests.clips import cut_short

IDS = ["a_1", "a_2", "b_1", "b_2", "p", "q"]


def test_only_new_and_changed_files_are_decoded(archive, spy):
    film(archive.media / "c.mp4", 7)
    film(archive.media / "b.mp4", 3, 4, 10)
    (archive.media / "q.png").write_bytes((archive.media / "q.png").read_bytes() + b"retagged")
    os.utime(archive.media / "a.mp4")
    summary = build(archive.media, archive.index)
    assert (summary.indexed, summary.unchanged, spy.decoded()) == (3, 2, {"b.mp4", "c.mp4", "q.png"})
    assert [top(archive.index, seed).shot for seed in (1, 5, 7, 10, 6)] == ["a_1", "p", "c_1", "b_3", "q"]
    assert len(list(archive.index.glob("parts/*"))) == check_index(archive.index).parts


def test_renaming_swapping_and_moving_recompute_nothing(archive, tmp_path):
    parts, media = files_in(archive.index / "parts"), archive.media
    (media / "a.mp4").rename(media / "spare")
    (media / "b.mp4").rename(media / "a.mp4")
    (media / "spare").rename(media / "b.mp4")
    (media / "p.png").rename(media / "sunset.png")
    media = media.rename(tmp_path / "elsewhere")
    assert build(media, archive.index).unchanged == 4
    assert files_in(archive.index / "parts") == parts
    assert [(hit.shot, hit.path) for hit in (top(archive.index, 1), top(archive.index, 5))] == [
        ("a_1", media / "b.mp4"),
        ("p", media / "sunset.png"),
    ]
    assert [hit.shot for hit in Index(archive.index).find(text="sunset")] == ["p"]


def test_files_of_one_size_and_time_are_told_apart(tmp_path):
    first, second = (still(tmp_path / f"media/{seed}.bmp", seed) for seed in (1, 2))
    for file in first, second:
        os.utime(file, (1e9, 1e9))
    build(tmp_path / "media", tmp_path / "index")
    second.replace(first)
    build(tmp_path / "media", tmp_path / "index")
    assert top(tmp_path / "index", 1).path.name == "1 (offline).bmp"
    assert top(tmp_path / "index", 2).path == first


def test_an_index_moves_alone_or_with_its_media(archive, tmp_path):
    home = archive.media.parent.rename(tmp_path / "other mount")
    assert top(home / "index", 3).path == home / "media/b.mp4"
    assert build(home / "media", home / "index").indexed == 0
    index = (home / "index").rename(tmp_path / "index")
    assert top(index, 3).path == home / "media/b.mp4"
    assert build(home / "media", index).indexed == 0


def test_a_copy_of_an_index_with_its_media_is_of_the_copied_media(archive, tmp_path):
    home = shutil.copytree(archive.media.parent, tmp_path / "copy")
    assert top(home / "index", 3).path == home / "media/b.mp4"
    assert (build(home / "media", home / "index").unchanged, ids(home / "index")) == (4, IDS)


def test_an_index_that_lands_beside_namesakes_keeps_to_its_own_media(archive, tmp_path):
    film(tmp_path / "other/media/b.mp4", 8)
    index = shutil.copytree(archive.index, tmp_path / "other/index")
    assert top(index, 3).path == archive.media / "b.mp4"


def test_a_copy_gets_ids_of_its_own_and_a_link_does_not(archive, tmp_path):
    (archive.media / "0").mkdir()
    shutil.copy(archive.media / "a.mp4", archive.media / "0")
    build(archive.media, archive.index)
    shots = {shot.shot: shot.path for shot in Index(archive.index).shots()}
    assert len(shots) == 8
    assert shots["a_1"] == archive.media / "a.mp4"
    (tmp_path / "link.mp4").symlink_to(archive.media / "b.mp4")
    assert build(tmp_path / "link.mp4", archive.index).unchanged == 1


def test_an_unplugged_drive_removes_nothing(archive, tmp_path):
    archive.media.rename(tmp_path / "unplugged")
    with pytest.raises(ShotseekError, match="does not exist"):
        build(archive.media, archive.index)
    archive.media.mkdir()
    with pytest.raises(ShotseekError, match="no video or picture"):
        build(archive.media, archive.index)
    build(still(tmp_path / "z/new.png", 7), archive.index)
    assert len(check_index(archive.index).absent) == 4
    assert ids(archive.index) == [*IDS, "new"]
    assert top(archive.index, 2).shot == "a_2"
    assert Index(archive.index).thumbnail("a_2").startswith(b"\xff\xd8")


def test_a_file_that_changes_while_it_is_read_is_not_taken_for_done(tmp_path, spy):
    video = film(tmp_path / "a.mp4", 1, 2)
    spy.trap("a.mp4", f"trap.unlink(); open({str(video)!r}, 'ab').write(bytes(8))")
    assert "changed while" in build(video, tmp_path / "index").skipped[str(video)]
    assert build(video, tmp_path / "index").skipped == {}
    assert Index(tmp_path / "index").info().skipped == {}


def test_the_whole_file_replaces_a_partial_copy(tmp_path):
    video = film(tmp_path / "a.mkv", 1, 2, 3, 4)
    whole = video.read_bytes()
    assert "cut short" in build(cut_short(video), tmp_path / "index").damaged[str(video)]
    video.write_bytes(whole)
    build(video, tmp_path / "index")
    assert ids(tmp_path / "index") == ["a_1", "a_2", "a_3", "a_4"]
    assert Index(tmp_path / "index").info().damaged == {}


def test_finished_files_can_be_searched_while_the_rest_are_indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(publisher, "FIRST_PUBLISHING", 0)
    monkeypatch.setattr("shotseek.indexer.building.tasks.BATCH", 2)
    for seed in range(6):
        still(tmp_path / f"media/{seed}.png", seed)
    seen = []
    build(tmp_path / "media", tmp_path / "index", progress=lambda share: seen.append((share, ids(tmp_path / "index"))))
    assert seen[1] == (pytest.approx(2 / 3), ["0", "1"])
    assert top(tmp_path / "index", 5).shot == "5"


def test_a_search_outlasts_a_writer_that_sweeps_its_files_away(archive, monkeypatch):
    from shotseek import index as module

    def interrupted(*question, real=module.run_topic):
        monkeypatch.undo()
        (archive.media / "a.mp4").rename(archive.media / "harbour.mp4")
        build(archive.media, archive.index)
        return real(*question)

    monkeypatch.setattr(module, "run_topic", interrupted)
    assert {hit.shot for hit in Index(archive.index).find(text="harbour")} == {"a_1", "a_2"}
