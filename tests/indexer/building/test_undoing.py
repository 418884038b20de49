"""Every edit of people can be undone."""

import random
import shutil

import pytest

from shotseek import Index, ShotseekError


@pytest.fixture
def index(demo, models, tmp_path):
    return Index(shutil.copytree(demo.index, tmp_path / "index"))


def state_of(people):
    cast = people.ranked(hidden=True)
    return {(each.name, each.hidden, frozenset(track.track for track in people.tracks(each.person))) for each in cast}


def test_any_series_of_edits_is_undone_step_by_step(index):
    people, chance = index.people, random.Random(0)
    tracks = [track.track for track in people.tracks()]
    edits = [
        lambda a, b: people.name(a, chance.choice("ABC"), merge=chance.random() < 0.5),
        lambda a, b: people.unname(a),
        lambda a, b: people.hide(a, hidden=chance.random() < 0.5),
        lambda a, b: people.split(a),
        people.split,
        people.merge,
        people.dismiss,
    ]
    history = []
    for _ in range(120):
        before = state_of(people)
        if history and chance.random() < 0.3:
            people.undo()
            assert state_of(people) == history.pop()
            continue
        try:
            chance.choice(edits)(*chance.sample(tracks, 2))
            history.append(before)
        except ShotseekError:
            assert state_of(people) == before
    assert len(history) > 10
    for before in reversed(history):
        people.undo()
        assert state_of(people) == before
    with pytest.raises(ShotseekError, match="no edit"):
        people.undo()


def test_only_the_last_edit_is_undone(index):
    first = index.people.name("launch-day_2.1", "Ada")
    index.people.name("Ada", "Eve")
    with pytest.raises(ShotseekError, match="now: named Ada Eve"):
        index.people.undo(first.id)
    assert index.find(person="Ada")[0].confident


def test_the_commands(index, cli, demo):
    def people(*arguments, status=0):
        return cli("people", *arguments, "--index", index.folder, status=status).stderr

    index.people.split("launch-day_2.1")
    index.people.name("scrapbook_2.1", "Strauß")
    assert "--merge" in people("name", "launch-day_2.1", "STRAUSS", status=1)
    people("name", "launch-day_2.1", "Strauss", "--merge")
    people("hide", "Strauss")
    assert not any(hit.confident for hit in index.find(demo.folder / "examples/astronaut.jpg", type="person"))
    assert "Undone: hid Strauss" in people("undo")
    people("unname", "Strauss")
    assert index.people.ranked()[0].name is None


def test_common_words_in_a_topics_text_move_nothing(index, demo, tmp_path):
    example = f"examples = ['{demo.folder / 'examples/logo.jpg'}']"
    texts = ["", "this is one of the few that it has not", "the garage"]
    topics = (f'[[topic]]\nnumber = {number}\ntext = "{text}"\n{example}\n' for number, text in enumerate(texts))
    (tmp_path / "topics.toml").write_text("".join(topics))
    hits = index.search(tmp_path / "topics.toml").hits.values()
    bare, common, rare = ([(hit.shot, hit.score) for hit in own] for own in hits)
    assert bare == common != rare
