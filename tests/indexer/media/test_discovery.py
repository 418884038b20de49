import os
from pathlib import Path

import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.common.fingerprints import fingerprint
from shotseek.features.pictures import encode_jpeg
from shotseek.indexer.media.discovery import find_media, is_still
from tests.clips import scene


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return sorted(folder / name for name in names)


def test_a_messy_folder_gives_its_media_once(tmp_path, monkeypatch):
    wanted = touch(tmp_path, "b.MP4", "[x]/a:b.Jpeg", "deep/er/東京.mxf", os.fsdecode(b"caf\xe9.ts"), "dir.mp4/c.png")
    touch(
        tmp_path, ".hidden.mp4", "._b.MP4", ".cache/a.mp4", "notes.txt", "index/a.jpg", "old/shotseek.json", "old/a.jpg"
    )
    os.mkfifo(tmp_path / "pipe.mp4")
    for link, target in {
        "deep/loop": "..",
        "self.mp4": "self.mp4",
        "a.mp4": "b.MP4",
        "gone.mp4": "x",
        "c": "deep",
    }.items():
        (tmp_path / link).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    assert find_media([Path(), Path("deep/../b.MP4"), tmp_path / "deep"], Path("index")).files == wanted


def test_links_that_lead_elsewhere_are_followed(tmp_path):
    touch(tmp_path, "drive/a.mp4", "store/0f3a", "media/b.mp4")
    (tmp_path / "media/more").symlink_to(tmp_path / "drive")
    (tmp_path / "media/c.mp4").symlink_to(tmp_path / "store/0f3a")
    found = find_media([tmp_path / "media"], tmp_path / "index").files
    assert found == [tmp_path / "media" / name for name in ("b.mp4", "c.mp4", "more/a.mp4")]


def test_a_file_that_is_named_is_taken_and_a_missing_one_refused(tmp_path):
    named = touch(tmp_path, ".take.bin")
    assert find_media(named, tmp_path / "index").files == named
    with pytest.raises(ShotseekError, match="does not exist"):
        find_media([tmp_path / "absent"], tmp_path / "index")


def test_stills_are_known_by_extension_or_else_by_content(tmp_path):
    touch(tmp_path, "a.JPG", "a.mp4", "a.bin")
    (tmp_path / "scan").write_bytes(encode_jpeg(scene(0), 80))
    assert {path.name for path in tmp_path.iterdir() if is_still(path)} == {"a.JPG", "scan"}


@pytest.mark.parametrize("size", [1000, 6_000_000])
def test_a_fingerprint_follows_the_content_alone(tmp_path, size):
    data = np.random.default_rng(0).bytes(size)
    hole = data[: size // 2] + bytes(size // 50) + data[size // 2 + size // 50 :]
    contents = [data, data, data[:-1], b"x" + data[1:], data[:-1] + b"x", hole]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    prints = [fingerprint(tmp_path / str(number)) for number in range(len(contents))]
    assert prints[0] == prints[1]
    assert len(set(prints)) == len(contents) - 1
