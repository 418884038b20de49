"""Probabilities, boxes, and what a search makes of poor or misleading examples."""

import json

import cv2
import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from skimage import data

from shotseek import Box, Example, Index, ShotseekError, Target, TopicType
from shotseek.common.boxes import overlaps
from shotseek.indexer.extractors.sift.extractor import SiftExtractor
from shotseek.search.normalising import calibrated
from shotseek.search.scoring.probability import CONFIDENT, falling
from tests.archives import build
from tests.clips import write_video

ASTRONAUT = data.astronaut()[..., ::-1]
FACE = Box(178, 62, 91, 114)


def saved(path, picture):
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(path), picture)
    return path


def test_falling_is_the_least_squares_fit():
    random = np.random.default_rng(0)
    for size in (1, 2, 10, 300):
        values = random.random(size) * np.linspace(1, 0.2, size)
        assert falling(values) == pytest.approx(isotonic_regression(values, increasing=False).x)
    assert len(falling(np.empty(0))) == 0


def test_probabilities_fall_with_rank_and_decide_the_flags(demo, models):
    index = Index(demo.index)
    judged = map(str.split, (demo.folder / "qrels.txt").read_text().splitlines())
    relevant = {(topic, shot) for topic, _, shot, grade in judged if grade == "1"}
    for topic, hits in index.search(demo.topics).hits.items():
        probabilities = [hit.probability for hit in hits]
        assert probabilities == sorted(probabilities, reverse=True)
        assert [hit.confident for hit in hits] == [each >= CONFIDENT for each in probabilities]
        assert hits[0].confident
        assert {(topic, hit.shot) for hit in hits if hit.confident} <= relevant


def test_a_probability_does_not_depend_on_how_many_hits_are_asked_for(demo, models):
    example = demo.folder / "examples/coffee.jpg"
    few, many = (Index(demo.index).find(example, top=top) for top in (2, 18))
    assert [hit.probability for hit in few] == [hit.probability for hit in many[:2]]


@pytest.mark.parametrize("kind", ["person", "character", "object", "location"])
@pytest.mark.parametrize("absent", ["camera", "text", "retina"])
def test_nothing_is_confident_of_an_absent_target(demo, models, tmp_path, kind, absent):
    hits = Index(demo.index).find(saved(tmp_path / "absent.png", getattr(data, absent)()), type=kind)
    assert hits
    assert not any(hit.confident for hit in hits)


