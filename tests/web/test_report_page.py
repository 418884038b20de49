"""The report, in a narrow window."""

import shutil

from playwright.sync_api import expect

from shotseek import Index
from shotseek.report.page import write_report


def test_two_runs_fit_and_are_told_apart(page, demo, tmp_path):
    shutil.copy(demo.folder / "examples/cat.jpg", tmp_path / "0123456789abcdef.jpg")
    topics = tmp_path / "topics.toml"
    topics.write_text('[[topic]]\nnumber = 2\ntitle = "the tabby"\nexamples = ["0123456789abcdef.jpg"]\n')
    runs = [tmp_path / "default-system.run", tmp_path / "without-expansion.run"]
    index = Index(demo.index)
    index.search(topics, runs[0])
    runs[1].write_text("2 Q0 launch-day_1 1 1 other\n")
    report = write_report(index, runs, topics, tmp_path / "out", qrels=demo.folder / "qrels.txt")
    page.set_viewport_size({"width": 600, "height": 800})
    page.goto(report.as_uri())
    headings = [f"AP: {runs[0].name}", f"AP: {runs[1].name}", f"Against {runs[0].name}"]
    expect(page.locator("#topics .run")).to_have_text(headings)
    expect(page.locator("#topics .worse")).to_have_text("-1.0000")
    expect(page.locator(".examples figcaption")).to_have_text("Example 1")
    assert page.locator("html, .panel, figcaption").evaluate_all(
        "all => all.every(one => one.scrollWidth <= one.clientWidth)"
    )
