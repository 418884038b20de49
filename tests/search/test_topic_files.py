import random
from pathlib import Path

import pytest

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.search.topics.files import append_topic, read_topics
from shotseek.search.topics.topic import Example, Target, Topic, TopicType


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def read(folder, content, **options):
    (folder / "topics").write_text(content)
    return read_topics(folder / "topics", **options)


def xml(attributes, *examples):
    images = "".join(f"<imageExample {example}/>" for example in examples)
    return f'<videoInstanceTopic num="1" {attributes}>{images}</videoInstanceTopic>'


def test_toml_in_all_its_forms(tmp_path):
    topics = read(
        tmp_path,
        """
        [[topic]]
        number = 1
        type = "Person"
        examples = [{ image = "a.jpg", box = [10, 10, 50, 60] },
                    { image = "c.mp4@3.5", polygon = [[1, 2], [30, 4], [9, 40]] },
                    { image = "c.mp4", time = 0, mask = "b.png" }]
        [[topic]]
        number = "b"
        targets = [{ person = "Ann" }, { type = "object", examples = ["mug.jpg"] }]
        [[topic]]
        number = 3
        text = "rain"
        """,
    )
    examples = (
        Example(tmp_path / "a.jpg", box=Box(10, 10, 50, 60)),
        Example(tmp_path / "c.mp4", 3.5, polygon=((1, 2), (30, 4), (9, 40))),
        Example(tmp_path / "c.mp4", 0, tmp_path / "b.png"),
    )
    assert topics == [
        Topic("1", (Target(examples, TopicType.PERSON),)),
        Topic("b", (Target(person="Ann"), Target((Example(tmp_path / "mug.jpg"),), TopicType.OBJECT))),
        Topic("3", (), "rain"),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "asks for nothing"),
        ("exmaples = []", "'exmaples' is unknown"),
        ("type = 'animal'\nperson = 'a'", "'animal' is unknown"),
        ("type = 'object'\nperson = 'a'", "two targets"),
        ("examples = [{image = 'a', box = [1, 2, 3]}]", "not 4 numbers"),
        ("examples = [{image = 'a', box = [1, 2, 3, nan]}]", "not 4 numbers"),
        ("examples = [{image = 'a', box = [1, 2, 3, 0]}]", "empty"),
        ("examples = [{image = 'a', box = [1, 2, 3, 4], mask = 'm'}]", "keep one"),
        ("examples = [{image = 'a', polygon = [[1, 2]]}]", "three corners"),
        ("examples = [{image = 'a@1', time = 2}]", "keep one"),
        ("examples = ['a@-1']", "no moment"),
        ("text = 'a'\n[[topic]]\nnumber = '1'\ntext = 'b'", "two topics have the number"),
        ("text = ", "line 3"),
    ],
)
def test_toml_mistakes(tmp_path, body, message):
    with pytest.raises(ShotseekError, match=message):
        read(tmp_path, f"[[topic]]\nnumber = 1\n{body}\n")


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "big.xml").open("wb") as file:
        file.truncate(20_000_001)
    with pytest.raises(ShotseekError, match="20 MB"):
        read_topics(tmp_path / "big.xml")


@pytest.mark.parametrize(
    "written", [r"Pics\new.jpg", r".\PICS\NEW.JPG", r"C:\work\pics\new.jpg", r"\\pc\a\pics\new.jpg"]
)
def test_windows_paths(tmp_path, written):
    touch(tmp_path, "pics/new.jpg")
    expected = (Target((Example(tmp_path / "pics/new.jpg"),), TopicType.OBJECT),)
    assert read(tmp_path, xml('type="object"', f'src="{written}"'))[0].targets == expected
    assert read(tmp_path, f"[[topic]]\nnumber = 1\ntype = 'OBJECT'\nexamples = ['{written}']")[0].targets == expected


@pytest.mark.parametrize("home", [".", "locations", "elsewhere"])
def test_a_person_at_a_location(tmp_path, home):
    cafe = tmp_path / home / "cafe1"
    touch(cafe, "1.src.bmp", "1.mask.bmp", "2.JPG", "._2.JPG", "notes.txt")
    places = tmp_path / home if home == "elsewhere" else None
    [topic] = read(tmp_path, xml('person="Peggy" location="Cafe1"', 'src="p.bmp"'), places=places)
    assert topic.targets == (
        Target((Example(tmp_path / "p.bmp"),), TopicType.PERSON),
        Target((Example(cafe / "1.src.bmp", mask=cafe / "1.mask.bmp"), Example(cafe / "2.JPG")), TopicType.LOCATION),
    )


