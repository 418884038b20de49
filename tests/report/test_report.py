"""`shotseek report`, on runs whose scores can be worked out by hand."""

import re
import shutil
from html import escape

import cv2
import numpy as np
import pytest

from shotseek import Index, ShotseekError
from shotseek.report.page import write_report

MARKUP = "<img src=x> & co"
RANKED = ["at-home_1", "at-home_2", "at-home_3", "at-home_4", "at-home_5"]


def write_run(path, shots, topic=1):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{topic} Q0 {shot} {rank} {-rank} test\n" for rank, shot in enumerate(shots, 1)))
    return path


@pytest.fixture
def work(tmp_path):
    """Topic 1 has relevant shots at ranks 1 and 5, and a third that is not returned. Topic 2 has lost its picture."""
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((100, 100, 3), 200, np.uint8))
    (tmp_path / "topics.toml").write_text(
        f'[[topic]]\nnumber = 1\ntext = "{MARKUP}"\nexamples = [{{ image = "grey.png", box = [0, 0, 50, 100] }}]\n'
        '[[topic]]\nnumber = 2\nexamples = ["lost.jpg"]\n'
    )
    grades = {"at-home_1": 1, "at-home_2": 0, "at-home_3": -1, "at-home_5": 1, "scrapbook_1": 1}
    (tmp_path / "qrels.txt").write_text("".join(f"1 0 {shot} {grade}\n" for shot, grade in grades.items()))
    write_run(tmp_path / "a.run", RANKED)
    return tmp_path


@pytest.fixture
def report(work, demo):
    def write(*runs, qrels=work / "qrels.txt", **options):
        runs = runs or [work / "a.run"]
        page = write_report(Index(demo.index), runs, work / "topics.toml", work / "out", qrels=qrels, **options)
        return page.read_text("utf-8")

    return write


def placings(html):
    return re.findall(r'<figure class="([\w-]*)".*?<b>(.*?)</b> (.*?)</figcaption>', html, re.DOTALL)


def test_the_command_marks_scores_and_lists_what_was_missed(cli, work, demo):
    options = ["--topics", "topics.toml", "--qrels", "qrels.txt", "--index", demo.index, "--top", 4]
    done = cli("report", work / "a.run", *options, "--out", "out", cwd=work)
    assert "lost.jpg" in done.stderr
    html = (work / "out/index.html").read_text("utf-8")
    assert placings(html) == [
        ("relevant", "1", "at-home_1"),
        ("not-relevant", "2", "at-home_2"),
        ("unjudged", "3", "at-home_3"),
        ("unjudged", "4", "at-home_4"),
        ("relevant", "5", "at-home_5"),
        ("relevant", "not returned", "scrapbook_1"),
    ]
    assert "Missed: 2 relevant" in html
    assert f"AP {(1 + 2 / 5) / 3:.4f}" in html
    assert html.count("<polyline") == 1
    assert html.index('<table id="runs"') < html.index("<section")


def test_unjudged_shots_can_be_left_out_of_the_score(report):
    assert f"AP {(1 + 2 / 4) / 3:.4f}" in report(skip_unjudged=True)


def test_qrels_of_relevant_shots_alone_imply_the_rest(report, work):
    (work / "qrels.txt").write_text("1 0 at-home_2 1\n")
    assert [verdict for verdict, _, _ in placings(report(top=2))] == ["not-relevant", "relevant"]


def test_the_page_is_portable_and_text_stays_text(report, work, demo):
    html = report(work / "a.run", write_run(work / "other/a.run", RANKED[::-1]), write_run(work / "<b>.run", RANKED))
    assert all(name in html for name in ("a.run (1)", "a.run (2)", "&lt;b&gt;.run", escape(MARKUP)))
    assert not any(text in html for text in (MARKUP, "<b>.run", "<script", "url(", str(work), str(demo.folder)))
    addresses = {address for address in re.findall(r'(?:src|href)="(.*?)"', html) if not address.startswith("#")}
    assert addresses == {f"pictures/{picture.name}" for picture in (work / "out/pictures").iterdir()}
    assert html.count("<polyline") == 3


def test_an_example_shows_its_mask(report, work):
    address = re.search(r'class="examples">.*?src="(.*?)"', report(), re.DOTALL)[1]
    picture = cv2.imread(str(work / "out" / address), cv2.IMREAD_GRAYSCALE)
    assert [picture[50, 25], picture[50, 75]] == pytest.approx([200, 70], abs=3)


def test_without_qrels_nothing_is_marked(report):
    html = report(qrels=None)
    assert placings(html) == [("", str(rank), shot) for rank, shot in enumerate(RANKED, 1)]
    assert "<polyline" not in html


def test_an_earlier_report_is_replaced_whole(report, work):
    report()
    report(qrels=None, top=1)
    assert len(list((work / "out/pictures").iterdir())) == 2


@pytest.mark.parametrize("name", ["notes.txt", "index.html", "pictures/0123456789abcdef.jpg", "pictures/more/a.png"])
def test_a_folder_of_other_files_is_left_alone(report, work, name):
    report()
    (own := work / "out" / name).parent.mkdir(exist_ok=True)
    shutil.copy(work / "grey.png", own)
    before = {file: file.read_bytes() for file in (work / "out").rglob("*.*")}
    with pytest.raises(ShotseekError, match="holds other files"):
        report(top=1)
    assert {file: file.read_bytes() for file in (work / "out").rglob("*.*")} == before


@pytest.mark.parametrize(
    ("shots", "topic", "message"), [(["x_1"], 1, "none of the shots"), (RANKED, 9, "none of the topics")]
)
def test_a_run_of_another_collection_is_refused(report, work, shots, topic, message):
    with pytest.raises(ShotseekError, match=message):
        report(write_run(work / "b.run", shots, topic), qrels=None)
    assert not (work / "out").exists()
