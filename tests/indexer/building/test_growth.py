"""An index that has grown answers as one that was built at once."""

import shutil

from shotseek import Index, build_index, evaluate
from shotseek.indexer.derived import publish, shards
from shotseek.indexer.storage.manifest import Manifest, Shard
from shotseek.indexer.storage.manifest_file import read_manifest, write_manifest
from shotseek.indexer.storage.store import Store
from tests.archives import build, film, ids, top


def test_the_demo_grown_one_video_at_a_time(demo, tmp_path):
    grown, videos = tmp_path / "grown", sorted(demo.folder.glob("media/*.mp4"))
    shutil.copytree(demo.index, grown, ignore=shutil.ignore_patterns("derived"))
    # The parts stay, as after an interruption, so that nothing has to be decoded.
    whole = read_manifest(grown)
    write_manifest(grown, Manifest(whole.settings, whole.extractors))
    for video in videos:
        assert build_index(video, grown, jobs=1).indexed == 1
    scores = []
    for index in grown, demo.index:
        Index(index).search(demo.topics, tmp_path / "run")
        scores.append(evaluate(demo.folder / "qrels.txt", tmp_path / "run").overall["map"])
    assert abs(scores[0] - scores[1]) <= 0.02


def test_a_large_index_takes_new_parts_without_a_rebuild(archive, monkeypatch):
    monkeypatch.setattr(shards, "ALWAYS_MERGED", 0)
    monkeypatch.setattr(shards, "MERGED", 0)
    before = read_manifest(archive.index).derived
    build(film(archive.media / "0.mp4", 7), archive.index)
    after = read_manifest(archive.index).derived
    assert (after.training, after.shards[:-1]) == (before.training, before.shards)
    assert [top(archive.index, seed).shot for seed in (1, 7)] == ["a_1", "0_1"]
    assert [hit.shot for hit in Index(archive.index).find(text="0")] == ["0_1"]
    assert len(ids(archive.index)) == 7


def test_small_shards_are_merged_only_when_the_new_work_pays_for_it():
    old = [Shard(str(megabytes), [], megabytes * 2**20) for megabytes in (1900, 10, 300, 60)]

    def kept(megabytes):
        return [int(shard.folder) for shard in shards._not_merged(old, megabytes * 2**20)]

    assert [kept(new) for new in (0, 3, 20, 100, 2000)] == [
        [1900, 10, 300, 60],
        [1900, 300, 60],
        [1900, 300],
        [1900],
        [1900, 300, 60],
    ]


def test_many_shards_answer_as_one(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "LARGEST_SHARD", 1)
    store = Store(shutil.copytree(demo.index, tmp_path / "split"))
    manifest = read_manifest(store.folder)
    assert len(publish.publish(store, Manifest(manifest.settings), manifest).derived.shards) > 2
    whole, split = (Index(index).search(demo.topics).hits for index in (demo.index, store.folder))
    for topic, hits in whole.items():
        assert {hit.shot for hit in hits if hit.confident} == {hit.shot for hit in split[topic] if hit.confident}