def test_a_person_with_an_object(tmp_path):
    [topic] = read(tmp_path, xml('person="Ann" object="mug"', 'src="m.jpg" target="object"', 'src="a.jpg"'))
    assert [(t.type, t.examples[0].source.name) for t in topic.targets] == [("person", "a.jpg"), ("object", "m.jpg")]


def test_a_topic_that_cannot_run_says_why(tmp_path):
    [topic] = read(tmp_path, xml('person="Ann" location="Pub"', 'src="a.jpg"'))
    assert "Pub" in topic.refusal


def test_an_action_is_its_folder_of_clips_or_else_its_name(tmp_path):
    text = xml('person="Ann" action="shaking_hands"', 'src="a.jpg"')
    [topic] = read(tmp_path, text)
    assert topic.targets[1] == Target(type="action", describe="shaking hands")
    touch(tmp_path, "actions/Shaking_Hands/1.MP4", "actions/Shaking_Hands/._1.MP4", "actions/Shaking_Hands/notes.txt")
    [topic] = read(tmp_path, text)
    assert topic.targets[1] == Target((Example(tmp_path / "actions/Shaking_Hands/1.MP4"),), "action")


@pytest.mark.parametrize("written", ["62-64.5", "1:02-1:04.5", "62s - 64,5s", "0:01:02–64.5"])
def test_clips_as_people_type_them(written):
    assert Example(f"a-b.mp4@{written}") == Example(Path("a-b.mp4"), 62, end=64.5)


def test_a_clip_must_end_after_it_starts():
    with pytest.raises(ShotseekError, match="does not end after"):
        Example("a.mp4@5-3")


def test_descriptions_and_clips_survive_saving(tmp_path):
    targets = (Target((Example(tmp_path / "a.mp4", 1.0, end=2.5),), "action"), Target(describe='a "red" car'))
    append_topic(tmp_path / "t.toml", Topic("1", targets))
    assert read_topics(tmp_path / "t.toml") == [Topic("1", targets)]


def test_nists_topics_of_2017(shared, tmp_path):
    touch(tmp_path, "Cafe1/a.bmp")
    topics = read_topics(shared / "formats/ins.auto.topics.2017.xml", tmp_path)
    assert len(topics) == 30
    assert [[len(target.examples) for target in topic.targets] for topic in topics if not topic.refusal] == [[4, 1]] * 7


def test_sources(tmp_path):
    touch(tmp_path, "logo@2")
    assert Example(f"{tmp_path}/logo@2") == Example(tmp_path / "logo@2")
    assert Example("a@b.mp4@3.5") == Example(Path("a@b.mp4"), 3.5)
    assert Example("a.mp4@1:02:03.5") == Example(Path("a.mp4"), 3723.5)
    assert Example("logo@2x.png") == Example(Path("logo@2x.png"))


@pytest.mark.parametrize("seed", range(10))
def test_appended_topics_come_back_and_spoil_nothing(tmp_path, seed):
    pick = random.Random(seed).choice
    regions = [{}, {"mask": tmp_path / "m.png"}, {"box": Box(0, 1.5, 2, 3)}, {"polygon": ((0, 0), (5, 0), (0, 5.5))}]

    def target():
        sources = [tmp_path / "a b.jpg", tmp_path.parent / "é.mp4"]
        examples = tuple(Example(pick(sources), pick([None, 0, 2.5]), **pick(regions)) for _ in range(pick([1, 3])))
        return pick([Target(examples, pick([None, *TopicType])), Target(person='Ann "A" Lee')])

    texts = ["x", 'a"\n[[topic]]\\', "[topic]"]
    topics = [Topic(str(n), tuple(target() for _ in range(pick([0, 1, 2]))), pick(texts)) for n in range(5)]
    path = tmp_path / "saved.toml"
    path.write_text("# mine")
    for topic in topics:
        append_topic(path, topic)
    with pytest.raises(ShotseekError, match="two topics"):
        append_topic(path, topics[0])
    assert read_topics(path) == topics
    assert path.read_text().startswith("# mine\n")
