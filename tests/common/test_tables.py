import random

import pytest

from shotseek.common.errors import ShotseekError
from shotseek.common.tables import integer, number, read_rows, text, word

FACES = {"file": text, "time": number, "x": integer, "person|name": text}
NAMES = {"shot|image": word, "person|name": text}


def rows_of(folder, content, *layouts, encoding="utf-8"):
    path = folder / "rows.txt"
    path.write_bytes(content.encode(encoding))
    return [row for _, row in read_rows(path, *layouts)]


@pytest.mark.parametrize("seed", range(150))
def test_rows_survive_any_way_of_saving_them(tmp_path, seed):
    pick = random.Random(seed).choice
    people = ["person 6", "Zoë", "Lee, Ann", "a;b"]
    rows = [[f"a{n}.mp4", pick(range(999)) / 8, pick(range(-9, 99)), pick(people)] for n in range(pick([1, 3, 70]))]
    separator, quote = pick("\t,; "), pick([True, False])

    def cell(value):
        written = str(value).replace(".", ",") if separator == ";" and isinstance(value, float) else str(value)
        return f'"{written}"' if quote or separator in written else written

    lines = pick([[], ["Faces"], ["Labels of 2024, second pass", ""], ["# a comment"]])
    header = pick([None, ["File", "Time", "X", "Name"], ["video", "seconds", "x1", "who"]])
    for row in [header, *rows] if header else rows:
        lines += [separator.join(map(cell, row)) + pick(["", separator]), *pick([[], [""], [separator * 3]])]
    content = pick(["\n", "\r\n", "\r"]).join(lines)
    assert rows_of(tmp_path, content, FACES, encoding=pick(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])) == rows


def test_a_header_may_reorder_and_add_columns(tmp_path):
    assert rows_of(tmp_path, "name,note,x,file,time\nAnn,,3,a.mp4,1.5\n", FACES) == [["a.mp4", 1.5, 3, "Ann"]]


@pytest.mark.parametrize("top", ["", "image\tname\n", "My labels\n", "My labels\nshot\tperson\n"])
def test_tables_of_text_alone_keep_their_first_row(tmp_path, top):
    rows = rows_of(tmp_path, top + "p1\tstranger 75\np2\tperson 1\n", NAMES)
    assert rows == [["p1", "stranger 75"], ["p2", "person 1"]]


def test_joined_files_may_differ_in_separator_and_repeat_the_header(tmp_path):
    content = "file,time,x,name\na,1,2,Ann\nb,1,2,Bo\n\ufefffile,time,x,name\nc 3 4 Cy\n"
    assert [row[0] for row in rows_of(tmp_path, content, FACES)] == ["a", "b", "c"]


@pytest.mark.parametrize("line", [1, 2, 3])
@pytest.mark.parametrize(
    "bad", ["a1.mp4 0.5", "a1.mp4 0.5 x Ann", "#N/A 0.5 3", "a1.mp4 nan 3 Ann", "a1.mp4 0.5 1.000 Ann"]
)
def test_a_malformed_row_is_named_even_at_the_top(tmp_path, line, bad):
    lines = ["a1.mp4 0.5 3 Ann"] * 2
    lines.insert(line - 1, bad)
    with pytest.raises(ShotseekError, match=rf"rows.txt, line {line}: .*each row is: file time x person"):
        rows_of(tmp_path, "\n".join(lines), FACES)


def test_a_legacy_encoding_is_named_and_not_guessed(tmp_path):
    with pytest.raises(ShotseekError, match=r"line 2: .*UTF-8"):
        rows_of(tmp_path, "p1\tAnn\np2\tZoë\n", NAMES, encoding="cp1252")
