import json
import shutil

import cv2
import numpy as np
import pytest

import shotseek
from shotseek import Box, Example, Index, ShotseekError, Target, TopicType
from shotseek.common.boxes import overlaps
from shotseek.search import normalising
from shotseek.search.systems import SYSTEMS

ASTRONAUT = {"launch-day_2", "at-home_3", "scrapbook_2", "scrapbook_6"}
LOGO = {"launch-day_5", "at-home_4", "scrapbook_5"}


@pytest.fixture(scope="module")
def index(demo):
    return Index(demo.index)


@pytest.fixture(scope="module")
def example(demo):
    return lambda name: demo.folder / "examples" / f"{name}.jpg"


def shots(hits):
    return [hit.shot for hit in hits]


def test_the_demo_topics_are_answered(index, demo, tmp_path):
    run = index.search(demo.topics, tmp_path / "run")
    assert not run.refused
    assert shotseek.evaluate(demo.folder / "qrels.txt", tmp_path / "run").overall["map"] > 0.9
    assert json.loads((tmp_path / "run.settings.json").read_text())["system"] == "default"


def test_a_small_object_is_boxed_where_it_was_drawn(index, example):
    hits = {hit.shot: hit for hit in index.find(example("logo"), top=3)}
    assert hits.keys() == LOGO
    hit = hits["launch-day_5"]
    assert (hit.start, hit.end, hit.confident) == (8, 10, True)
    assert overlaps(hit.box, (420 + (hit.time - 8) * 5, 60, 130, 130)) > 0.7
    assert sum(hit.channels.values()) == pytest.approx(hit.score)


def test_a_mask_a_box_and_a_polygon_of_one_region_agree(index, example, tmp_path):
    mask = np.zeros((400, 600), np.uint8)
    mask[20:380, 80:480] = 255
    cv2.imwrite(tmp_path / "mask.png", mask)
    marks = [
        {"mask": tmp_path / "mask.png"},
        {"box": Box(80, 20, 400, 360)},
        {"polygon": ((80, 20), (479, 20), (479, 379), (80, 379))},
    ]
    found = [set(shots(index.find(Example(example("coffee"), **mark), top=3))) for mark in marks]
    assert found == [{"launch-day_3", "at-home_4", "scrapbook_1"}] * 3


def test_a_person_is_recognised_as_one_and_found_by_the_face(index, example, models):
    hits = index.find(Example(example("astronaut"), box=Box(145, 40, 140, 160)))
    assert {hit.shot for hit in hits if hit.confident} == set(shots(hits[:4])) == ASTRONAUT
    assert list(hits[0].channels) == ["face"]


def test_a_person_topic_without_a_face_goes_by_appearance(index, example):
    suit = Example(example("astronaut"), box=Box(60, 260, 300, 200))
    hits = index.find(suit, type="person", top=2)
    assert set(shots(hits)) <= ASTRONAUT
    assert "sift" in hits[0].channels


def test_nothing_is_confident_when_the_target_is_absent(index, tmp_path):
    from skimage import data

    cv2.imwrite(tmp_path / "camera.png", data.camera())
    assert not any(hit.confident for hit in index.find(tmp_path / "camera.png", type="object"))


def test_a_named_person_needs_no_picture(demo, tmp_path, models):
    index = Index(shutil.copytree(demo.index, tmp_path / "index"))
    index.people.name(index.people.ranked()[0].person, "Eileen")
    assert {hit.shot for hit in index.find(person="eileen") if hit.confident} == ASTRONAUT
    with pytest.raises(ShotseekError, match="no person 'Neil'"):
        index.find(person="Neil")


def test_a_compound_topic_needs_both_targets(index, example):
    cup, logo = (Target((Example(example(name)),), TopicType.OBJECT) for name in ("coffee", "logo"))
    hits = index.find(cup, logo)
    assert [hit.shot for hit in hits if hit.confident] == shots(hits[:1]) == ["at-home_4"]


def test_an_action_topic_is_refused_and_the_others_run(cli, demo, example, tmp_path):
    shown = f'<imageExample src="{example("logo")}"/>'
    (tmp_path / "topics.xml").write_text(
        f'<videoInstanceTopics><videoInstanceTopic num="1" person="Max" action="drinking">{shown}</videoInstanceTopic>'
        f'<videoInstanceTopic num="2" type="OBJECT">{shown}</videoInstanceTopic></videoInstanceTopics>'
    )
    done = cli("search", tmp_path / "topics.xml", "--out", tmp_path / "run", "--index", demo.index, status=1)
    assert "Topic 1 was not run" in done.stderr
    assert "Topic 1 was not run" in done.stderr
    assert "index --add descriptions" in done.stderr
    assert {line.split()[0] for line in (tmp_path / "run").read_text().splitlines()} == {"2"}


