"""Awkward files and names, through the commands."""

import csv
import io
import json
import os

import cv2
import pytest

from shotseek import Index
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.media.video import frame_at
from tests.archives import film, still
from tests.clips import difference

NAMES = ["a b", "c:d", "Été", "映像", os.fsdecode(b"caf\xe9"), "=1+1", "x\ny\x1b[2J", '-q,"r"; s', "[bold]%s@2", "#1"]


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_odd_names_go_through_every_command(tmp_path, cli):
    media, seeds = tmp_path / "mé dia", dict(zip(NAMES, range(3, 13), strict=True))
    index = ["--index", tmp_path / os.fsdecode(b"ind\xe9x [1]")]
    paths = [still(media / f"{name}.PNG", seed) for name, seed in seeds.items()]
    paths.append(film(media / f"{NAMES[4]}.MP4", 1, tags={"timecode": "10:00:00:00"}))
    said = [cli("index", media, "--profile", "plain", *index)]
    shots = {shot["path"]: shot["shot"] for shot in lines(cli("shots", "--json", *index))}
    assert set(shots) == set(map(str, paths))
    assert len(" ".join(set(shots.values())).split()) == len(paths)

    (hit,) = lines(cli("find", f"{paths[-1]}@0.5", "--top", 1, "--json", "--sheet", tmp_path / "sheet.jpg", *index))
    assert (hit["path"], hit["timecode"]) == (str(paths[-1]), f"10:00:00:{round(hit['time'] * 25):02}")
    assert lines(cli("find", "--text", "ete", "--json", *index))[0]["shot"] == "Été"
    rows = list(csv.DictReader(io.StringIO(cli("find", paths[8], "--in", media, "--csv", *index).stdout)))
    assert rows[0]["shot"] == "[bold]%s@2"
    assert "'=1+1" in [row["shot"] for row in rows]
    assert not any(row[column].startswith(tuple("=+-@")) for row in rows for column in ("shot", "path"))

    topics, run, qrels = tmp_path / "topics.toml", tmp_path / "run.txt", tmp_path / "qrels.txt"
    topics.write_text('[[topic]]\nnumber = 1\ntype = "object"\nexamples = [{ image = "mé dia/映像.PNG" }]')
    qrels.write_text("".join(f"1 0 {shot} {int(shot == '映像')}\n" for shot in shots.values()))
    cli("search", topics, "--out", run, *index)
    assert ["map", "all", "1.0000"] in [line.split() for line in cli("eval", qrels, run).stdout.splitlines()]

    said += [cli(*command, *index) for command in (["shots"], ["info"], ["check"], ["find", paths[6]])]
    said.append(cli("remove", *paths[4:], *index))
    assert not any("\x1b" in done.stdout + done.stderr for done in said)
    assert [shot.path for shot in Index(index[1]).shots()] == sorted(paths[:4], key=str)


@pytest.fixture(scope="module")
def awkward(shared, tmp_path_factory, cli):
    """The folder of awkward files, an index of it, and what `index` said."""
    folder, index = shared / "awkward", tmp_path_factory.mktemp("awkward") / "index"
    return folder, index, cli("index", folder, "--index", index, "--profile", "plain", status=1).stderr


def test_what_is_left_out_is_reported(awkward):
    folder, _, said = awkward
    reports = [line.split()[:2] for line in said.splitlines() if str(folder) in line]
    assert sorted((kind, os.path.relpath(path, folder)) for kind, path in reports) == [
        *(("Partial:", name) for name in ("half.mkv", "half.mp4", "hole.mp4")),
        *(("Skipped:", name) for name in ("nomoov.mp4", "song.mp4")),
    ]


def test_the_shots(awkward, cli):
    folder, index, _ = awkward
    ends = {}
    for shot in lines(cli("shots", "--json", "--index", index)):
        before = ends.setdefault(os.path.relpath(shot["path"], folder), [])
        assert round(shot["start"], 1) == (before[-1] if before else 0)
        before.append(round(shot["end"], 1))
    names = {file.name for file in folder.iterdir()} - {"README.md", "nomoov.mp4", "song.mp4"}
    unusual = {"one.mp4": [0], "exif.jpg": [0], "black.mp4": [1], "sar.mp4": [1], "resize.ts": [5]}
    unusual |= {"half.mkv": [2], "half.mp4": [2], "inter.mp4": [2], "vfr.mp4": [2, 4], "dissolve.mp4": [2.5, 6]}
    assert ends == {name: unusual.get(name, [4]) for name in names}


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("rot.mp4", 3 / 4),
        ("exif.jpg", 3 / 4),
        ("sar.mp4", 16 / 9),
        ("sar_container.mkv", 16 / 9),
        ("nosar.webm", 4 / 3),
    ],
)
def test_the_shape_is_the_players(awkward, name, shape):
    folder, index = awkward[0], Index(awkward[1])
    (file,) = (file for file in index.files() if file.path == folder / name)
    height, width, _ = decode_jpeg(index.thumbnail(index.shots(file.id)[0].shot)).shape
    assert [file.width / file.height, width / height] == pytest.approx([shape, shape], abs=0.02)


def test_mirrored_and_hdr_video_look_as_in_a_player(awkward):
    index = Index(awkward[1])
    base, flip, hdr = (decode_jpeg(index.thumbnail(f"{name}_1")) for name in ("base", "flip", "hdr"))
    assert difference(flip, base[:, ::-1]) < difference(flip, base) / 4
    assert difference(hdr, base) < difference(flip, base) / 4


def test_each_file_is_found_and_black_is_never_first(awkward, tmp_path):
    folder, index = awkward[0], Index(awkward[1])
    for file in (file for file in index.files() if file.path.name not in ("black.mp4", "vfr.mp4")):
        example = file.path if file.still else f"{file.path}@{file.duration / 4}"
        hits = index.find(example, type="object", top=50)
        assert hits[0].path.name != "black.mp4"
        own = next(hit for hit in hits if hit.path == file.path)
        assert own.confident, file.path
        assert own.box.x + own.box.w <= file.width and own.box.y + own.box.h <= file.height
    cv2.imwrite(tmp_path / "ordinary.png", frame_at(folder / "base.mp4", 1))
    assert next(hit for hit in index.find(tmp_path / "ordinary.png", top=50) if hit.path.name == "hdr.mp4").confident
    for kind in "object", "location", "character":
        assert index.find(still(tmp_path / "absent.png", 1), type=kind)[0].path.name != "black.mp4"
