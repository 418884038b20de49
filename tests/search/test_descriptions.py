"""Searching by description and for actions, with the real SigLIP."""

import json
import shlex
import shutil

import cv2
import numpy as np
import pytest

import shotseek
from shotseek import Box, Example, Index, ShotseekError, Target
from shotseek.eval.qrels import read_qrels
from shotseek.indexer.extractors.descriptions.actions import action_names
from shotseek.search.topics.files import read_topics
from tests.clips import write_video
from tests.search.test_finding import ASTRONAUT, shots
from tests.test_package import loaded_by

ROCKETS = {"launch-day_1", "launch-day_6"}


@pytest.fixture(scope="module")
def index(described):
    return Index(described)


def test_a_description_finds_what_nothing_says_and_text_stays_literal(index):
    assert set(shots(index.find(describe="a spacecraft on its launch pad", top=2))) == ROCKETS
    assert index.find(text="spacecraft") == []
    assert not any(hit.confident for hit in index.find(describe="a herd of elephants at a river"))


def test_a_description_goes_with_words_a_folder_and_an_object(index, demo):
    assert shots(index.find(describe="a rocket", text="lift")) == ["launch-day_6"]
    assert shots(index.find(describe="a cat", within=demo.folder / "media/scrapbook.mp4", top=1)) == ["scrapbook_4"]
    logo = Target((Example(demo.folder / "examples/logo.jpg"),), "object")
    assert shots(index.find(logo, describe="a cup of coffee", top=1)) == ["at-home_4"]


def test_feedback_teaches_a_vague_description(index):
    def rank_of_other_motorcycle(**marks):
        return shots(index.find(describe="a photograph", **marks)).index("at-home_6") + 1

    assert rank_of_other_motorcycle(right=["at-home_2"]) < rank_of_other_motorcycle() / 2


def test_topics_and_the_command_line(cli, described, demo, tmp_path):
    (tmp_path / "t.toml").write_text('[[topic]]\nnumber = 1\ndescribe = "a rocket"\n')
    assert set(shots(Index(described).search(tmp_path / "t.toml").hits["1"][:2])) == ROCKETS
    found = cli("find", "--describe", "a rocket", "--json", "--index", described).stdout.splitlines()
    assert {json.loads(line)["shot"] for line in found[:2]} == ROCKETS


def test_pictures_gain_a_channel_and_keep_their_hits(index, demo):
    hits = index.find(demo.folder / "examples/coffee.jpg", type="object", top=3)
    assert set(shots(hits)) == {"launch-day_3", "at-home_4", "scrapbook_1"}
    assert all(hit.channels["gist"] > 0 for hit in hits[:2])
    face = Example(demo.folder / "examples/astronaut.jpg", box=Box(145, 40, 140, 160))
    assert set(shots(index.find(face, type="person", top=4))) == ASTRONAUT


@pytest.mark.parametrize(("words", "cause"), [("?!", "no words"), ("very " * 80, "too long")])
def test_what_cannot_be_a_description(index, words, cause):
    with pytest.raises(ShotseekError, match=cause):
        index.find(describe=words)


def test_the_command_that_is_named_adds_what_is_missing(cli, demo, description_model, tmp_path):
    index = tmp_path / "my index"
    shotseek.build_index(demo.folder / "examples", index, profile="plain")
    message = cli("find", "--describe", "a cat", "--index", index, status=1).stderr
    cli(*shlex.split(message.split("`")[1])[1:])
    assert shots(Index(index).find(describe="a cat", top=1)) == ["cat"]


def test_other_searches_load_none_of_it(described):
    loaded = loaded_by(f"import shotseek; shotseek.Index({str(described)!r}).find(text='cat')")
    assert not loaded & {"tokenizers", "faster_whisper", "ctranslate2", "onnx"}


def test_the_vocabulary_of_actions_is_broad():
    assert len(set(action_names())) == len(action_names()) >= 200


def test_a_person_must_be_there_when_the_action_is(demo, models, description_model, tmp_path):
    def picture(*names):
        halves = [cv2.resize(cv2.imread(demo.folder / f"examples/{name}.jpg"), (320, 320)) for name in names]
        return np.hstack(halves)

    (media := tmp_path / "media").mkdir()
    scenes = [picture("astronaut", "logo"), picture("rocket", "rocket"), picture("cat", "cat")]
    write_video(media / "apart.mp4", [frame for frame in scenes for _ in range(20)], rate=5)
    write_video(media / "together.mp4", [picture("astronaut", "cat")] * 30, rate=5)
    (table := tmp_path / "shots").mkdir()
    (table / "apart.msb").write_text("0 59\n")  # one listed shot, as TRECVID's often hold several
    (table / "together.msb").write_text("0 29\n")
    for name in ("rocket", "coffee", "logo"):
        shutil.copy(demo.folder / f"examples/{name}.jpg", media)
    shotseek.build_index(media, tmp_path / "index", shots=table, add="descriptions", drop="sift,appearance")
    index = Index(tmp_path / "index")
    assert shots(index.find(describe="a cat", top=1)) == ["shotapart_1"]
    her = Target((Example(demo.folder / "examples/astronaut.jpg"),), "person")
    assert shots(index.find(her, describe="a cat", top=1)) == ["shottogether_1"]


def test_clips_find_their_action_and_not_their_set(shared, description_model, tmp_path):
    """The examples are from other episodes than the one that is searched."""
    collections = shared / "collections"
    tv = collections / "tv"
    tables = {"shots": tv / "shots.txt", "collection": tv / "collection.xml"}
    episode = tv / "media/episode-f.mp4"
    shotseek.build_index(episode, tmp_path, add="descriptions", drop="faces,sift,appearance,classical", **tables)
    index = Index(tmp_path)
    qrels = read_qrels(collections / "tv-actions/qrels.txt")
    shares = []
    for topic in read_topics(collections / "tv-actions/topics/topics.toml")[4:8]:
        others = tuple(clip for clip in topic.targets[0].examples if clip.source.name != episode.name)
        judged = qrels[topic.number]
        shares += [
            hit.shot in judged and judged[hit.shot].grade > 0 for hit in index.find(Target(others, "action"), top=5)
        ]
    assert np.mean(shares) >= 0.45  # one shot in six shows each action