def test_the_command_keeps_confident_hits(demo, models, cli):
    def find(*options):
        done = cli("find", demo.folder / "examples/logo.jpg", "--index", demo.index, "--json", *options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    everything = find()
    assert find("--confident") == [hit for hit in everything if hit["confident"]] != everything
    assert everything[0]["boxes"] == [everything[0]["box"]]


def test_a_system_without_a_model_states_no_probability(demo):
    hits = Index(demo.index).find(demo.folder / "examples/cat.jpg", type="object", channels=["rgb"])
    assert {(hit.probability, hit.confident) for hit in hits} == {(None, False)}


def test_a_speck_is_refused(demo, tmp_path):
    for example in (
        saved(tmp_path / "speck.png", ASTRONAUT[:1, :1]),
        Example(demo.folder / "examples/cat.jpg", box=Box(50, 50, 3, 5)),
    ):
        with pytest.raises(ShotseekError, match=r"is only \d×\d pixels"):
            Index(demo.index).find(example)


@pytest.mark.parametrize(("box", "kind"), [(Box(185, 88, 78, 26), "an object"), (FACE, "a person")])
def test_a_box_around_the_eyes_is_not_the_person(demo, models, tmp_path, caplog, box, kind):
    caplog.set_level("INFO", "shotseek")
    Index(demo.index).find(Example(saved(tmp_path / "face.png", ASTRONAUT), box=box))
    assert f"Searching for {kind}." in caplog.text


def test_a_face_is_found_whichever_way_up(models, tmp_path):
    marked = np.zeros(ASTRONAUT.shape[:2], np.uint8)
    marked[FACE.y : FACE.y + FACE.h, FACE.x : FACE.x + FACE.w] = 1
    faces = {}
    for turns in range(4):
        saved(tmp_path / f"media/{turns}.png", np.rot90(ASTRONAUT[:, :400], turns))
        faces[str(turns)] = cv2.boundingRect(np.ascontiguousarray(np.rot90(marked[:, :400], turns)))
    build(tmp_path / "media", tmp_path / "index", profile="default")
    index = Index(tmp_path / "index")
    assert [person.shots for person in index.people.ranked()] == [4]
    hits = index.find(tmp_path / "media/1.png", type="person")
    assert [hit.confident for hit in hits] == [True] * 4
    assert all(overlaps(hit.box, faces[hit.shot]).item() > 0.8 for hit in hits)


def test_every_pack_on_a_shelf_has_a_box_and_a_larger_sister_has_none(tmp_path):
    pack = cv2.resize(data.coffee()[..., ::-1], (240, 160), interpolation=cv2.INTER_AREA)
    sister = cv2.resize(data.coffee(), (360, 240), interpolation=cv2.INTER_AREA)  # red and blue are swapped
    shelf = np.full((480, 800, 3), 90, np.uint8)
    places = [Box(20, 20, 240, 160), Box(20, 260, 240, 160)]
    for x, y, w, h in places:
        shelf[y : y + h, x : x + w] = pack
    shelf[100:340, 400:760] = sister
    saved(tmp_path / "media/shelf.png", shelf)
    for name in ("brick", "grass", "coins", "rocket", "cat"):
        saved(tmp_path / f"media/{name}.png", getattr(data, name)())
    build(tmp_path / "media", tmp_path / "index")
    hit = Index(tmp_path / "index").find(saved(tmp_path / "pack.png", data.coffee()[..., ::-1]), type="object")[0]
    assert len(hit.boxes) == 2
    assert (overlaps(places, hit.boxes).max(axis=1) > 0.8).all()


def test_a_pack_shots_margins_are_no_part_of_the_box_and_a_negative_is_found(tmp_path):
    pack = cv2.resize(data.coffee()[..., ::-1], (240, 160), interpolation=cv2.INTER_AREA)
    for name, shown in {"plain": pack, "negative": 255 - pack}.items():
        shelf = np.full((480, 640, 3), 90, np.uint8)
        shelf[200:360, 200:440] = shown
        saved(tmp_path / f"media/{name}.png", shelf)
    for name in ("brick", "grass", "coins", "rocket", "cat"):
        saved(tmp_path / f"media/{name}.png", getattr(data, name)())
    build(tmp_path / "media", tmp_path / "index")
    pack_shot = saved(tmp_path / "pack.png", np.pad(pack, [(120, 120), (80, 80), (0, 0)], constant_values=255))
    hits = Index(tmp_path / "index").find(pack_shot, type="object", channels=["sift"], expand=False)[:2]
    assert [hit.shot for hit in hits] == ["plain", "negative"]
    assert all(overlaps(hit.box, Box(200, 200, 240, 160)).item() > 0.8 for hit in hits)


def test_a_target_that_recurs_in_a_large_index_is_not_taken_for_chance():
    scores = np.zeros((1, 20_000))
    scores[0, :300] = np.linspace(150, 20, 300)
    scores[0, 300:600] = np.linspace(4, 1, 300)
    evidence = calibrated(SiftExtractor().channels()[0], scores, np.ones(1))
    assert evidence[:300].min() > 0.4
    assert evidence[300:].max() < 0.25


def test_a_compound_hit_has_a_box_for_each_target(demo, models):
    cup, logo = (
        Target((Example(demo.folder / f"examples/{name}.jpg"),), TopicType.OBJECT) for name in ("coffee", "logo")
    )
    index = Index(demo.index)
    hit = index.find(cup, logo)[0]
    assert hit.shot == "at-home_4"
    assert len(hit.boxes) == 2
    assert overlaps(hit.boxes[1], Box(35, 220, 110, 110)).item() > 0.6
    alone = [next(each for each in index.find(target) if each.shot == hit.shot) for target in (cup, logo)]
    assert hit.probability <= min(each.probability for each in alone) + 0.05


@pytest.fixture(scope="module")
def films(shared, models, tmp_path_factory):
    index = tmp_path_factory.mktemp("films") / "index"
    build(shared / "films", index, profile="default")
    return Index(index)


def test_an_actor_in_shadow_is_not_taken_for_a_cartoon(films, shared):
    hits = films.find(Example(shared / "films/tears.mp4", 83.5, box=Box(500, 30, 420, 400)), type="person")
    assert hits[0].path.name == "tears.mp4"
    assert hits[0].start <= 83.5 < hits[0].end
    assert {hit.path.name for hit in hits if hit.confident} <= {"tears.mp4"}
    for person in films.people.ranked():
        assert len({track.path for track in films.people.tracks(person.person)}) == 1


def test_minor_people_come_last(films):
    people = films.people.ranked()
    flags = [person.minor for person in people]
    assert flags == sorted(flags)
    assert set(flags) == {False, True}
    films.people.name(people[-1].person, "Extra")
    assert not next(person for person in films.people.ranked() if person.name).minor


def test_clothes_carry_a_person_through_their_scene_and_no_further(models, tmp_path):
    facing = ASTRONAUT[:360]
    turned = facing.copy()
    turned[45:185, 170:280] = facing[20:45, 200:250].mean(axis=(0, 1))  # the colour of her hair
    others = [cv2.resize(getattr(data, name)()[..., ::-1], (512, 360)) for name in ("coffee", "cat", "rocket")]
    shots = [facing, others[0], turned, others[1], others[2], turned]
    (tmp_path / "media").mkdir()
    write_video(tmp_path / "media/a.mp4", [np.ascontiguousarray(shot) for shot in shots for _ in range(25)])
    build(tmp_path / "media", tmp_path / "index", profile="default")
    hits = Index(tmp_path / "index").find(Example(saved(tmp_path / "her.png", ASTRONAUT), box=FACE), type="person")
    assert [(hit.shot, hit.confident) for hit in hits[:2]] == [("a_1", True), ("a_3", False)]
    assert [hit.shot for hit in hits if hit.channels["patches"]] == ["a_3"]
    assert hits[1].box is None
    by_name = Index(tmp_path / "index").find(person="a_1.1")
    assert [(hit.shot, hit.confident) for hit in by_name[:2]] == [("a_1", True), ("a_3", False)]