def test_feedback_pins_and_drops_shots_and_finds_more_like_them(index, example):
    before = {hit.shot: hit.score for hit in index.find(example("logo"))}
    wrong = next(iter(before))
    after = {hit.shot: hit.score for hit in index.find(example("logo"), right=["at-home_2"], wrong=[wrong])}
    assert next(iter(after)) == "at-home_2"
    assert wrong not in after
    assert max(after, key=lambda shot: (after[shot] - before[shot]) * (shot != "at-home_2")) == "at-home_6"


def test_a_search_can_be_narrowed_to_a_file_or_by_words(index, demo, example):
    hits = index.find(example("cat"), within=demo.folder / "media/scrapbook.mp4")
    assert {hit.path.name for hit in hits} == {"scrapbook.mp4"}
    assert shots(index.find(example("coffee"), text="cold")) == ["at-home_4"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_runs_on_a_default_index(index, example, system):
    assert index.find(example("rocket"), type="location", system=system)[0].shot in {"launch-day_1", "launch-day_6"}


def test_the_nii_systems_run_on_a_classic_index_with_their_weights(demo, example, tmp_path):
    shotseek.build_index(demo.folder / "media/launch-day.mp4", tmp_path, profile="classic")
    index = Index(tmp_path)
    assert (index.info().models, index.info().keyframes) == ({}, 30)
    best, *_, last = index.find(example("astronaut"), type="person", system="nii1")
    assert best.shot == "launch-day_2"
    assert list(best.channels) == ["facial-points", "face-lbp", "colour", "lbp", "bow"]
    assert best.channels["face-lbp"] > 150 * best.channels["colour"]
    assert last.channels["face-lbp"] == 0
    best = index.find(example("coffee"), system="nii2")[0]
    assert (best.shot, list(best.channels)) == ("launch-day_3", ["glocal", "rgb"])


def test_nii_normalising_by_hand():
    scores = np.array([[-1, -3, np.nan], [-2, -5, np.nan]])
    assert normalising.sigmoid_of_z(None, scores, None) == pytest.approx([1 / (1 + np.exp(-1)), 1 / (1 + np.exp(1)), 0])
    assert normalising.summed(None, scores[:, :2], None).tolist() == [-3, -8]


def test_channels_can_be_chosen(index, example):
    assert list(index.find(example("cat"), channels=["rgb", "bow"], expand=False)[0].channels) == ["rgb", "bow"]


def test_naming_more_channels_does_not_dilute_a_face(index, example, models):
    face = Example(example("astronaut"), box=Box(145, 40, 140, 160))
    hits = index.find(face, type="person", channels=["face", "whole", "patches"], top=4)
    assert set(shots(hits)) == ASTRONAUT
    assert all(hit.channels["face"] > hit.score / 2 for hit in hits)


def test_find_prints_the_documented_fields_and_draws_a_sheet(cli, demo, example, tmp_path):
    done = cli("find", example("logo"), "--top", 6, "--json", "--sheet", tmp_path / "sheet.png", "--index", demo.index)
    hits = [json.loads(line) for line in done.stdout.splitlines()]
    assert [hit["rank"] for hit in hits] == [1, 2, 3, 4, 5, 6]
    assert hits[0].keys() >= {"rank", "shot", "score", "path", "start", "end", "time", "box"}
    assert cv2.imread(tmp_path / "sheet.png").shape[:2] == (520, 1648)


@pytest.mark.parametrize(
    ("options", "status", "says"),
    [
        (["--box", "900,900,10,10"], 1, "outside"),
        (["--box", "1,2,3"], 2, "four numbers"),
        (["--mask", "black.png"], 1, "black.png"),
        (["missing.jpg"], 1, "missing.jpg"),
        (["--index", "."], 1, "is not an index"),
        (["--channels", "smell"], 1, "no channel 'smell'"),
        (["--in", "elsewhere"], 1, "nothing in the index"),
    ],
)
def test_bad_input_gets_one_line(cli, demo, example, tmp_path, options, status, says):
    cv2.imwrite(tmp_path / "black.png", np.zeros((500, 500), np.uint8))
    lines = cli(
        "find", example("logo"), "--index", demo.index, *options, status=status, cwd=tmp_path
    ).stderr.splitlines()
    assert says in lines[-1]
    assert status == 2 or len(lines) == 1
