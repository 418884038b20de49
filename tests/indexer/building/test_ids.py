"""Shot ids are unique and stay as they are, with and without shot tables."""

import random

import pytest

from shotseek import Index, ShotseekError
from shotseek.indexer.building import spans
from shotseek.indexer.building.ids import Ids
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.manifest_file import read_manifest
from tests.archives import build, film, ids, still, top


def table(path, *rows):
    """Each row has a video's name, a shot's id, and its start and end in whole seconds."""
    lines = (f"{video} {shot} T00:00:{start:02}:0F25 T00:00:{end - 1:02}:24F25\n" for video, shot, start, end in rows)
    path.write_text("".join(lines))
    return path


@pytest.mark.parametrize("seed", range(100))
def test_no_mix_of_names_and_tables_gives_an_id_twice(seed):
    choose, known, listed, shots = random.Random(seed), [], {}, []
    names = ["a", "a_1", "a 1", "a_2", "a_1_1", "a-000000", "a-000000_1", "b", "b_1"]
    registry = Ids([], {})
    for _ in range(12):
        registry = choose.choice([registry, Ids(known, listed)])
        kind, name = choose.choice(["still", "video", "listed"]), choose.choice(names)
        file = Source("", f"/{name}.x", 0, 0, "0" * 32, "", kind == "still", listing="x" if kind == "listed" else None)
        file = Source(**vars(file) | {"stem": registry.new_stem(file)})
        own = {"still": [file.stem], "video": [f"{file.stem}_1", f"{file.stem}_2"], "listed": choose.sample(names, 2)}
        if kind == "listed":
            try:
                registry.claim(file, own[kind])
            except ShotseekError:
                assert set(own[kind]) & set(shots)
                continue
            listed |= dict.fromkeys(own[kind], file.stem)
        known.append(file)
        shots += own[kind]
    assert len(set(shots)) == len(shots)


def test_ids_from_names_give_way_to_those_of_a_table(tmp_path):
    media, index = tmp_path / "media", tmp_path / "index"
    film(media / "tape.mp4", 1, 2)
    film(media / "shot1.mp4", 3)
    shots = table(tmp_path / "shots.txt", ("tape", "shot1_1", 0, 1), ("tape", "shot1_2", 1, 2))
    build(media, index, shots=shots)
    before = ids(index)
    build(still(tmp_path / "z/shot1_2.png", 4), index)
    assert ids(index)[:3] == before
    assert len(set(ids(index))) == 4
    assert [top(index, seed).shot for seed in (1, 2)] == ["shot1_1", "shot1_2"]


def test_a_table_cannot_take_an_id_that_is_in_use(archive, tmp_path):
    before, video = ids(archive.index), film(archive.media / "c.mp4", 7)
    skipped = build(archive.media, archive.index, shots=table(tmp_path / "shots.txt", ("c", "a_2", 0, 1))).skipped
    assert "'a_2'" in skipped[str(video)]
    assert ids(archive.index) == before


def test_listed_shots_with_gaps_outlast_segments_and_new_settings(tmp_path, monkeypatch):
    monkeypatch.setattr(spans, "SEGMENT", 1.3)
    video, index = film(tmp_path / "tape.mp4", *range(6)), tmp_path / "index"
    shots = table(tmp_path / "shots.txt", ("tape", "one", 1, 3), ("tape", "two", 5, 6), ("tape", "late", 8, 9))
    for settings in {"shots": shots}, {}, {"resolution": 320}:
        build(video, index, **settings)
        assert [(shot.shot, shot.start, shot.end) for shot in Index(index).shots()] == [("one", 1, 3), ("two", 5, 6)]
    assert top(index, 2).shot == "one"

    film(video, *range(9))
    assert "give --shots" in build(video, index).skipped[str(video)]
    assert ids(index) == ["one", "two"]
    build(video, index, shots=shots)
    assert ids(index) == ["one", "two", "late"]


def test_segments_give_the_shots_of_one_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(spans, "SEGMENT", 0.7)
    build(film(tmp_path / "a.mp4", *range(4)), tmp_path / "index")
    (source,) = read_manifest(tmp_path / "index").sources
    assert len(source.parts) == 6
    assert len(list(tmp_path.glob("index/parts/*"))) == 6 * (1 + len(source.evidence))
    shots = [(shot.shot, shot.start, shot.end) for shot in Index(tmp_path / "index").shots()]
    assert shots == [(f"a_{second + 1}", second, second + 1) for second in range(4)]
