"""Folders as phones, network drives and the web leave them, from `index` to `find`."""

import io
import unicodedata

import pytest
from PIL import Image

from shotseek import Index, ShotseekError, remove_files
from tests.archives import build, ids, still, top
from tests.clips import cut_short, pan, scene
from tests.web.servers import serving


def image(picture):
    return Image.fromarray(picture[..., ::-1])


def test_phone_pictures_in_folders_as_examples_and_as_uploads(tmp_path):
    (media := tmp_path / "media").mkdir()
    image(scene([1, 0], (640, 480))).save(media / "tiled.HEIC", tile_size=256)
    image(scene([2, 0])).save(media / "cat.avif")
    image(scene([3, 0])).save(media / "logo.gif")
    image(scene([4, 0])).save(media / "renamed.jpg", "HEIF")
    assert build(media, tmp_path / "index").skipped == {}
    index = Index(tmp_path / "index")
    assert {(file.id, file.still, file.width) for file in index.files()} >= {("tiled", True, 640), ("logo", True, 160)}
    with serving(tmp_path) as server:
        for file in media.iterdir():
            assert index.find(file, type="object")[0].path == file
            upload = server.http.post("/api/uploads", content=file.read_bytes()).json()
            query = {"targets": [{"type": "object", "examples": [{"source": upload}]}]}
            assert server.http.post("/api/search", json=query).json()["hits"][0]["shot"] == file.stem
            assert server.http.post("/api/topics", json=query).status_code == 200
            assert Image.open(io.BytesIO(server.http.get("/media/picture", params=upload).content)).format == "JPEG"


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_an_animation_is_a_video(tmp_path, name):
    first, *others = [image(frame) for seed in (1, 2, 3) for frame in pan(seed, 10)]
    (tmp_path / "media").mkdir()
    first.save(file := tmp_path / "media" / name, save_all=True, append_images=others, duration=100)
    build(file.parent, tmp_path / "index")
    assert (ids(tmp_path / "index"), top(tmp_path / "index", 3).shot) == (["a_1", "a_2", "a_3"], "a_3")
    index = Index(tmp_path / "index")
    assert [index.find(example, type="object")[0].shot for example in (file, f"{file}@1.5")] == ["a_1", "a_2"]
    assert "cut short" in build(cut_short(file, 0.8), tmp_path / "partial").damaged[str(file)]


def test_a_jpeg_that_ends_early_is_indexed_and_reported(tmp_path):
    whole, half = still(tmp_path / "media/whole.jpg", 1), cut_short(still(tmp_path / "media/half.jpg", 2), 0.7)
    whole.write_bytes(whole.read_bytes()[:-2])
    summary = build(tmp_path / "media", tmp_path / "index")
    assert (summary.skipped, summary.damaged) == ({}, {str(half): "cut short"})
    assert [top(tmp_path / "index", seed).shot for seed in (1, 2)] == ["whole", "half"]


def test_system_folders_are_passed_over_and_all_that_is_left_out_is_counted(tmp_path, cli):
    media, index = tmp_path / "media", tmp_path / "index"
    system = ["@eaDir/a.jpg", "#recycle", "$Recycle.Bin/S-1-5-21", "@Recycle", "RECYCLER/S-1-5-21", "deep/@__thumb"]
    own = ["recycle", "Recycled", "eaDir", "#recycled art", "@home", "thumbnails", "Trash"]
    for number, folder in enumerate(system + own):
        still(media / folder / f"{number}.png", number)
    for name in "a.CR2", "deep/b.cr2", "c.psd", "lonely.srt", ".secret.jpg", "._a.jpg", "notes.txt":
        (media / name).touch()
    (media / "gone.jpg").symlink_to(tmp_path / "nowhere")
    said = cli("index", media, "--index", index, "--profile", "plain").stderr.splitlines()[-1]
    assert {shot.path.parent.name for shot in Index(index).shots()} == set(own)
    counts = (
        "6 × thumbnail or recycle folder, 2 × .cr2, 1 × .psd, 1 × .srt without a video, 1 × broken link, 1 × hidden"
    )
    assert counts in said

    build(media / "@Recycle", index)
    assert counts in cli("info", "--index", index).stdout
    with pytest.raises(ShotseekError, match=r"holds only 1 × \.cr2"):
        build(media / "deep", index)
    remove_files(media, index)
    assert Index(index).info().left_out == {}


def test_a_decomposed_name_is_found(tmp_path):
    for seed, form in enumerate(["NFC", "NFD"]):
        still(tmp_path / "media" / unicodedata.normalize(form, f"바다 {form}.jpg"), seed)
    build(tmp_path / "media", tmp_path / "index")
    assert {hit.shot for hit in Index(tmp_path / "index").find(text="바다")} == {"바다_NFC", "바다_NFD"}
