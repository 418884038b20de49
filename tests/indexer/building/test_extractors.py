"""Adding, dropping and changing one extractor leaves all other data as it is."""

import json
import shutil

import numpy as np
import pytest

from shotseek import Index, ShotseekError, check_index
from shotseek.indexer.extractors.faces import clusters
from shotseek.indexer.extractors.sift.extractor import SiftExtractor
from shotseek.indexer.storage.manifest_file import read_manifest
from tests.archives import build, contents, files_in, film, ids, still
from tests.indexer.building.test_cast import cast_of, scenes, together, write_model
from tests.indexer.building.test_kills import assert_tidy, killed_copies


def stored(index):
    return files_in(index / "parts") | files_in(index / "derived")


def parts_of(index, extractor):
    return {part for source in read_manifest(index).sources for part in source.evidence.get(extractor, ())}


def coverage(index, extractor):
    info = Index(index).info().extractors[extractor]
    return info.files, info.of_files


def test_drop_takes_away_one_extractor_and_add_brings_it_back(archive, tmp_path, spy):
    example = still(tmp_path / "example.png", 3)
    whole = contents(archive.index, example)
    before = stored(archive.index)
    of_sift = parts_of(archive.index, "sift")

    build((), archive.index, drop="SIFT")
    without = stored(archive.index)
    assert spy.decoded() == set()
    assert without.items() < before.items()
    assert {path.stem for path in before.keys() - without.keys() if path.suffix == ".h5"} == of_sift
    assert "sift" not in Index(archive.index).info().channels
    assert Index(archive.index).find(example, type="object")[0].shot == "b_1"
    assert_tidy(archive.index)

    build(archive.media, archive.index)
    assert "sift" not in Index(archive.index).info().extractors, "an index remembers its extractors"

    build((), archive.index, add="sift")
    assert stored(archive.index).items() > without.items()
    assert contents(archive.index, example) == whole


def test_a_segment_is_decoded_once_for_all_that_it_lacks(tmp_path, spy):
    film(tmp_path / "media/a.mp4", 1, 2)
    example = still(tmp_path / "example.png", 2)
    build(tmp_path / "media", tmp_path / "index", drop="sift,classical,faces")
    spy.reset()
    build((), tmp_path / "index", add="sift")
    for_one = (spy.folder / "log").read_text().split()

    build((), tmp_path / "index", drop="sift")
    spy.reset()
    build((), tmp_path / "index", add="sift,classical,faces")
    assert (spy.folder / "log").read_text().split() == for_one != []
    build(tmp_path / "media", tmp_path / "at-once")
    assert contents(tmp_path / "index", example) == contents(tmp_path / "at-once", example)


def test_another_face_model_redoes_faces_alone_and_keeps_names(tmp_path):
    index = tmp_path / "index"
    write_model(tmp_path / "model/hue.onnx")
    build(scenes(tmp_path / "a.mp4", "r", 0), index)
    Index(index).people.name("a_1.1", "Ruby")
    before = files_in(index / "parts")
    old_faces = parts_of(index, "faces")
    of_sift = {path: file for path, file in files_in(index / "derived").items() if path.name.startswith("sift.")}

    build((), index, face_model=tmp_path / "model/hue.onnx")
    after = files_in(index / "parts")
    assert {path.stem for path, _ in before.items() - after.items()} == old_faces
    assert {path.stem for path, _ in after.items() - before.items()} == parts_of(index, "faces")
    assert of_sift
    assert files_in(index / "derived").items() >= of_sift.items()
    assert Index(index).vectors("faces").values.shape[1] == 32
    assert cast_of(index) == {"a_1": "Ruby"}


@pytest.mark.parametrize("change", [{"version": 0}, {"models": {"some-model": "0" * 64}}])
def test_rows_of_another_version_or_model_are_not_compared_but_made_again(archive, tmp_path, caplog, change):
    example = still(tmp_path / "example.png", 3)
    file = archive.index / "shotseek.json"
    saved = json.loads(file.read_text())
    saved["extractors"]["sift"] |= change
    file.write_text(json.dumps(saved))
    others = parts_of(archive.index, "classical")

    assert Index(archive.index).info().extractors["sift"].problem
    assert "sift" not in Index(archive.index).find(example, type="object")[0].channels
    assert "sift" in caplog.text

    build(archive.media, archive.index)
    assert not Index(archive.index).info().extractors["sift"].problem
    assert Index(archive.index).find(example, type="object")[0].channels["sift"] > 0
    assert parts_of(archive.index, "classical") == others


