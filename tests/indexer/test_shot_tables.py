import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.shots.tables import ListedShot, read_shot_table


def write(path, content):
    path.write_text(content)
    return path


def collection(folder, *names):
    entries = "".join(
        f"<VideoFile><id>{n}</id><filename>{name}</filename><use>{'test' if n else 'Sample'}</use></VideoFile>"
        for n, name in enumerate(names)
    )
    return write(folder / "collection.xml", f"<VideoFileList>{entries}</VideoFileList>")


def code(frame):
    return f"T{frame // 90000:02}:{frame // 1500 % 60:02}:{frame // 25 % 60:02}:{frame % 25:02}F25"


@pytest.mark.parametrize("seed", range(10))
def test_the_three_kinds_agree(tmp_path, seed):
    cuts = np.cumsum([0, *np.random.default_rng(seed).integers(1, 9000, 30)])
    spans = list(enumerate(pairwise(cuts), 1))
    tables = {
        "all.txt": [f"1 shot1_{n} {code(a)} {code(b - 1)}" for n, (a, b) in spans],
        "1.msb": ["Master shots", "of video 1", *(f"{a} {b - 1}" for _, (a, b) in spans)],
        "ep.tsv": ["startframe\tstarttime\tendframe\tendtime"]
        + [f"{a}\t{a / 25}\t{b - 1}\t{(b - 1) / 25}" for _, (a, b) in spans],
    }
    times = np.arange(cuts[-1] + 1) * 0.04
    for name, lines in tables.items():
        table = read_shot_table(write(tmp_path / name, "\n".join(lines)), collection(tmp_path, "x.mp4", "ep.mp4"))
        listing = pickle.loads(pickle.dumps(table.of(Path("ep.mp4"))))
        assert listing.timed(times) == [ListedShot(f"shot1_{n}", times[a], times[b]) for n, (a, b) in spans]


def test_empty_overlapping_and_late_shots(tmp_path):
    write(tmp_path / "00031.msb", "0 2\n2 3\n4 3\n4 9\n10 12\n")
    shots = read_shot_table(tmp_path, None).of(Path("00031.mp4")).timed(np.array([0, 1, 2, 4, 8, 9]))
    assert shots == [ListedShot("shot00031_1", 0, 2), ListedShot("shot00031_2", 2, 8), ListedShot("shot00031_4", 8, 9)]


def test_files_are_matched_where_only_one_can_be_meant(tmp_path):
    names = ["pilot.mp4", "s1/ep.mp4", "s2\\ep.mp4", "a.mp4", "a.avi"]
    rows = "\n".join(f"{n} s{n} {code(0)} {code(9)}" for n in range(5))
    table = read_shot_table(write(tmp_path / "shots.txt", rows), collection(tmp_path, *names))
    found = [table.of(Path(name)).ids[0] for name in ["/x/PILOT.MKV", "/x/s1/ep.mp4", "/x/S2/ep.mov", "A.AVI"]]
    assert found == ["s0", "s1", "s2", "s4"]
    assert table.of(Path("other.mp4")) is None
    assert [table.is_sample(Path(name)) for name in ["pilot.mp4", "a.mp4", "other.mp4"]] == [True, False, False]
    with pytest.raises(ShotseekError, match="could be"):
        table.of(Path("a.mkv"))


def test_the_digest_follows_the_content_alone(tmp_path):
    one, same, other = (
        read_shot_table(write(tmp_path / "a.sb", content), None).of(Path("a.mp4")).digest
        for content in ["0 5", "first,last\r\n0,5\r\n", "0 6"]
    )
    assert one == same != other


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"1 b {code(9)} {code(5)}", "line 2: the shot ends before"),
        (f"1 b T00:00:00:25F25 {code(50)}", "line 2: .*not a time code"),
        (f"1 a {code(5)} {code(9)}", "line 2: .*twice"),
        (f"2 a {code(5)} {code(9)}", "twice"),
    ],
)
def test_mistakes(tmp_path, row, message):
    with pytest.raises(ShotseekError, match=message):
        read_shot_table(write(tmp_path / "shots.txt", f"1 a {code(0)} {code(4)}\n{row}"), None)


def test_nists_files(shared):
    table = read_shot_table(shared / "formats/39238.msb.csv", shared / "formats/eastenders.collection.xml")
    assert table.is_sample(Path("5082189274976367100.mp4"))
    assert table.of(Path("39238.mp4")).timed(np.arange(100))[1] == ListedShot("shot39238_2", 34, 69)
