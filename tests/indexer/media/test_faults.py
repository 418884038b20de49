"""Damaged, unreadable and oddly named files."""

import os
import socket

import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.media.clips import write_clip
from shotseek.indexer.media.video import decode, frame_at, probe
from tests.clips import beep, cut_short, number_of, numbered, punch_hole, write_song, write_video

RECIPES = {
    "a.mp4": {"container_options": {"movflags": "faststart"}},
    "a.mkv": {},
    "a.avi": {"codec": "mpeg4"},
    "a.mxf": {"codec": "mpeg2video"},
    "a.ts": {},
    "a.h264": {},
}


@pytest.mark.parametrize("name", RECIPES)
def test_damage_is_survived_and_reported(tmp_path, name):
    path = punch_hole(write_video(tmp_path / name, numbered(200), **RECIPES[name]), share=0.03)
    damage = []
    frames = list(decode(probe(path), damage=damage))
    assert len(frames) >= 150
    assert number_of(frames[-1].picture()) == 199
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    assert len(damage) == 1
    assert damage[0].startswith("damaged at")


def test_frames_that_the_container_loses_are_reported_but_a_pause_is_not(tmp_path):
    times = [*np.arange(100) / 25, *(9 + np.arange(100) / 25)]
    path, damage = write_video(tmp_path / "a.mkv", numbered(200), times=times), []
    assert len(list(decode(probe(path), damage=damage))) == 200
    assert damage == []
    cluster = bytes.fromhex("1f43b675")  # starts each second of the file
    data = path.read_bytes().split(cluster)
    path.write_bytes(cluster.join(data[:2]) + bytes(4 + len(data[2])) + cluster + cluster.join(data[3:]))
    assert len(list(decode(probe(path), damage=damage))) == 175
    assert damage == ["damaged at 1.0 s"]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.mxf"])
def test_a_file_cut_short_gives_what_it_has_and_says_so_once(tmp_path, name):
    video = probe(cut_short(write_video(tmp_path / name, numbered(100), **RECIPES[name])))
    damage = []
    frames = [*decode(video, 0, 0.5, damage), *decode(video, 0.5, video.duration, damage)]
    assert 25 <= len(frames) <= 60
    assert [number_of(frame.picture()) for frame in frames[:25]] == list(range(25))
    assert damage == [f"cut short at {video.duration:.1f} s"]


@pytest.mark.parametrize("name", RECIPES)
def test_random_damage_never_escapes_as_another_error(tmp_path, name):
    sound = {} if name in ("a.h264", "a.mxf") else {"sound": beep(1.2, 0)}
    whole = np.fromfile(write_video(tmp_path / name, numbered(30, (64, 48)), **RECIPES[name], **sound), np.uint8)
    random, readable = np.random.default_rng(0), 0
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 12))):
        data = whole[: random.integers(len(whole) // 2, 2 * len(whole))].copy()
        data[random.integers(random.choice([1000, len(data)]), size=8)] = random.integers(256, size=8)
        data.tofile(tmp_path / name)
        try:
            video = probe(tmp_path / name)
            assert (np.diff(video.frame_times) > 0).all()
            assert all(frame.glimpse.size and frame.picture(32).size for frame in decode(video))
            write_clip(video.path, 0.3, 0.5, tmp_path / "clip.mp4")
            readable += 1
        except ShotseekError as error:
            assert "\n" not in str(error)
    assert readable


def test_unreadable_files_are_refused_with_the_reason(tmp_path):
    (tmp_path / "empty.mp4").touch()
    os.mkfifo(tmp_path / "pipe.mp4")
    reasons = {
        cut_short(write_video(tmp_path / "nomoov.mp4", numbered(50))): "unfinished",
        write_song(tmp_path / "song.mp4"): "sound but no video",
        tmp_path / "empty.mp4": "cannot be opened",
        tmp_path / "absent.mp4": "no such file",
        tmp_path / "pipe.mp4": "no such file",
    }
    for path, reason in reasons.items():
        with pytest.raises(ShotseekError, match=reason):
            probe(path)


@pytest.mark.parametrize(
    "name", ["a b.mp4", "take:2.mp4", "100%d.mp4", "été 東京.MP4", os.fsdecode(b"caf\xe9.mp4")], ids=ascii
)
def test_any_name_opens(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = write_video(tmp_path / "plain.mp4", numbered(3)).rename(name)
    write_clip(path, 0.04, 1, clip := path.with_name(name + "s") / name)
    assert number_of(frame_at(path, 0.04)) == number_of(frame_at(clip, 0)) == 1


def test_tags(tmp_path):
    tags = {"title": "Été", "timecode": "10:00:00:05"}
    video = probe(write_video(tmp_path / "tagged.mov", numbered(3), tags=tags))
    assert (video.title, video.timecode) == ("Été", "10:00:00:05")
    assert probe(write_video(tmp_path / "a.mxf", numbered(3), codec="mpeg2video", tags=tags)).timecode == "10:00:00:05"
    assert probe(write_video(tmp_path / "a.mkv", numbered(3), tags={"timecode": "noon"})).timecode is None


def test_a_latin_1_title_does_no_harm(tmp_path):
    path = write_video(tmp_path / "tag.avi", numbered(3), codec="mpeg4", tags={"title": "cafX noir"})
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert probe(path).title.encode() == b"caf noir"


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize(
    "template",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"],
    ids=["hls", "concat"],
)
def test_a_playlist_opens_neither_an_address_nor_another_file(tmp_path, name, template):
    write_video(tmp_path / "other.ts", numbered(25))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in "other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts":
            (tmp_path / name).write_text(template.format(target))
            with pytest.raises(ShotseekError, match="cannot be opened"):
                probe(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()
