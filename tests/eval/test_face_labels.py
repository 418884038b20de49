import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.eval.face_labels import SeenTrack, label_tracks, read_labels


def track(lefts, start=0.0, file_name="a.mp4", shot="a_1"):
    """A 40 px face at half height in a 200×100 frame, with a box every half second."""
    boxes = np.array([(left, 30, 40, 40) for left in lefts], float)
    return SeenTrack(file_name, shot, start + np.arange(len(lefts)) / 2, boxes, (200, 100))


@pytest.fixture
def label(tmp_path):
    def run(content, *tracks):
        (tmp_path / "labels.tsv").write_text(content, encoding="utf-8", newline="")
        return label_tracks(tmp_path / "labels.tsv", tracks)

    return run


@pytest.mark.parametrize(
    "content",
    [
        "file\ttime\tx\ty\tw\th\tperson\na.mp4\t0.25\t50\t30\t40\t40\tAnn Lee\n",
        "\ufeffFaces\r\n\r\nPerson;File;Time;X;Y;W;H\r\nAnn Lee;C:\\clips\\A.MP4;0,25;50;30;40;40\r\n",
        "a.mp4,0.25,50,30,40,40,Ann\xa0Lee",
    ],
)
def test_a_box_names_the_track_that_passes_through_it(label, content):
    others = track([150, 150]), track([0, 100], start=5), track([0, 100], file_name="b.mp4")
    assert label(content, track([0, 100]), *others) == ["Ann Lee", None, None, None]


def test_the_commonest_person_wins_whatever_the_letter_case(label):
    rows = "a.mp4,0,0,30,40,40,Ann\na.mp4,0.5,0,30,40,40,Bob\na.mp4,1,0,30,40,40,BOB\n"
    assert label(rows, track([0, 0, 0])) == ["Bob"]


def test_a_label_does_not_leak_across_a_cut(label):
    assert label("a.mp4,0.6,0,30,40,40,Ann", track([0, 0]), track([5, 5], start=0.54)) == [None, "Ann"]


def test_a_portrait_names_its_central_face_and_never_a_bystander(label):
    tracks = track([50], shot="p1"), track([85], shot="p1"), track([0], shot="p2"), track([80], shot="p3")
    assert label("p1\tAnn Lee\np2\tBob\n", *tracks) == [None, "Ann Lee", None, None]


def test_no_tracks(label):
    assert label("a.mp4,0,0,30,40,40,Ann") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no labels"),
        ("p1\tAnn\np1\tBob\n", "line 2: p1 is also labelled Ann"),
        ("a.mp4,0,0,30,0,40,Ann", "line 1: the box has no area"),
        ("a.mp4,0,0,30,40,40,Ann\na.mp4,soon,0,30,40,40,Ann", "line 2: the time"),
        ("a.mp4 0 0 30 40 40\na.mp4 1 0 30 40 40\n", "line 1"),
    ],
)
def test_bad_labels_are_named(label, content, message):
    with pytest.raises(ShotseekError, match=message):
        label(content, track([0]))


def test_the_shared_collections_labels(shared):
    boxes = read_labels(shared / "collections/tv/faces.tsv")
    assert (len(boxes), len({box.person for box in boxes})) == (1048, 13)
    assert len(read_labels(shared / "collections/photos/identities.tsv")) == 504