def test_a_channel_ranks_only_what_it_has_seen(archive, tmp_path, caplog, spy):
    example = still(tmp_path / "example.png", 3)
    build((), archive.index, drop="sift")
    for name in ("b.mp4", "q.png"):
        shutil.move(archive.media / name, tmp_path / name)
    build((), archive.index, add="sift")
    assert coverage(archive.index, "sift") == (2, 4)

    caplog.clear()
    hits = Index(archive.index).find(example, type="object", channels=["sift"])
    assert {hit.shot for hit in hits} <= {"a_1", "a_2", "p"}
    assert "sift" in caplog.text
    # The other channels speak alone for the shots that SIFT has not seen.
    fused, alone = (
        {hit.shot: hit.score for hit in Index(archive.index).find(example, type="object", expand=False, channels=names)}
        for names in ([], ["rgb", "colour"])
    )
    assert fused["b_1"] == pytest.approx(alone["b_1"])
    assert fused["a_2"] != pytest.approx(alone["a_2"])

    for name in ("b.mp4", "q.png"):
        shutil.move(tmp_path / name, archive.media / name)
    spy.reset()
    build(archive.media, archive.index)
    assert spy.decoded() >= {"b.mp4", "q.png"}
    assert "a.mp4" not in spy.decoded()
    assert coverage(archive.index, "sift") == (4, 4)
    for seed, shot in [(3, "b_1"), (5, "p"), (6, "q")]:
        hits = Index(archive.index).find(still(example, seed), type="object", channels=["sift"])
        assert hits[0].shot == shot


def drop_sift(index):
    build((), index, drop="sift")


def test_a_drop_may_be_killed_at_any_step(archive):
    before = ids(archive.index)
    outcomes = set()
    for index in killed_copies(archive.index, drop_sift):
        assert ids(index) == before
        outcomes.add("sift" in Index(index).info().extractors)
        assert check_index(index).lost == []
        assert_tidy(index)
    assert outcomes == {True, False}


@pytest.mark.parametrize("wrong", [{"add": "nothing"}, {"drop": "nothing"}, {"add": "sift", "drop": "sift"}])
def test_a_wrong_name_changes_nothing(archive, wrong):
    before = stored(archive.index)
    with pytest.raises(ShotseekError, match=next(iter(wrong.values()))):
        build((), archive.index, **wrong)
    assert stored(archive.index) == before


def test_vectors_come_with_their_shots_and_times(archive):
    index = Index(archive.index)
    for extractor in ("classical", "sift"):
        vectors = index.vectors(extractor)
        assert len(vectors.values) == len(vectors.shots) == len(vectors.times)
        assert set(vectors.shots) == set(ids(archive.index))
        for shot in index.shots():
            times = vectors.times[vectors.shots == shot.shot]
            assert np.all((shot.start <= times) & (times <= shot.end))
    assert len(index.vectors("classical")) == index.info().keyframes
    with pytest.raises(ShotseekError, match="no vectors"):
        index.vectors("subtitles")


def test_the_command_line(archive, cli):
    cli("index", "--drop", "sift,classical", "--index", archive.index)
    assert "sift" not in cli("info", "--index", archive.index).stdout
    cli("index", "--add", "sift", "--index", archive.index)
    assert "sift: 4 of 4 files" in cli("info", "--index", archive.index).stdout


def test_a_worker_with_another_version_ends_the_run(archive, tmp_path, monkeypatch):
    build((), archive.index, drop="sift")
    before = stored(archive.index)
    monkeypatch.setattr(SiftExtractor, "version", 1000)  # here, but not in the workers
    with pytest.raises(ShotseekError, match="sift is of another version"):
        build((), archive.index, add="sift")
    assert stored(archive.index) == before


def test_a_large_index_carries_its_clusters_over(tmp_path, monkeypatch):
    """A user's own clustering shows it: only a start from the earlier clusters can keep red and green together."""
    write_model(tmp_path / "model/hue.onnx")
    (tmp_path / "media").mkdir()
    scenes(tmp_path / "media/a.mp4", "rg" * 3, 0)
    build(tmp_path / "media", tmp_path / "small", face_model=tmp_path / "model")
    Index(tmp_path / "small").people.cluster("mutual-information", people=1)
    shutil.copytree(tmp_path / "small", tmp_path / "large")
    scenes(tmp_path / "media/b.mp4", "b", 10)

    build(tmp_path / "media", tmp_path / "small")
    assert sorted(map(len, together(tmp_path / "small"))) == [1, 3, 3]
    monkeypatch.setattr(clusters, "FEW_TRACKS", 6)
    build(tmp_path / "media", tmp_path / "large")
    assert sorted(map(len, together(tmp_path / "large"))) == [1, 6]


def test_names_outlive_dropping_and_adding_faces(tmp_path):
    build(scenes(tmp_path / "a.mp4", "r", 0), tmp_path / "index")
    Index(tmp_path / "index").people.name("a_1.1", "Ruby")
    build((), tmp_path / "index", drop="faces")
    assert cast_of(tmp_path / "index") == {}
    build((), tmp_path / "index", add="faces")
    assert cast_of(tmp_path / "index") == {"a_1": "Ruby"}
